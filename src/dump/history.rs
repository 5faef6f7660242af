//! What the reader should know of how a compilation came about, and of the method's others.

use crease_jit::watch::{Compilation, History, Host, Origin};

use super::view::{self, MEASURING_LOOP};

const MOST_HOSTS: usize = 6;

/// The first line says why it was compiled.
pub fn describe(compilation: &Compilation) -> Vec<String> {
    let history = &compilation.history;
    let mut lines = vec![view::origin(compilation).to_owned()];
    let doubt = if history.is_incidental { ", which was not seen to call it" } else { "" };
    lines.extend(history.program.iter().map(|program| format!("in the run of {program}{doubt}")));
    lines.extend(history.persuasion.clone());
    let is_only_inlined = compilation.origin == Origin::Warm || history.persuasion.is_some();
    let opening = if is_only_inlined { "only ever inlined into" } else { "also inlined into" };
    match &history.hosts[..] {
        [] => {}
        [only] => lines.push(format!("{opening} {}", host(only))),
        hosts => {
            lines.push(format!("{opening}:"));
            lines.extend(hosts.iter().take(MOST_HOSTS).map(|it| format!("    {}", host(it))));
            lines.extend((hosts.len() > MOST_HOSTS).then(|| format!("    and {} more", hosts.len() - MOST_HOSTS)));
        }
    }
    if history.versions.len() > 1 {
        // Beside Crease's code, the option does not choose C2's.
        let hint = if compilation.steps.is_empty() { "" } else { "; --compilation N shows another" };
        lines.push(format!("compiled {} times{hint}:", history.versions.len()));
        lines.extend((0..history.versions.len()).map(|index| version(history, index)));
    }
    lines
}

fn host(Host { method, location }: &Host) -> String {
    let name = if method.ends_with(MEASURING_LOOP) { "the benchmark's measuring loop" } else { method };
    // A benchmark's driver has no source to look at.
    match location.as_ref().filter(|location| !location.contains("__Driver.java")) {
        Some(location) => format!("{name}, at {location}"),
        None => name.to_owned(),
    }
}

fn version(history: &History, index: usize) -> String {
    let is_whole = |index: usize| history.versions[index].origin != Origin::Osr;
    let is_replaced = is_whole(index) && (index + 1..history.versions.len()).any(is_whole);
    let fate = match &history.versions[index].ending {
        Some(ending) => format!("ended: {ending}"),
        None if is_replaced => "ended: a later one took its place".to_owned(),
        None => "lasted to the end".to_owned(),
    };
    let mark = if index == history.shown { '→' } else { ' ' };
    format!("  {mark} {}  {:6}  {fate}", index + 1, if is_whole(index) { "method" } else { "loop" })
}

//! `crease dump`: what the JIT makes of a method, stage by stage.

mod class_loader;
mod columns;
mod diff;
pub mod explorer;
mod gather;
mod heat;
pub mod history;
mod hotspot;
mod inlining;
mod json;
mod library;
pub mod mains;
pub mod methods;
mod options;
mod outline;
mod params;
mod profile;
pub mod programs;
pub mod sources;
mod text;
mod versus;
pub mod view;
pub mod warm_up;
pub mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use crease_jit::watch::Compilation;

use self::gather::{Engines, Entry};
use self::methods::Method;
pub use self::options::DumpOptions;
use self::options::Format;
use self::programs::Programs;
use self::sources::Sources;
use self::versus::Rival;
use self::view::Stage;
use crate::bench::find;
use crate::bench::find::benchmark::Benchmark;
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;
use crate::{output, usage};

/// One method's compilation.
pub struct Dumped<'a> {
    /// With its class and descriptor.
    pub name: String,
    pub compilation: &'a Compilation,
    /// C2's code for the same method, to show beside it.
    pub hotspot: Option<&'a Compilation>,
    pub sources: &'a Sources,
}

pub fn run(options: &DumpOptions) -> Result<ExitCode> {
    options.html.as_deref().map(output::check_writable).transpose()?;
    options.check()?;
    let runs = &options.runs;
    let jdk = Jdk::find(runs.vm.jdk.as_deref())?;
    let hotspot_jdks = runs.hotspot_jdks(&jdk)?;
    let paths = std::slice::from_ref(&options.target);
    let targets = runs.libraries.load(paths, &jdk)?;
    let benchmarks = benchmarks(options, &targets)?;
    let combinations = params::combinations(&runs.params, &benchmarks)?;
    let mut programs = Programs::new(&runs.main, paths, &targets, &benchmarks)?;
    programs.wants_every_benchmark = options.method.is_none() || !runs.include.is_empty();
    let methods = match &options.method {
        Some(name) => vec![methods::named(&targets, name)?],
        None => methods::by_default(&targets, &benchmarks, &programs)?,
    };
    if let Some(method) = methods.iter().find(|method| !method.has_code()) {
        bail!("cannot dump {method}: it is abstract or native");
    }

    if let Some(rival) = &options.versus {
        let rival = Rival::parse(rival, &targets)?;
        output::print(&versus::render(options, &rival, &targets, &programs, &methods, &combinations)?)?;
    } else if options.stage == Some(Stage::Bytecode) && options.format != Some(Format::Json) {
        output::print(&bytecode(&methods)?)?;
    } else {
        let mut entries = Engines::new(options, &targets, &programs, &hotspot_jdks)?.gather(&methods, &combinations)?;
        if let Some(remarks) = options.remarks {
            for entry in &mut entries {
                heat::keep_hottest_first(&mut entry.compilations[0], remarks.kind());
            }
        }
        // Of several files of one name the last counts, which is to be the target's.
        let places = [runs.libraries.class_path().entries(), paths].concat();
        let sources = Sources::find(&places, &jdk, entries.iter().flat_map(|entry| &entry.compilations))?;
        show(options, &entries, &sources)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Those that may run.
fn benchmarks(options: &DumpOptions, targets: &Targets) -> Result<Vec<Benchmark>> {
    let include = &options.runs.include;
    let mut benchmarks = if options.runs.main.is_explicit() { Vec::new() } else { find::benchmarks(targets)? };
    if !include.is_empty() {
        benchmarks.retain(|benchmark| include.iter().any(|pattern| pattern.is_match(&benchmark.name)));
        if benchmarks.is_empty() {
            return Err(usage::wrong_call("no benchmark matches --include; `crease bench TARGET --list` names them"));
        }
    }
    Ok(benchmarks)
}

fn show(options: &DumpOptions, entries: &[Entry], sources: &Sources) -> Result<()> {
    if let Some(path) = &options.html {
        let dumps: Vec<Dumped> = entries.iter().flat_map(|entry| for_page(entry, sources)).collect();
        return output::write_file(path, &explorer::page(&dumps, None));
    }
    if options.format == Some(Format::Json) {
        return output::print(&json::render(entries, options.view()));
    }
    let render = |Entry { name, compilations }: &Entry| {
        let dump = Dumped { name: name.clone(), compilation: &compilations[0], hotspot: None, sources };
        match options.remarks {
            _ if options.runs.has_hotspot() => text::side_by_side(name, compilations, sources),
            _ if options.diff => text::changes(&dump, options.after),
            Some(remarks) => text::hottest_remarks(&dump, remarks.kind()),
            None => text::render(&dump, options.view()),
        }
    };
    output::print(&entries.iter().map(render).collect::<Vec<_>>().join("\n"))
}

/// The page has room for one compilation beside the first, so with more it lists the method once for each.
fn for_page<'a>(entry: &'a Entry, sources: &'a Sources) -> Vec<Dumped<'a>> {
    let dumped = |name, compilation, hotspot| Dumped { name, compilation, hotspot, sources };
    let name_with = |other: &Compilation| format!("{}, {}", entry.name, other.compiler);
    match &entry.compilations[..] {
        [only] => vec![dumped(entry.name.clone(), only, None)],
        [ours, hotspot] if !ours.steps.is_empty() => vec![dumped(entry.name.clone(), ours, Some(hotspot))],
        [ours, hotspots @ ..] if !ours.steps.is_empty() => {
            hotspots.iter().map(|hotspot| dumped(name_with(hotspot), ours, Some(hotspot))).collect()
        }
        hotspots => hotspots.iter().map(|hotspot| dumped(name_with(hotspot), hotspot, None)).collect(),
    }
}

/// What `crease dump` prints when it is given no option, without colour. Sources are looked for in `targets`.
pub fn plain_text(methods: &[Method], compilations: &[Compilation], targets: &[PathBuf], jdk: &Jdk) -> Result<String> {
    let sources = Sources::find(targets, jdk, compilations)?;
    let texts: Vec<String> = dumped(methods, compilations, &sources).iter().map(|it| text::render(it, None)).collect();
    Ok(console::strip_ansi_codes(&texts.join("\n")).into_owned())
}

fn dumped<'a>(methods: &[Method], compilations: &'a [Compilation], sources: &'a Sources) -> Vec<Dumped<'a>> {
    let dumped =
        |(method, compilation): (&Method, _)| Dumped { name: method.to_string(), compilation, hotspot: None, sources };
    methods.iter().zip(compilations).map(dumped).collect()
}

/// Read from the class files, so nothing need run.
fn bytecode(methods: &[Method]) -> Result<String> {
    let listing = |it: &Method| Ok(text::heading(it) + &it.bytecode().with_context(|| format!("cannot dump {it}"))?);
    Ok(methods.iter().map(listing).collect::<Result<Vec<_>>>()?.join("\n"))
}

//! `--versus`: how a method's IR differs from another's, or from its own with a pass switched off.

mod renaming;

use anyhow::Result;
use crease_jit::watch::{Compilation, Detail};
use similar::ChangeTag;

use super::methods::{self, Method};
use super::options::DumpOptions;
use super::params::Params;
use super::programs::Programs;
use super::view::{Stage, View};
use super::warm_up::WarmUp;
use super::{diff, gather, params, text, view};
use crate::cli::{self, VmOptions};
use crate::java::targets::Targets;
use crate::usage;

/// Before a pass's name, it says that no method is meant.
const WITHOUT: &str = "no-";

pub enum Rival {
    Method(Method),
    /// A pass, or `PASS:RULE`.
    Without(String),
}

impl Rival {
    pub fn parse(text: &str, targets: &Targets) -> Result<Rival> {
        let pass = text.strip_prefix(WITHOUT).unwrap_or(text);
        if text.contains([':', '-']) && !text.contains('.') {
            return cli::parse_pass(pass).map(Rival::Without);
        }
        let is_method = targets.classes().flat_map(|class| &class.file.methods).any(|method| method.name == text);
        match cli::find_pass(pass) {
            Ok(_) if is_method => Err(usage::wrong_call(format!(
                "--versus: `{text}` is both a method and a pass; write CLASS.{text} or {WITHOUT}{text}"
            ))),
            Ok(_) => Ok(Rival::Without(pass.to_owned())),
            Err(not_a_pass) => match methods::named(targets, text) {
                Err(not_a_method) if !is_method && !text.contains(['.', '(']) => {
                    Err(usage::wrong_call(format!("--versus: {not_a_method}\n    and {not_a_pass}")))
                }
                method => method.map(Rival::Method),
            },
        }
    }
}

pub fn render(
    options: &DumpOptions,
    rival: &Rival,
    targets: &Targets,
    programs: &Programs,
    methods: &[Method],
    combinations: &[Params],
) -> Result<String> {
    let vm = &options.runs.vm;
    let mut own = WarmUp::new(targets, programs, vm, options.detail())?;
    let (rival_vm, rivals) = match rival {
        Rival::Method(method) => (without(vm, None), vec![*method]),
        Rival::Without(pass) => (without(vm, Some(pass)), methods.to_vec()),
    };
    let mut other = WarmUp::new(targets, programs, &rival_vm, Detail { version: None, ..options.detail() })?;
    let view = options.view().unwrap_or(View::Stage(Stage::Final));
    let mut texts = Vec::new();
    for params in combinations {
        let others = other.warm(&rivals, params)?;
        for ((method, warmed), other) in methods.iter().zip(own.warm(methods, params)?).zip(others.iter().cycle()) {
            gather::check_version(options, method, &warmed.compilation)?;
            let rival_name = match rival {
                Rival::Method(method) => method.to_string(),
                Rival::Without(pass) => format!("the same without {pass}"),
            };
            let label = params::label(params, warmed.program);
            let heading = text::heading(&format!("{method}{label}, versus {rival_name}"));
            texts.push(heading + &compare(&warmed.compilation, &other.compilation, view, &rival_name));
        }
    }
    Ok(texts.join("\n"))
}

fn without(vm: &VmOptions, pass: Option<&String>) -> VmOptions {
    let disable = vm.disable.iter().chain(pass).cloned().collect();
    VmOptions { jdk: vm.jdk.clone(), disable, ..*vm }
}

fn compare(own: &Compilation, rival: &Compilation, view: View, rival_name: &str) -> String {
    let own_lines = view.lines(own);
    let rival_lines = renaming::after(&own_lines, &view.lines(rival));
    let mut text = format!(
        "- {}: {} lines, {}\n+ {rival_name}: {} lines, {}\n\n",
        own.methods[0].name,
        own_lines.len(),
        view::origin(own),
        rival_lines.len(),
        view::origin(rival),
    );
    let lines = diff::compare(&own_lines, &rival_lines, |line| &line.text);
    if lines.iter().all(|(tag, _)| *tag == ChangeTag::Equal) {
        text += "the IR is the same, apart from the names of values and blocks\n";
    }
    text + &text::hunks(&lines, own, rival)
}

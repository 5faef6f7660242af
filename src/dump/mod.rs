//! `crease dump`: what the JIT makes of a method, stage by stage.

mod class_loader;
mod diff;
pub mod explorer;
mod json;
pub mod mains;
pub mod methods;
mod outline;
mod profile;
pub mod programs;
pub mod sources;
mod text;
pub mod view;
pub mod warm_up;
pub mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use crease_classfile::bytecode::disassemble;
use crease_jit::watch::{Compilation, Detail, Origin};

use self::mains::MainOptions;
use self::methods::Method;
use self::programs::Programs;
use self::sources::Sources;
use self::view::{Stage, View};
use self::warm_up::WarmUp;
use crate::bench::find;
use crate::cli::{self, Libraries, VmOptions};
use crate::java::jdk::Jdk;
use crate::output;

#[derive(Args)]
pub struct DumpOptions {
    /// A .java or .class file, a folder of them, a jar, or a bundled workload
    target: PathBuf,
    /// NAME or CLASS.NAME, with a descriptor to choose among overloads [default: every benchmark, and what it calls]
    method: Option<String>,
    /// What to show [default: the source, ir, folded and remarks]
    #[arg(long)]
    stage: Option<Stage>,
    /// Show the IR after this pass
    #[arg(long, value_name = "PASS", value_parser = pass_name, conflicts_with = "stage")]
    after: Option<&'static str>,
    /// Show what each pass changed, or the one that --after names
    #[arg(long, conflicts_with_all = ["stage", "format"])]
    diff: bool,
    /// Show frame states, and the machine code that writes them
    #[arg(long)]
    states: bool,
    /// Sample the run, and put shares of the time beside source lines and instructions
    #[arg(long)]
    profile: bool,
    /// [default: text]
    #[arg(long)]
    format: Option<Format>,
    /// Write the explorer: one page with every stage side by side
    #[arg(long, value_name = "FILE", conflicts_with_all = ["stage", "after", "diff", "format"])]
    html: Option<PathBuf>,
    #[command(flatten)]
    main: MainOptions,
    #[command(flatten)]
    libraries: Libraries,
    #[command(flatten)]
    vm: VmOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

/// One method's compilation.
pub struct Dumped<'a> {
    /// With its class and descriptor.
    pub name: String,
    pub compilation: &'a Compilation,
    /// C2's code for the same method, to show beside it.
    pub hotspot: Option<&'a Compilation>,
    pub sources: &'a Sources,
}

fn pass_name(name: &str) -> Result<&'static str> {
    Ok(cli::find_pass(name)?.name)
}

pub fn run(options: &DumpOptions) -> Result<ExitCode> {
    options.html.as_deref().map(output::check_writable).transpose()?;
    options.after.filter(|_| options.diff).map(view::separate_pass).transpose()?;
    let jdk = Jdk::find(options.vm.jdk.as_deref())?;
    let paths = std::slice::from_ref(&options.target);
    let targets = options.libraries.load(paths, &jdk)?;
    let benchmarks = if options.main.is_explicit() { Vec::new() } else { find::benchmarks(&targets)? };
    let mut programs = Programs::new(&options.main, paths, &targets, &benchmarks)?;
    programs.wants_every_benchmark = options.method.is_none();
    let mut methods = match &options.method {
        Some(name) => vec![methods::named(&targets, name)?],
        None => methods::by_default(&targets, &benchmarks, &programs)?,
    };
    let is_json = options.format == Some(Format::Json);
    if options.stage == Some(Stage::Bytecode) && !is_json {
        let listing =
            |method| Ok(text::heading(method) + &bytecode(method).with_context(|| format!("cannot dump {method}"))?);
        output::print(&methods.iter().map(listing).collect::<Result<Vec<_>>>()?.join("\n"))?;
        return Ok(ExitCode::SUCCESS);
    }

    let detail = Detail { states: options.states, profile: options.profile };
    let mut warm_up = WarmUp::new(&targets, &programs, &options.vm, detail)?;
    let mut compilations = Vec::new();
    while compilations.len() < methods.len() {
        compilations.extend(warm_up.compile(&methods[compilations.len()..])?);
        // A benchmark may leave all its work to a method that is not inlined.
        if options.method.is_none() {
            methods.extend(methods::called(&targets, &compilations, &methods));
        }
    }
    if !options.main.is_explicit() && compilations.iter().all(|compilation| compilation.origin == Origin::Cold) {
        output::note("note: compiled cold; to warm the code up, name a program that calls it with --main CLASS");
    }
    let sources = Sources::find(paths, &jdk, &compilations)?;
    let dumps = dumped(&methods, &compilations, &sources);
    let view = options.stage.map(View::Stage).or(options.after.map(View::After));
    if let Some(path) = &options.html {
        output::write_file(path, &explorer::page(&dumps, None))?;
    } else if is_json {
        output::print(&json::render(&dumps, view))?;
    } else {
        let render = |dump| if options.diff { text::changes(dump, options.after) } else { text::render(dump, view) };
        output::print(&dumps.iter().map(render).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(ExitCode::SUCCESS)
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

/// Read from the class file, so nothing need run.
fn bytecode(method: &Method) -> Result<String> {
    let pool = &method.class.file.pool;
    Ok(disassemble(&method.member.code(pool)?.context("it is abstract or native")?, pool)?)
}

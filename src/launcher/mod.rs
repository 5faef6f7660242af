//! `crease run`, and the bare form that stands in for `java`.

mod argfile;
mod arguments;
mod compile_command;
mod environment;
pub mod flags;
pub mod home;
mod modules;
mod named_flags;
mod parse;
mod pending;
mod source;
mod vm_options;

use std::ffi::OsString;
use std::mem;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use crease_jit::{Jit, JitOptions};
use crease_vm::compiler::Compiler;
use crease_vm::{Launch, Main, Release};

use self::arguments::{Action, Arguments, VersionForm};
use crate::cli::{self, VmOptions};
use crate::java::class_path::ClassPath;
use crate::java::jdk::Jdk;
use crate::profile::{Program, Session};
use crate::{dump, output, usage};

pub const USAGE: &str = "\
crease run [OPTIONS] CLASS [ARGUMENT]...
       crease run [OPTIONS] FILE.java [ARGUMENT]...
       crease run [OPTIONS] -jar FILE [ARGUMENT]...
       crease run [OPTIONS] -m MODULE[/CLASS] [ARGUMENT]...";

pub const HELP: &str = "\
Execution:
  -Xint           Interpret only
  -Xcomp          Compile each method before its first call
  -Xeager         Compile after very few calls, to test the JIT
  -Xstrict        Stop if the JIT fails on a method, instead of interpreting it
  -Xjitlog=FILE   Log each compilation, with the passes that fired, and each deoptimisation
  -Xvector=BITS   Use vectors of at most 128, 256 or 512 bits
  -Xgcstress=N    Collect, and verify the heap, at every Nth allocation
  -Xunloadstress=N
                  Unload classes and free code at every Nth class or compilation
  -Xdeoptstress=N Leave compiled code at about one in N of its checks, polls and calls

As for `java`:
  -cp PATH, -p PATH, -Dname=value, -XmxSIZE, -XssSIZE, -Xbatch, -ea, -da, -esa, -dsa, @FILE,
  -version, -verbose:gc, -verbose:class, -Xverify:none, --source N, --enable-preview, the module
  options (--add-opens and its kin), -XX:CompileCommand=COMMAND and -XX:CompileCommandFile=FILE.
  Of the other -XX: flags, those that change behaviour (MaxRAMPercentage, ActiveProcessorCount,
  ExitOnOutOfMemoryError...) are honoured or refused. Those that only tune HotSpot are ignored.";

/// Returns only if no program is run: otherwise the VM ends the process, with the program's status. `home` is the one
/// whose `bin/java` this is.
pub fn run(arguments: Vec<OsString>, home: Option<&Path>) -> Result<ExitCode> {
    launch(parse::arguments(as_text(&arguments), false)?, home)
}

/// As [`run`], for `crease profile`.
pub fn profile(arguments: Vec<OsString>) -> Result<ExitCode> {
    launch(parse::arguments(as_text(&arguments), true)?, None)
}

fn as_text(arguments: &[OsString]) -> impl Iterator<Item = String> {
    arguments.iter().map(|argument| argument.to_string_lossy().into_owned())
}

fn launch(mut parsed: Arguments, home: Option<&Path>) -> Result<ExitCode> {
    let vm = VmOptions::parse_from(["crease"].into_iter().chain(parsed.crease_flags.iter().map(String::as_str)));
    if let Action::Help = parsed.action {
        return crate::run_tool(cli::parse([parsed.command().into(), "--help".into()])?);
    }
    let jdk = Jdk::find(vm.jdk.as_deref().or(home))?;
    if let Some(form) = parsed.show_version {
        print_version(&jdk, form)?;
    }
    if parsed.class_path.is_none() {
        parsed.class_path = std::env::var_os("CLASSPATH").map(|text| ClassPath::parse(&text));
    }
    let session =
        parsed.profile_flags.as_deref().map(|flags| Session::new(flags, &jdk, program_of(&parsed))).transpose()?;
    let main = match mem::replace(&mut parsed.action, Action::Nothing) {
        Action::Help | Action::Nothing => return Ok(ExitCode::SUCCESS),
        Action::Run(main) => prepare(&mut parsed, main)?,
        Action::RunSource(file) => prepare_source(&mut parsed, &jdk, file)?,
    };

    let mut options = parsed.options;
    options.jdk = jdk.home;
    options.stats = vm.stats;
    options.cache_slots = vm.cache_slots.unwrap_or(options.cache_slots);
    let jit_options = JitOptions {
        disabled: vm.disable,
        strict: options.strict,
        deopt_stress: parsed.deopt_stress,
        vector_bits: options.vector_bits,
        code_space: parsed.code_space,
        watch: parsed.watch.map(|request| dump::watch::from_request(Path::new(&request))).transpose()?,
        perf_map: vm.perf_map,
        journal: session.as_ref().map(|session| session.journal),
    };
    let watched = jit_options.watch.iter().flat_map(|watch| &watch.methods);
    options.lasting_classes = watched.map(|method| method.class.clone()).collect();
    options.repeats_compilations = session.as_ref().is_some_and(Session::shows_code);
    let jit: Option<&Jit> =
        if parsed.interpret_only { None } else { Some(Box::leak(Box::new(Jit::new(jit_options)?))) };
    if let Some(session) = session {
        session.start(jit)?;
    }
    let compiler = jit.map(|jit| jit as &dyn Compiler);
    match crease_vm::run(options, compiler, Launch { main, args: parsed.program_arguments })? {}
}

/// What a profile is of.
fn program_of(parsed: &Arguments) -> Program {
    let mut files = parsed.class_path.as_ref().map_or(Vec::new(), |class_path| class_path.entries().to_vec());
    let name = match &parsed.action {
        Action::Run(Main::Jar(file)) | Action::RunSource(file) => {
            files.insert(0, file.into());
            file.as_str()
        }
        Action::Run(Main::Class(name) | Main::Module(name)) => name,
        _ => "",
    };
    let words: Vec<&str> = [name].into_iter().chain(parsed.program_arguments.iter().map(String::as_str)).collect();
    Program { command: words.join(" "), files }
}

/// Sets the properties that `java` sets for this program.
fn prepare(parsed: &mut Arguments, main: Main) -> Result<Main> {
    let (name, class_path) = match &main {
        Main::Class(name) => (name.as_str(), class_path_or_default(parsed)),
        Main::Jar(jar) => (jar.as_str(), ClassPath::from_iter([jar.into()])),
        Main::Module(name) => (name.as_str(), parsed.class_path.clone().unwrap_or_default()),
        Main::Nothing => ("", parsed.class_path.clone().unwrap_or_default()),
    };
    parsed.set_property("java.class.path", class_path.joined()?.to_string_lossy());
    let words = [name].into_iter().chain(parsed.program_arguments.iter().map(String::as_str));
    let command = words.collect::<Vec<_>>().join(" ");
    let defaults = [("sun.java.command", command), ("sun.java.launcher", "SUN_STANDARD".to_owned())];
    parsed.options.properties.splice(..0, defaults.map(|(name, value)| (name.to_owned(), value)));
    Ok(main)
}

/// A program that runs from the cache sees the properties that it would under the JDK's launcher.
fn prepare_source(parsed: &mut Arguments, jdk: &Jdk, file: String) -> Result<Main> {
    let libraries = parsed.class_path.clone();
    let program = source::Program::read(jdk, Path::new(&file), libraries.as_ref())?;
    let needs_options = parsed.source_release.is_some() || parsed.options.enable_preview;
    let compiled = if needs_options || parsed.options.dry_run { None } else { program.compile()? };

    let class_path: ClassPath = class_path_or_default(parsed).entries().iter().cloned().chain(program.api()).collect();
    parsed.class_path = Some(class_path.clone());
    parsed.program_arguments.insert(0, file);
    let launcher = prepare(parsed, source::launcher(jdk))?;
    let Some(compiled) = compiled else {
        modules::add_option(&mut parsed.options, "--add-modules", "ALL-DEFAULT");
        if let Some(release) = parsed.source_release.take() {
            parsed.set_property("jdk.internal.javac.source", release);
        }
        if jdk.library() >= Some(Release::Java25) {
            parsed.set_property("sun.java.launcher.mode", "source");
        }
        return Ok(launcher);
    };
    let file = std::env::current_dir()?.join(parsed.program_arguments.remove(0));
    parsed.set_property("jdk.launcher.sourcefile", file.display());
    let with_classes = class_path.preceded_by(compiled.folder);
    parsed.set_property("java.class.path", with_classes.joined()?.to_string_lossy());
    parsed.options.shown_class_path = Some(class_path.joined()?.to_string_lossy().into_owned());
    Ok(Main::Class(compiled.main_class))
}

fn class_path_or_default(parsed: &Arguments) -> ClassPath {
    parsed.class_path.clone().unwrap_or_else(|| ClassPath::from_iter([PathBuf::from(".")]))
}

/// Without this, `crease bnech` would be answered with a missing class.
pub fn refuse_mistyped_command(word: &str) -> Result<()> {
    const COMMANDS: [&str; 8] = ["run", "profile", "bench", "compare", "dump", "check", "passes", "home"];
    let could_be_class = std::env::var_os("CLASSPATH").is_some() || Path::new(&format!("{word}.class")).exists();
    if word.chars().all(char::is_lowercase) && !could_be_class {
        return Err(usage::unknown("command or class", word, COMMANDS));
    }
    Ok(())
}

/// The first line has the shape that build tools look for in `java -version`.
fn print_version(jdk: &Jdk, form: VersionForm) -> Result<()> {
    let java = jdk.version().unwrap_or_default();
    let mut text = match (form.is_modern, form.is_brief) {
        (true, _) => format!("crease {java}"),
        (false, true) => format!("crease full version \"{java}\""),
        (false, false) => format!("crease version \"{java}\""),
    };
    if !form.is_brief {
        text += &format!("\nCrease {}, on the class library in {}", env!("CARGO_PKG_VERSION"), jdk.home.display());
    }
    if form.is_modern {
        return output::print(&format!("{text}\n"));
    }
    output::note(&text);
    Ok(())
}

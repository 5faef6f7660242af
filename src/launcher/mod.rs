//! `crease run`, and the bare form that stands in for `java`.

mod argfile;
mod arguments;
mod compile_command;
pub mod flags;
mod source;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use crease_jit::{Jit, JitOptions};
use crease_vm::compiler::Compiler;
use crease_vm::{Launch, Main};

use self::arguments::{Action, Arguments};
use crate::cli::{self, VmOptions};
use crate::java::class_path::ClassPath;
use crate::java::jdk::Jdk;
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
  -Xdeoptstress=N Leave compiled code at about one in N of its checks, polls and calls

As for `java`:
  -cp PATH, -p PATH, -Dname=value, -XmxSIZE, -XssSIZE, -Xbatch, -ea, -da, -esa, -dsa, @FILE,
  -version, -verbose:gc, -verbose:class, -Xverify:none, --source N, --enable-preview, the module
  options (--add-opens and its kin), -XX:CompileCommand=COMMAND and -XX:CompileCommandFile=FILE.
  Other -XX: flags are ignored.";

/// Returns only if no program is run: otherwise the VM ends the process, with the program's status.
pub fn run(arguments: Vec<OsString>) -> Result<ExitCode> {
    let given = arguments.iter().map(|argument| argument.to_string_lossy().into_owned());
    let Arguments {
        mut options,
        crease_flags,
        class_path,
        interpret_only,
        deopt_stress,
        show_version,
        source_release,
        vector_bits,
        watch,
        action,
        mut program_arguments,
    } = Arguments::parse(options_from_environment().chain(given))?;
    let vm = VmOptions::parse_from(["crease".to_owned()].into_iter().chain(crease_flags));
    let find_jdk = || Jdk::find(vm.jdk.as_deref());
    let class_path = class_path.map(OsString::from).or_else(|| std::env::var_os("CLASSPATH"));
    let class_path = class_path.as_deref().map(ClassPath::parse).unwrap_or_default();
    if show_version {
        output::note(&version(&find_jdk()?));
    }

    let (jdk, main, class_path) = match action {
        Action::Help => return crate::run_tool(cli::parse(["run".into(), "--help".into()])?),
        Action::Version => {
            output::note(&version(&find_jdk()?));
            return Ok(ExitCode::SUCCESS);
        }
        Action::Run(Main::Jar(jar)) => (find_jdk()?, Main::Jar(jar.clone()), ClassPath::from_iter([jar.into()])),
        Action::Run(main) => (find_jdk()?, main, class_path),
        Action::RunSource(file) => {
            let (jdk, is_plain) = (find_jdk()?, source_release.is_none() && !options.enable_preview);
            let compiled = if is_plain { source::compile(&jdk, Path::new(&file), &class_path)? } else { None };
            let (main, class_path) = match compiled {
                Some(compiled) => compiled,
                None => {
                    arguments::add_property(&mut options, "jdk.module.addmods.", "ALL-DEFAULT");
                    options
                        .properties
                        .extend(source_release.map(|release| ("jdk.internal.javac.source".to_owned(), release)));
                    program_arguments.insert(0, file);
                    (source::launcher(&jdk)?, class_path)
                }
            };
            (jdk, main, class_path)
        }
    };
    let (Main::Class(name) | Main::Jar(name) | Main::Module(name)) = &main;
    let command = [name].into_iter().chain(&program_arguments).map(String::as_str).collect::<Vec<_>>().join(" ");
    let defaults = [
        ("java.class.path", class_path.joined()?.to_string_lossy().into_owned()),
        ("sun.java.command", command),
        ("sun.java.launcher", "SUN_STANDARD".to_owned()),
    ];
    options.properties.splice(..0, defaults.map(|(name, value)| (name.to_owned(), value)));
    options.jdk = jdk.home;
    options.stats = vm.stats;
    options.cache_slots = vm.cache_slots.unwrap_or(options.cache_slots);

    let watch = watch.map(|request| dump::watch::from_request(Path::new(&request))).transpose()?;
    let jit_options = JitOptions {
        disabled: vm.disable,
        strict: options.strict,
        deopt_stress,
        vector_bits,
        watch,
        perf_map: vm.perf_map,
    };
    let jit = (!interpret_only).then(|| Jit::new(jit_options));
    let compiler = jit.transpose()?.map(|jit| Box::new(jit) as Box<dyn Compiler>);
    match crease_vm::run(options, compiler, Launch { main, args: program_arguments })? {}
}

/// As `java` does, this says what it found, since the options may come as a surprise.
fn options_from_environment() -> impl Iterator<Item = String> {
    ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"].into_iter().flat_map(|variable| {
        let text = std::env::var(variable).inspect(|text| output::note(&format!("Picked up {variable}: {text}")));
        argfile::split(&text.unwrap_or_default())
    })
}

/// Without this, `crease bnech` would be answered with a missing class.
pub fn refuse_mistyped_command(word: &str) -> Result<()> {
    const COMMANDS: [&str; 6] = ["run", "bench", "compare", "dump", "check", "passes"];
    let could_be_class = std::env::var_os("CLASSPATH").is_some() || Path::new(&format!("{word}.class")).exists();
    if word.chars().all(char::is_lowercase) && !could_be_class {
        return Err(usage::unknown("command or class", word, COMMANDS));
    }
    Ok(())
}

/// The first line has the shape that build tools look for in `java -version`.
fn version(jdk: &Jdk) -> String {
    let (java, crease) = (jdk.version().unwrap_or_default(), env!("CARGO_PKG_VERSION"));
    format!("crease version \"{java}\"\nCrease {crease}, on the class library in {}", jdk.home.display())
}

/// Reads a file of options, which an editor may have begun with a byte order mark.
fn read_options_file(path: &str) -> Result<String> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

//! `crease dump`: what the JIT makes of a method, stage by stage.

mod methods;
mod warm_up;
pub mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use crease_classfile::bytecode::disassemble;
use serde::{Deserialize, Serialize};

use self::methods::Method;
use self::warm_up::WarmUp;
use crate::bench::discover;
use crate::cli::{Libraries, VmOptions};
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;
use crate::output;

#[derive(Args)]
pub struct DumpOptions {
    /// A .java or .class file, a folder of them, a jar, or a bundled workload
    target: PathBuf,
    /// NAME or CLASS.NAME, with a descriptor to choose among overloads [default: every benchmark]
    method: Option<String>,
    /// What to show [default: ir, folded, and a remark for each rewrite]
    #[arg(long)]
    stage: Option<Stage>,
    #[command(flatten)]
    libraries: Libraries,
    #[command(flatten)]
    vm: VmOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
enum Stage {
    /// The class file's code
    Bytecode,
    /// The SSA form as built
    Ir,
    /// The same after the folds
    Folded,
    /// After every pass
    Final,
    /// What Cranelift is given
    Clif,
    /// The machine code, with source lines
    Asm,
}

pub fn run(options: &DumpOptions) -> Result<ExitCode> {
    let jdk = Jdk::find(options.vm.jdk.as_deref())?;
    let targets = Targets::load(&jdk, std::slice::from_ref(&options.target), &options.libraries.class_path())?;
    let benchmarks = discover::benchmarks(&targets)?;
    let methods = match &options.method {
        Some(name) => vec![methods::named(&targets, name)?],
        None => methods::by_default(&targets, &benchmarks)?,
    };
    let compiled = options.stage != Some(Stage::Bytecode);
    let warm_up = compiled.then(|| WarmUp::new(&jdk, &targets, &benchmarks, options)).transpose()?;
    for (index, method) in methods.iter().enumerate() {
        let text = warm_up.as_ref().map_or_else(|| bytecode(method), |warm_up| warm_up.dump(method));
        let text = text.with_context(|| format!("cannot dump {method}"))?;
        let gap = if index == 0 { "" } else { "\n" };
        output::print(&format!("{gap}{}\n{text}", console::style(format!("== {method}")).bold()))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn bytecode(method: &Method) -> Result<String> {
    let pool = &method.class.file.pool;
    Ok(disassemble(&method.member.code(pool)?.context("it is abstract or native")?, pool)?)
}

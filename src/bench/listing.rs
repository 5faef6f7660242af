//! A benchmark's IR for the page, which is what `crease dump` prints of it.

use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::benchmark::MethodName;
use super::engine::JIT;
use super::interrupt;
use super::results::{Results, Row};
use crate::cli::VmOptions;
use crate::java::class_path::ClassPath;
use crate::java::jdk::Jdk;

pub struct Listings<'a> {
    pub jdk: &'a Jdk,
    pub vm: &'a VmOptions,
    pub class_path: &'a ClassPath,
}

impl Listings<'_> {
    /// None unless the row ran on `jit`: one that failed there might hang here.
    pub fn of(&self, results: &Results, row: &Row) -> Option<String> {
        row.primary(results.engines.iter().position(|engine| engine.name == JIT)?)?;
        let dump = |method| self.dump(method).unwrap_or_else(|error| format!("{error:#}\n"));
        let dumps = row.case.plan.roles.iter().map(|role| (!interrupt::is_pending()).then(|| dump(&role.method)));
        dumps.collect::<Option<Vec<String>>>().map(|dumps| dumps.join("\n"))
    }

    fn dump(&self, MethodName { class, name, descriptor }: &MethodName) -> Result<String> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("dump").arg("--jdk").arg(&self.jdk.home).args(self.vm.to_flags());
        command.arg("-cp").arg(self.class_path.joined()?).arg("--");
        command.arg(self.class_path.entry_with(class)?.context("its class has gone")?);
        command.arg(format!("{}.{name}{descriptor}", class.replace('/', ".")));
        let output = command.env_remove("CLICOLOR_FORCE").stdin(Stdio::null()).output()?;
        Ok(String::from_utf8_lossy(if output.status.success() { &output.stdout } else { &output.stderr }).into_owned())
    }
}

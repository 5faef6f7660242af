//! The file from which Linux `perf` learns the names of compiled code.

use std::fs::{self, File};
use std::io::Write;

use anyhow::{Context, Result};
use crease_vm::compiler::{CompiledCode, Request};

pub(crate) struct PerfMap(File);

impl PerfMap {
    pub fn create() -> Result<PerfMap> {
        // `perf` looks here and nowhere else. What an earlier process of this number left is replaced, never followed.
        let path = format!("/tmp/perf-{}.map", std::process::id());
        fs::remove_file(&path).ok();
        File::create_new(&path).map(PerfMap).with_context(|| format!("cannot write {path}"))
    }

    pub fn add(&self, Request { method, osr, .. }: Request, code: &CompiledCode) {
        let name = format!("{}.{}{}", method.class().java_name(), method.name(), method.descriptor());
        let entry = if osr.is_some() { " [loop]" } else { "" };
        let line = format!("{:x} {:x} {}{entry}\n", code.start, code.size, name.replace(char::is_control, "?"));
        // A full disk is no reason to stop the program.
        (&self.0).write_all(line.as_bytes()).ok();
    }
}

//! The file that `-Xjitlog` names: a line for each compilation and each deoptimisation, written as it happens.
#![forbid(unsafe_code)]

use std::fmt;
use std::io::Write;

use crate::runtime::class::Method;
use crate::runtime::vm;

pub fn is_on() -> bool {
    vm().options.jit_log.is_some()
}

/// `passes` are those that changed the method's graph.
pub fn compiled(method: &Method, passes: &[&str]) {
    write("compiled", method, format_args!(" by {}", passes.join(",")));
}

pub(super) fn deoptimised(method: &Method) {
    write("deoptimised", method, format_args!(""));
}

fn write(event: &str, method: &Method, detail: fmt::Arguments) {
    if let Some(mut file) = vm().options.jit_log.as_deref() {
        let line = format!("{event} {}::{}{detail}\n", method.class().name().replace('/', "."), method.name());
        // One write keeps the line whole. A full disk is no reason to stop the program.
        file.write_all(line.as_bytes()).ok();
    }
}

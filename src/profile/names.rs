//! What a profile calls things.

use crease_jit::profile::Label;
use crease_vm::class::{Class, Method};
use crease_vm::compiler::Scope;
use crease_vm::profiler::Activity;

use crate::output::printable;

pub fn activity(activity: Activity) -> &'static str {
    match activity {
        Activity::Compiled => "compiled code",
        Activity::Intrinsics => "intrinsics",
        Activity::Interpreter => "interpreter",
        Activity::Native => "native code",
        Activity::Allocation => "allocation",
        Activity::Collector => "collector",
        Activity::Compiler => "compiler",
        Activity::ClassLoading => "class loading",
        Activity::Blocking => "blocking and waking",
        Activity::Vm => "rest of the VM",
    }
}

/// `java.util.ArrayList.add`, or `[collector]`.
pub fn full(label: Label) -> String {
    match label {
        Label::Method(method) => printable(&format!("{}.{}", method.class().java_name(), method.name())),
        Label::Unloaded(method) => printable(&format!("{}.{}", method.class, method.name)),
        Label::Activity(running) => format!("[{}]", activity(running)),
        Label::Cut => "[older frames]".to_owned(),
    }
}

/// The same without the package.
pub fn short(label: Label) -> String {
    match label {
        Label::Method(method) => format!("{}.{}", class(method.class()), printable(method.name())),
        Label::Unloaded(method) => format!("{}.{}", without_package(&method.class), printable(&method.name)),
        _ => full(label),
    }
}

/// `ArrayList`, or `byte[]`.
pub fn class(class: &Class) -> String {
    match class.component() {
        Some(component) => self::class(component) + "[]",
        None => without_package(&class.java_name()),
    }
}

fn without_package(class: &str) -> String {
    let without_address = class.split('/').next().unwrap_or_default();
    printable(without_address.rsplit('.').next().unwrap_or_default())
}

/// `File.java:line`.
pub fn location(Scope { method, pc }: Scope) -> String {
    let Some(line) = method.line_at(pc) else { return file(method) };
    let (file, line) = borrowed_line(method, line).unwrap_or((file(method), line));
    format!("{file}:{line}")
}

/// The file and line that a line stands for, if Kotlin's compiler made it up for an inline function's code.
pub fn borrowed_line(method: &Method, line: u16) -> Option<(String, u16)> {
    let (real_file, real_line) = method.class().file()?.real_line(line)?;
    Some((printable(real_file), real_line)).filter(|real| *real != (file(method), line))
}

fn file(method: &Method) -> String {
    method.class().source_file().map_or_else(|| class(method.class()), printable)
}

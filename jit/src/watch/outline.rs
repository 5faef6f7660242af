//! What a class file says of a method's source.

use crease_classfile::attributes::{LineNumber, LocalVariable};
use crease_classfile::bytecode::disassemble;
use crease_classfile::{ClassFile, Code, SourceMap};

use super::{BorrowedLine, MethodOutline, Original};
use crate::ir::simple_name;

/// `kotlinc` marks the extent of an inline function with a local variable, named with this and the function's name.
const INLINE_MARK: &str = "$i$f$";

impl MethodOutline {
    /// `class` is an internal name. A method that the VM made up has no file, and a native one no code.
    pub fn read<'a>(class: &str, name: &str, file: Option<&ClassFile<'a>>, code: Option<Code<'a>>) -> MethodOutline {
        let source_file = file.and_then(|file| file.source_file().ok()?);
        let mut outline = MethodOutline {
            name: format!("{}.{name}", simple_name(class)),
            package: package_of(class),
            file: source_file.unwrap_or(simple_name(class)).to_owned(),
            ..MethodOutline::default()
        };
        let Some((file, code)) = file.zip(code) else { return outline };
        outline.bytecode = disassemble(&code, &file.pool).unwrap_or_default();
        let map = file.source_map();
        let locals = map.as_ref().and_then(|_| code.local_variables(&file.pool).ok()).unwrap_or_default();
        for entry in code.line_numbers(&file.pool).unwrap_or_default() {
            match map.as_ref().and_then(|map| borrowed(map, &outline.file, entry, &locals)) {
                Some(line) => outline.borrowed.push(line),
                None => outline.lines.push(entry.line),
            }
        }
        outline.lines.sort_unstable();
        outline.lines.dedup();
        outline
    }
}

fn package_of(class: &str) -> String {
    class.rsplit_once('/').map_or("", |(package, _)| package).to_owned()
}

/// `None` for a line of the method's own.
fn borrowed(map: &SourceMap, own_file: &str, entry: LineNumber, locals: &[LocalVariable]) -> Option<BorrowedLine> {
    let number = entry.line;
    let source = map.original(number);
    if !map.covers(number) || source.is_some_and(|source| source.file == own_file && source.line == number) {
        return None;
    }
    let original = source.map(|source| Original {
        function: format!("{}.{}", simple_name(source.class), function_at(locals, entry.start).unwrap_or("inline")),
        package: package_of(source.class),
        file: source.file.to_owned(),
        line: source.line,
    });
    Some(BorrowedLine { number, call: map.call(number), original })
}

/// The innermost inline function at this offset.
fn function_at<'a>(locals: &[LocalVariable<'a>], offset: u16) -> Option<&'a str> {
    let in_scope = locals.iter().filter(|local| offset.wrapping_sub(local.start) < local.length);
    let marks = in_scope.filter_map(|local| Some((local.length, local.name.strip_prefix(INLINE_MARK)?)));
    let (_, name) = marks.min()?;
    name.split('\\').next()
}

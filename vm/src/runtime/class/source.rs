//! What a stack trace says of a method. Reading that from the class file takes longer than all else in a trace.
#![forbid(unsafe_code)]

use crease_classfile::attributes::LineNumber;

use super::Method;
use crate::heap::Root;
use crate::runtime::jdk::strings;

pub(crate) struct SourceInfo {
    pub(crate) name: Root,
    pub(crate) file: Option<Root>,
    lines: Vec<LineNumber>,
}

impl SourceInfo {
    /// The caller keeps the collector from running, as for [`strings::literal`].
    pub(crate) fn of(method: &Method) -> SourceInfo {
        let class = method.class();
        let lines = method.bytecode().and_then(|code| code.line_numbers(class.constants()).ok());
        SourceInfo {
            name: strings::kept_name(class, method.name()),
            file: class.source_file().map(|file| strings::kept_name(class, file)),
            lines: lines.unwrap_or_default(),
        }
    }

    pub(crate) fn line_at(&self, offset: u16) -> Option<u16> {
        LineNumber::at(&self.lines, offset)
    }
}

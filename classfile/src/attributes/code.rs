//! A method's body and its debugging tables (JVMS 4.7.3, 4.7.12 to 4.7.14).

use crate::bytecode::Instructions;
use crate::error::{Result, ensure};
use crate::reader::Reader;
use crate::{Attributes, ConstantPool};

#[derive(Clone, Debug)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    /// From 1 to 65,535 bytes, so an offset fits in a `u16`.
    pub bytes: &'a [u8],
    /// In the order in which they are tried.
    pub handlers: Vec<ExceptionHandler>,
    pub attributes: Attributes<'a>,
    /// The name of the class, for errors.
    owner: &'a str,
}

/// Covers the offsets `start..end`, and goes to the offset `handler`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExceptionHandler {
    pub start: u16,
    pub end: u16,
    pub handler: u16,
    /// The index of a `Class` entry; `None` catches everything.
    pub catch_type: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineNumber {
    pub start: u16,
    pub line: u16,
}

impl LineNumber {
    /// The line of the instruction at `offset`, by a method's table.
    pub fn at(table: &[LineNumber], offset: u16) -> Option<u16> {
        table.iter().rfind(|entry| entry.start <= offset).map(|entry| entry.line)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalVariable<'a> {
    pub start: u16,
    pub length: u16,
    pub name: &'a str,
    /// In the table of types, a generic signature.
    pub descriptor: &'a str,
    pub index: u16,
}

impl<'a> Code<'a> {
    pub(super) fn read(reader: &mut Reader<'a>, pool: &ConstantPool<'a>) -> Result<Self> {
        let max_stack = reader.u16()?;
        let max_locals = reader.u16()?;
        let length = reader.u32()?;
        ensure!((1..=u16::MAX.into()).contains(&length), "invalid code length {length}");
        let bytes = reader.bytes(length as usize)?;
        let handlers = reader.list(|reader| {
            let start = reader.u16()?;
            let end = reader.u16()?;
            let handler = reader.u16()?;
            ensure!(start < end && u32::from(end) <= length, "invalid exception range {start}..{end}");
            ensure!(u32::from(handler) < length, "exception handler {handler} is outside the code");
            Ok(ExceptionHandler { start, end, handler, catch_type: pool.read_optional_class(reader)? })
        })?;
        let attributes = Attributes::read(reader, pool)?;
        Ok(Self { max_stack, max_locals, bytes, handlers, attributes, owner: pool.owner })
    }

    /// Each instruction with its offset.
    pub fn instructions(&self) -> Instructions<'a> {
        Instructions::new(self.bytes, self.owner)
    }

    /// The line table, sorted by offset.
    pub fn line_numbers(&self, pool: &ConstantPool<'a>) -> Result<Vec<LineNumber>> {
        let mut lines = self.attributes.decode_list(pool, "LineNumberTable", |reader| {
            let start = reader.u16()?;
            let line = reader.u16()?;
            ensure!(usize::from(start) < self.bytes.len(), "line {line} starts outside the code");
            Ok(LineNumber { start, line })
        })?;
        lines.sort_by_key(|entry| entry.start);
        Ok(lines)
    }

    /// The source line of the instruction at `offset`.
    pub fn line_at(&self, pool: &ConstantPool<'a>, offset: u16) -> Result<Option<u16>> {
        Ok(LineNumber::at(&self.line_numbers(pool)?, offset))
    }

    pub fn local_variables(&self, pool: &ConstantPool<'a>) -> Result<Vec<LocalVariable<'a>>> {
        self.variable_table(pool, "LocalVariableTable")
    }

    /// The variables whose types are generic.
    pub fn local_variable_types(&self, pool: &ConstantPool<'a>) -> Result<Vec<LocalVariable<'a>>> {
        self.variable_table(pool, "LocalVariableTypeTable")
    }

    fn variable_table(&self, pool: &ConstantPool<'a>, table: &str) -> Result<Vec<LocalVariable<'a>>> {
        self.attributes.decode_list(pool, table, |reader| {
            let start = reader.u16()?;
            let length = reader.u16()?;
            let name = pool.utf8(reader.u16()?)?;
            let descriptor = pool.utf8(reader.u16()?)?;
            let index = reader.u16()?;
            let first = usize::from(start);
            let end = usize::from(start) + usize::from(length);
            ensure!(first < self.bytes.len() && end <= self.bytes.len(), "{name} lives outside the code");
            ensure!(index < self.max_locals, "{name} is in local {index}, which does not exist");
            Ok(LocalVariable { start, length, name, descriptor, index })
        })
    }
}

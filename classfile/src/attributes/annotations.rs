//! Annotations (JVMS 4.7.16 to 4.7.22).

use crate::error::{Result, bail, ensure};
use crate::reader::Reader;
use crate::{Attributes, Constant, ConstantPool};

/// Values are decoded by recursion, which a file must not be able to drive off the stack.
const MAX_NESTING: usize = 64;

/// Which of the two attributes of each kind to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retention {
    /// `RuntimeVisible…`
    Runtime,
    /// `RuntimeInvisible…`
    Class,
}

impl Retention {
    fn attribute(self, kind: &str) -> String {
        match self {
            Self::Runtime => format!("RuntimeVisible{kind}"),
            Self::Class => format!("RuntimeInvisible{kind}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation<'a> {
    /// Such as `Ljava/lang/Deprecated;`.
    pub descriptor: &'a str,
    /// The elements written at the use. Defaults are in the annotation's own class.
    pub elements: Vec<(&'a str, ElementValue<'a>)>,
}

impl<'a> Annotation<'a> {
    pub fn get(&self, element: &str) -> Option<&ElementValue<'a>> {
        self.elements.iter().find(|(name, _)| *name == element).map(|(_, value)| value)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ElementValue<'a> {
    Boolean(bool),
    Byte(i8),
    Char(u16),
    Short(i16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(&'a str),
    Enum { descriptor: &'a str, name: &'a str },
    Class { descriptor: &'a str },
    Annotation(Annotation<'a>),
    Array(Vec<ElementValue<'a>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeAnnotation<'a> {
    /// The kind of place, as numbered in JVMS table 4.7.20-A to C.
    pub target_type: u8,
    pub target: TypeTarget,
    /// The steps into the type: each a kind and a type argument's index (JVMS 4.7.20.2).
    pub path: Vec<(u8, u8)>,
    pub annotation: Annotation<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeTarget {
    TypeParameter(u8),
    /// An interface's position, or 65,535 for the superclass.
    Supertype(u16),
    TypeParameterBound {
        parameter: u8,
        bound: u8,
    },
    /// The type of the field, the result or the receiver.
    Declaration,
    Parameter(u8),
    Throws(u16),
    LocalVariable(Vec<LocalRange>),
    Catch(u16),
    Instruction(u16),
    TypeArgument {
        offset: u16,
        argument: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalRange {
    pub start: u16,
    pub length: u16,
    pub index: u16,
}

impl<'a> Attributes<'a> {
    pub fn annotations(&self, pool: &ConstantPool<'a>, retention: Retention) -> Result<Vec<Annotation<'a>>> {
        self.decode_list(pool, &retention.attribute("Annotations"), |reader| read_annotation(reader, pool, 0))
    }

    /// A list for each parameter, though javac leaves out some parameters that are not in the source.
    pub fn parameter_annotations(
        &self,
        pool: &ConstantPool<'a>,
        retention: Retention,
    ) -> Result<Vec<Vec<Annotation<'a>>>> {
        let lists = self.decode(pool, &retention.attribute("ParameterAnnotations"), |reader| {
            reader.short_list(|reader| reader.list(|reader| read_annotation(reader, pool, 0)))
        })?;
        Ok(lists.unwrap_or_default())
    }

    pub fn type_annotations(&self, pool: &ConstantPool<'a>, retention: Retention) -> Result<Vec<TypeAnnotation<'a>>> {
        self.decode_list(pool, &retention.attribute("TypeAnnotations"), |reader| {
            let target_type = reader.u8()?;
            Ok(TypeAnnotation {
                target_type,
                target: read_target(reader, target_type)?,
                path: reader.short_list(|reader| Ok((reader.u8()?, reader.u8()?)))?,
                annotation: read_annotation(reader, pool, 0)?,
            })
        })
    }

    /// The default of the annotation element that this method declares.
    pub fn annotation_default(&self, pool: &ConstantPool<'a>) -> Result<Option<ElementValue<'a>>> {
        self.decode(pool, "AnnotationDefault", |reader| read_value(reader, pool, 0))
    }
}

fn read_annotation<'a>(reader: &mut Reader<'a>, pool: &ConstantPool<'a>, depth: usize) -> Result<Annotation<'a>> {
    Ok(Annotation {
        descriptor: pool.utf8(reader.u16()?)?,
        elements: reader.list(|reader| Ok((pool.utf8(reader.u16()?)?, read_value(reader, pool, depth)?)))?,
    })
}

fn read_value<'a>(reader: &mut Reader<'a>, pool: &ConstantPool<'a>, depth: usize) -> Result<ElementValue<'a>> {
    ensure!(depth < MAX_NESTING, "values are nested more than {MAX_NESTING} deep");
    Ok(match reader.u8()? {
        b's' => ElementValue::String(pool.utf8(reader.u16()?)?),
        b'e' => ElementValue::Enum { descriptor: pool.utf8(reader.u16()?)?, name: pool.utf8(reader.u16()?)? },
        b'c' => ElementValue::Class { descriptor: pool.utf8(reader.u16()?)? },
        b'@' => ElementValue::Annotation(read_annotation(reader, pool, depth + 1)?),
        b'[' => ElementValue::Array(reader.list(|reader| read_value(reader, pool, depth + 1))?),
        tag => {
            let index = reader.u16()?;
            match (tag, pool.get(index).copied()) {
                (b'Z', Some(Constant::Integer(value))) => ElementValue::Boolean(value != 0),
                (b'B', Some(Constant::Integer(value))) => ElementValue::Byte(value as i8),
                (b'C', Some(Constant::Integer(value))) => ElementValue::Char(value as u16),
                (b'S', Some(Constant::Integer(value))) => ElementValue::Short(value as i16),
                (b'I', Some(Constant::Integer(value))) => ElementValue::Int(value),
                (b'J', Some(Constant::Long(value))) => ElementValue::Long(value),
                (b'F', Some(Constant::Float(value))) => ElementValue::Float(value),
                (b'D', Some(Constant::Double(value))) => ElementValue::Double(value),
                _ => return Err(pool.expected(index, format_args!("a value for the tag {:?}", char::from(tag)))),
            }
        }
    })
}

fn read_target(reader: &mut Reader<'_>, target_type: u8) -> Result<TypeTarget> {
    Ok(match target_type {
        0x00 | 0x01 => TypeTarget::TypeParameter(reader.u8()?),
        0x10 => TypeTarget::Supertype(reader.u16()?),
        0x11 | 0x12 => TypeTarget::TypeParameterBound { parameter: reader.u8()?, bound: reader.u8()? },
        0x13..=0x15 => TypeTarget::Declaration,
        0x16 => TypeTarget::Parameter(reader.u8()?),
        0x17 => TypeTarget::Throws(reader.u16()?),
        0x40 | 0x41 => TypeTarget::LocalVariable(
            reader
                .list(|reader| Ok(LocalRange { start: reader.u16()?, length: reader.u16()?, index: reader.u16()? }))?,
        ),
        0x42 => TypeTarget::Catch(reader.u16()?),
        0x43..=0x46 => TypeTarget::Instruction(reader.u16()?),
        0x47..=0x4b => TypeTarget::TypeArgument { offset: reader.u16()?, argument: reader.u8()? },
        _ => bail!("unknown annotation target {target_type:#04x}"),
    })
}

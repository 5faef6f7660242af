//! The attributes of a field or a method.

use crate::{AccessFlags, Code, Constant, ConstantPool, Member, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodParameter<'a> {
    pub name: Option<&'a str>,
    pub flags: AccessFlags,
}

impl<'a> Member<'a> {
    /// The index of a static field's initial value, which is of the field's type. Other fields have none (JVMS 4.7.2).
    pub fn constant_value(&self, pool: &ConstantPool<'a>) -> Result<Option<u16>> {
        if !self.flags.contains(AccessFlags::STATIC) {
            return Ok(None);
        }
        self.attributes.decode(pool, "ConstantValue", |reader| {
            let index = reader.u16()?;
            match (self.descriptor, pool.get(index)) {
                ("Z" | "B" | "C" | "S" | "I", Some(Constant::Integer(_)))
                | ("J", Some(Constant::Long(_)))
                | ("F", Some(Constant::Float(_)))
                | ("D", Some(Constant::Double(_)))
                | ("Ljava/lang/String;", Some(Constant::String { .. })) => Ok(index),
                _ => Err(pool.expected(index, format_args!("a value of type {}", self.descriptor))),
            }
        })
    }

    /// `None` for an abstract or native method.
    pub fn code(&self, pool: &ConstantPool<'a>) -> Result<Option<Code<'a>>> {
        self.attributes.decode(pool, "Code", |reader| Code::read(reader, pool))
    }

    /// The classes in the `throws` clause.
    pub fn exceptions(&self, pool: &ConstantPool<'a>) -> Result<Vec<u16>> {
        self.attributes.decode_list(pool, "Exceptions", |reader| pool.read_class(reader))
    }

    /// `None` unless the compiler recorded the parameters.
    pub fn method_parameters(&self, pool: &ConstantPool<'a>) -> Result<Option<Vec<MethodParameter<'a>>>> {
        self.attributes.decode(pool, "MethodParameters", |reader| {
            reader.short_list(|reader| {
                let name = pool.read_optional(reader, ConstantPool::utf8)?;
                Ok(MethodParameter { name, flags: AccessFlags::from_bits_retain(reader.u16()?) })
            })
        })
    }
}

//! The attributes of a class.

use crate::mutf8::Text;
use crate::reader::Reader;
use crate::{AccessFlags, Attributes, ClassFile, Constant, ConstantPool, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InnerClass<'a> {
    pub inner_class: u16,
    /// `None` for a local or anonymous class.
    pub outer_class: Option<u16>,
    /// The simple name; `None` for an anonymous class.
    pub name: Option<&'a str>,
    pub flags: AccessFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EnclosingMethod<'a> {
    pub class: u16,
    /// The name and descriptor; `None` in an initialiser.
    pub method: Option<(&'a str, &'a str)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BootstrapMethod {
    /// The index of a `MethodHandle` entry.
    pub method: u16,
    /// The indices of loadable entries.
    pub arguments: Vec<u16>,
}

#[derive(Clone, Copy, Debug)]
pub struct RecordComponent<'a> {
    pub name: &'a str,
    pub descriptor: &'a str,
    pub attributes: Attributes<'a>,
}

impl<'a> ClassFile<'a> {
    /// Where to look for an attribute that came with Java `release`: in an older file it means nothing.
    fn attributes_since(&self, release: u16) -> Attributes<'a> {
        if self.is_from(release) { self.attributes } else { Attributes::default() }
    }

    pub fn source_file(&self) -> Result<Option<&'a str>> {
        self.attributes.decode(&self.pool, "SourceFile", |reader| self.pool.utf8(reader.u16()?))
    }

    /// The source map that compilers of other languages leave, if it is readable text.
    pub fn source_debug_extension(&self) -> Option<Text<'a>> {
        Text::new(self.attributes.raw(&self.pool, "SourceDebugExtension")?)
    }

    pub fn inner_classes(&self) -> Result<Vec<InnerClass<'a>>> {
        let pool = &self.pool;
        self.attributes.decode_list(pool, "InnerClasses", |reader| {
            Ok(InnerClass {
                inner_class: pool.read_class(reader)?,
                outer_class: pool.read_optional_class(reader)?,
                name: pool.read_optional(reader, ConstantPool::utf8)?,
                flags: AccessFlags::from_bits_retain(reader.u16()?),
            })
        })
    }

    pub fn enclosing_method(&self) -> Result<Option<EnclosingMethod<'a>>> {
        let pool = &self.pool;
        self.attributes_since(5).decode(pool, "EnclosingMethod", |reader| {
            let class = pool.read_class(reader)?;
            Ok(EnclosingMethod { class, method: pool.read_optional(reader, ConstantPool::name_and_type)? })
        })
    }

    pub fn bootstrap_methods(&self) -> Result<Vec<BootstrapMethod>> {
        use Constant::*;
        let pool = &self.pool;
        let argument = |reader: &mut Reader<'a>| {
            let index = reader.u16()?;
            match pool.get(index) {
                Some(Integer(_) | Float(_) | Long(_) | Double(_) | Class { .. } | String { .. }) => Ok(index),
                Some(MethodHandle { .. } | MethodType { .. } | Dynamic { .. }) => Ok(index),
                _ => Err(pool.expected(index, "loadable")),
            }
        };
        self.attributes_since(7).decode_list(pool, "BootstrapMethods", |reader| {
            let method = reader.u16()?;
            match pool.get(method) {
                Some(MethodHandle { .. }) => Ok(BootstrapMethod { method, arguments: reader.list(argument)? }),
                _ => Err(pool.expected(method, "a method handle")),
            }
        })
    }

    pub fn nest_host(&self) -> Result<Option<u16>> {
        self.attributes_since(11).decode(&self.pool, "NestHost", |reader| self.pool.read_class(reader))
    }

    pub fn nest_members(&self) -> Result<Vec<u16>> {
        self.attributes_since(11).decode_list(&self.pool, "NestMembers", |reader| self.pool.read_class(reader))
    }

    /// `None` unless the class is sealed.
    pub fn permitted_subclasses(&self) -> Result<Option<Vec<u16>>> {
        let pool = &self.pool;
        self.attributes_since(17)
            .decode(pool, "PermittedSubclasses", |reader| reader.list(|reader| pool.read_class(reader)))
    }

    /// `None` unless the class is a record.
    pub fn record_components(&self) -> Result<Option<Vec<RecordComponent<'a>>>> {
        let pool = &self.pool;
        self.attributes_since(16).decode(pool, "Record", |reader| {
            reader.list(|reader| {
                Ok(RecordComponent {
                    name: pool.utf8(reader.u16()?)?,
                    descriptor: pool.utf8(reader.u16()?)?,
                    attributes: Attributes::read(reader, pool)?,
                })
            })
        })
    }
}

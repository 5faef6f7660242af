//! Attributes (JVMS 4.7). They are kept as slices of the file, and decoded when asked for.
//!
//! An attribute that holds a list decodes to an empty list where it is absent, unless absence has its own meaning.
//! A class that the VM may have to resolve is given as its index in the pool; other names are looked up.

mod annotations;
mod class;
mod code;
mod member;
mod module;
mod stack_map;

pub use annotations::{Annotation, ElementValue, LocalRange, Retention, TypeAnnotation, TypeTarget};
pub use class::{BootstrapMethod, EnclosingMethod, InnerClass, RecordComponent};
pub use code::{Code, ExceptionHandler, LineNumber, LocalVariable};
pub use member::MethodParameter;
pub use module::{Module, PackageGrant, Provides, Requires};
pub use stack_map::{FrameChange, StackMapFrame, VerificationType};

use crate::reader::Reader;
use crate::{ConstantPool, Result};

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

/// The attributes of a class, member, record component or method body. Their names and lengths have been checked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes<'a> {
    bytes: &'a [u8],
}

impl<'a> Attributes<'a> {
    pub(crate) fn read(reader: &mut Reader<'a>, pool: &ConstantPool<'a>) -> Result<Self> {
        let count = reader.u16()?;
        let start = reader.rest();
        for _ in 0..count {
            read_attribute(reader, pool)?;
        }
        Ok(Self { bytes: &start[..start.len() - reader.rest().len()] })
    }

    pub fn iter(&self, pool: &ConstantPool<'a>) -> impl Iterator<Item = Attribute<'a>> {
        let mut reader = Reader::new(self.bytes);
        std::iter::from_fn(move || (!reader.rest().is_empty()).then(|| read_attribute(&mut reader, pool).ok())?)
    }

    /// The content of the attribute called `name`, undecoded.
    pub fn raw(&self, pool: &ConstantPool<'a>, name: &str) -> Option<&'a [u8]> {
        let mut reader = Reader::new(self.bytes);
        while !reader.rest().is_empty() {
            let attribute = read_attribute(&mut reader, pool).ok()?;
            if attribute.name == name {
                return Some(attribute.bytes);
            }
        }
        None
    }

    /// The generic signature.
    pub fn signature(&self, pool: &ConstantPool<'a>) -> Result<Option<&'a str>> {
        self.decode(pool, "Signature", |reader| pool.utf8(reader.u16()?))
    }

    /// Whether an attribute with no content, `Synthetic` or `Deprecated`, is present.
    pub fn has_marker(&self, pool: &ConstantPool<'a>, name: &str) -> Result<bool> {
        Ok(self.decode(pool, name, |_| Ok(()))?.is_some())
    }

    fn decode<T>(
        &self,
        pool: &ConstantPool<'a>,
        name: &str,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.raw(pool, name)
            .map(|bytes| Attribute { name, bytes }.explain(pool, Reader::read_all(bytes, read)))
            .transpose()
    }

    /// Decodes a counted list. Where an attribute is repeated, as the debugging tables may be, the lists are joined.
    fn decode_list<T>(
        &self,
        pool: &ConstantPool<'a>,
        name: &str,
        mut item: impl FnMut(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        for attribute in self.iter(pool).filter(|attribute| attribute.name == name) {
            items.extend(attribute.explain(pool, Reader::read_all(attribute.bytes, |reader| reader.list(&mut item)))?);
        }
        Ok(items)
    }
}

impl Attribute<'_> {
    /// Makes an error name this attribute and its class.
    fn explain<T>(self, pool: &ConstantPool<'_>, result: Result<T>) -> Result<T> {
        result.map_err(|error| error.within(format_args!("{} attribute", self.name)).in_class(pool.owner))
    }
}

#[inline]
fn read_attribute<'a>(reader: &mut Reader<'a>, pool: &ConstantPool<'a>) -> Result<Attribute<'a>> {
    let name = pool.utf8(reader.u16()?)?;
    let length = reader.u32()?;
    Ok(Attribute { name, bytes: reader.bytes(length as usize)? })
}

//! The constant pool (JVMS 4.4).

use std::fmt::Display;

use crate::error::{Error, Result, bail, ensure};
use crate::mutf8::Text;
use crate::reader::Reader;

/// An entry of the pool. Each `u16` is the index of an entry of the right kind, except `bootstrap`, which indexes the
/// `BootstrapMethods` attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    Utf8(Text<'a>),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class { name: u16 },
    String { text: u16 },
    FieldRef { class: u16, name_and_type: u16 },
    MethodRef { class: u16, name_and_type: u16 },
    InterfaceMethodRef { class: u16, name_and_type: u16 },
    NameAndType { name: u16, descriptor: u16 },
    MethodHandle { kind: ReferenceKind, reference: u16 },
    MethodType { descriptor: u16 },
    Dynamic { bootstrap: u16, name_and_type: u16 },
    InvokeDynamic { bootstrap: u16, name_and_type: u16 },
    Module { name: u16 },
    Package { name: u16 },
}

/// What a method handle does (JVMS 5.4.3.5), numbered as in class files and in `java.lang.invoke`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceKind {
    GetField = 1,
    GetStatic,
    PutField,
    PutStatic,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    NewInvokeSpecial,
    InvokeInterface,
}

impl ReferenceKind {
    pub fn from_number(number: u8) -> Option<Self> {
        use ReferenceKind::*;
        let fields = [GetField, GetStatic, PutField, PutStatic];
        let methods = [InvokeVirtual, InvokeStatic, InvokeSpecial, NewInvokeSpecial, InvokeInterface];
        fields.into_iter().chain(methods).find(|&kind| kind as u8 == number)
    }
}

/// A field, method or interface method reference, with its names looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    pub class_index: u16,
    pub class: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
}

/// A dynamic constant or call site, with its names looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DynamicRef<'a> {
    pub bootstrap: u16,
    pub name: &'a str,
    pub descriptor: &'a str,
}

/// A pool whose entries refer only to entries of the right kind. So an accessor fails only if the index given to it
/// is wrong.
#[derive(Clone, Debug)]
pub struct ConstantPool<'a> {
    /// `None` at index 0, and after a long or a double.
    entries: Vec<Option<Constant<'a>>>,
    /// The name of the class, for errors.
    pub(crate) owner: &'a str,
}

impl<'a> ConstantPool<'a> {
    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let count = usize::from(reader.u16()?);
        let mut entries = Vec::with_capacity(count.min(reader.rest().len()));
        entries.push(None);
        while entries.len() < count {
            let constant =
                read_constant(reader).map_err(|error| error.within(format!("constant #{}", entries.len())))?;
            entries.push(Some(constant));
            if matches!(constant, Constant::Long(_) | Constant::Double(_)) {
                entries.push(None);
            }
        }
        ensure!(entries.len() == count, "the constant pool does not fit its count of {count}");
        let pool = Self { entries, owner: "" };
        for (index, constant) in pool.iter() {
            ensure!(pool.references_are_valid(constant), "Invalid constant pool index in constant #{index}");
        }
        Ok(pool)
    }

    fn references_are_valid(&self, constant: &Constant<'a>) -> bool {
        use {Constant::*, ReferenceKind::*};
        let is_utf8 = |index| matches!(self.get(index), Some(Utf8(_)));
        let is_name_and_type = |index| matches!(self.get(index), Some(NameAndType { .. }));
        match *constant {
            Utf8(_) | Integer(_) | Float(_) | Long(_) | Double(_) => true,
            Class { name } | Module { name } | Package { name } => is_utf8(name),
            String { text } | MethodType { descriptor: text } => is_utf8(text),
            NameAndType { name, descriptor } => is_utf8(name) && is_utf8(descriptor),
            FieldRef { class, name_and_type }
            | MethodRef { class, name_and_type }
            | InterfaceMethodRef { class, name_and_type } => {
                matches!(self.get(class), Some(Class { .. })) && is_name_and_type(name_and_type)
            }
            Dynamic { name_and_type, .. } | InvokeDynamic { name_and_type, .. } => is_name_and_type(name_and_type),
            MethodHandle { kind, reference } => matches!(
                (kind, self.get(reference)),
                (GetField | GetStatic | PutField | PutStatic, Some(FieldRef { .. }))
                    | (InvokeVirtual | InvokeStatic | InvokeSpecial | NewInvokeSpecial, Some(MethodRef { .. }))
                    | (InvokeStatic | InvokeSpecial | InvokeInterface, Some(InterfaceMethodRef { .. }))
            ),
        }
    }

    /// One more than the highest index.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    #[inline]
    pub fn get(&self, index: u16) -> Option<&Constant<'a>> {
        self.entries.get(usize::from(index))?.as_ref()
    }

    /// The entries with their indices.
    pub fn iter(&self) -> impl Iterator<Item = (u16, &Constant<'a>)> {
        self.entries.iter().enumerate().filter_map(|(index, entry)| Some((index as u16, entry.as_ref()?)))
    }

    /// A `Utf8` entry, exactly.
    #[inline]
    pub fn text(&self, index: u16) -> Result<Text<'a>> {
        match self.get(index) {
            Some(&Constant::Utf8(text)) => Ok(text),
            _ => Err(self.expected(index, "text")),
        }
    }

    /// A `Utf8` entry, as a name or a descriptor.
    #[inline]
    pub fn utf8(&self, index: u16) -> Result<&'a str> {
        self.text(index).map(Text::as_str)
    }

    /// The content of a `String` entry. [`Text::utf16`] gives its exact characters.
    #[inline]
    pub fn string(&self, index: u16) -> Result<Text<'a>> {
        match self.get(index) {
            Some(&Constant::String { text }) => self.text(text),
            _ => Err(self.expected(index, "a string")),
        }
    }

    /// The name in a `Class` entry: `java/lang/String`, or for an array its descriptor.
    #[inline]
    pub fn class_name(&self, index: u16) -> Result<&'a str> {
        match self.get(index) {
            Some(&Constant::Class { name }) => self.utf8(name),
            _ => Err(self.expected(index, "a class")),
        }
    }

    pub fn module_name(&self, index: u16) -> Result<&'a str> {
        match self.get(index) {
            Some(&Constant::Module { name }) => self.utf8(name),
            _ => Err(self.expected(index, "a module")),
        }
    }

    pub fn package_name(&self, index: u16) -> Result<&'a str> {
        match self.get(index) {
            Some(&Constant::Package { name }) => self.utf8(name),
            _ => Err(self.expected(index, "a package")),
        }
    }

    /// The name and the descriptor.
    #[inline]
    pub fn name_and_type(&self, index: u16) -> Result<(&'a str, &'a str)> {
        match self.get(index) {
            Some(&Constant::NameAndType { name, descriptor }) => Ok((self.utf8(name)?, self.utf8(descriptor)?)),
            _ => Err(self.expected(index, "a name and type")),
        }
    }

    #[inline]
    pub fn member_ref(&self, index: u16) -> Result<MemberRef<'a>> {
        match self.get(index) {
            Some(
                &(Constant::FieldRef { class, name_and_type }
                | Constant::MethodRef { class, name_and_type }
                | Constant::InterfaceMethodRef { class, name_and_type }),
            ) => {
                let (name, descriptor) = self.name_and_type(name_and_type)?;
                Ok(MemberRef { class_index: class, class: self.class_name(class)?, name, descriptor })
            }
            _ => Err(self.expected(index, "a field or method reference")),
        }
    }

    /// A `Dynamic` or `InvokeDynamic` entry.
    pub fn dynamic_ref(&self, index: u16) -> Result<DynamicRef<'a>> {
        match self.get(index) {
            Some(
                &(Constant::Dynamic { bootstrap, name_and_type }
                | Constant::InvokeDynamic { bootstrap, name_and_type }),
            ) => {
                let (name, descriptor) = self.name_and_type(name_and_type)?;
                Ok(DynamicRef { bootstrap, name, descriptor })
            }
            _ => Err(self.expected(index, "a dynamic constant or call site")),
        }
    }

    /// Reads the index of a `Class` entry.
    pub(crate) fn read_class(&self, reader: &mut Reader<'a>) -> Result<u16> {
        let index = reader.u16()?;
        self.class_name(index).map(|_| index)
    }

    /// Reads the index of a `Class` entry, or zero for none.
    pub(crate) fn read_optional_class(&self, reader: &mut Reader<'a>) -> Result<Option<u16>> {
        self.read_optional(reader, |pool, index| pool.class_name(index).map(|_| index))
    }

    /// Reads an index, and looks it up unless it is zero.
    pub(crate) fn read_optional<T>(
        &self,
        reader: &mut Reader<'a>,
        look_up: impl FnOnce(&Self, u16) -> Result<T>,
    ) -> Result<Option<T>> {
        match reader.u16()? {
            0 => Ok(None),
            index => look_up(self, index).map(Some),
        }
    }

    #[cold]
    pub(crate) fn expected(&self, index: u16, kind: impl Display) -> Error {
        Error::format(format_args!("Invalid constant pool index {index}: it is not {kind}")).in_class(self.owner)
    }
}

#[inline]
fn read_constant<'a>(reader: &mut Reader<'a>) -> Result<Constant<'a>> {
    Ok(match reader.u8()? {
        1 => {
            let length = reader.u16()?;
            let Some(text) = Text::new(reader.bytes(length.into())?) else { bail!("malformed modified UTF-8") };
            Constant::Utf8(text)
        }
        3 => Constant::Integer(reader.u32()? as i32),
        4 => Constant::Float(f32::from_bits(reader.u32()?)),
        5 => Constant::Long(reader.u64()? as i64),
        6 => Constant::Double(f64::from_bits(reader.u64()?)),
        7 => Constant::Class { name: reader.u16()? },
        8 => Constant::String { text: reader.u16()? },
        9 => Constant::FieldRef { class: reader.u16()?, name_and_type: reader.u16()? },
        10 => Constant::MethodRef { class: reader.u16()?, name_and_type: reader.u16()? },
        11 => Constant::InterfaceMethodRef { class: reader.u16()?, name_and_type: reader.u16()? },
        12 => Constant::NameAndType { name: reader.u16()?, descriptor: reader.u16()? },
        15 => {
            let number = reader.u8()?;
            let Some(kind) = ReferenceKind::from_number(number) else { bail!("unknown method handle kind {number}") };
            Constant::MethodHandle { kind, reference: reader.u16()? }
        }
        16 => Constant::MethodType { descriptor: reader.u16()? },
        17 => Constant::Dynamic { bootstrap: reader.u16()?, name_and_type: reader.u16()? },
        18 => Constant::InvokeDynamic { bootstrap: reader.u16()?, name_and_type: reader.u16()? },
        19 => Constant::Module { name: reader.u16()? },
        20 => Constant::Package { name: reader.u16()? },
        tag => bail!("unknown tag {tag}"),
    })
}

//! Verification types (JVMS 4.10.1.2), and the types that a class's constants stand for.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Ancestor, Hierarchy};
use crate::bytecode::Kind;
use crate::{BasicType, ClassFile, Error, ErrorKind, FieldType, MethodDescriptor, Result};

/// A class or interface, by the number of its name in [`Types`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Name(u32);

impl Name {
    pub const OBJECT: Self = Self(0);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    /// Unusable. It also fills the second slot of a long or a double.
    Top,
    Int,
    Float,
    Long,
    Double,
    Null,
    UninitializedThis,
    /// Made by the `new` at this offset.
    Uninitialized(u16),
    /// Made by a `jsr` to this offset.
    ReturnAddress(u16),
    /// An instance of the class or, with dimensions, an array of them.
    Object(Name, u8),
    /// The element type, and one or more dimensions.
    PrimitiveArray(BasicType, u8),
}

impl Type {
    pub const OBJECT: Self = Self::Object(Name::OBJECT, 0);

    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Int => Self::Int,
            Kind::Long => Self::Long,
            Kind::Float => Self::Float,
            Kind::Double => Self::Double,
            Kind::Ref => Self::OBJECT,
        }
    }

    /// How a value of this type is held on the stack.
    pub fn widened(basic_type: BasicType) -> Self {
        Kind::of(basic_type).map_or(Self::Top, Self::of)
    }

    pub fn is_wide(self) -> bool {
        matches!(self, Self::Long | Self::Double)
    }

    pub fn slots(self) -> usize {
        1 + usize::from(self.is_wide())
    }

    pub fn is_initialized_reference(self) -> bool {
        matches!(self, Self::Null | Self::Object(..) | Self::PrimitiveArray(..))
    }

    pub fn is_reference(self) -> bool {
        self.is_initialized_reference() || matches!(self, Self::UninitializedThis | Self::Uninitialized(_))
    }

    pub fn dimensions(self) -> u8 {
        match self {
            Self::Object(_, dimensions) | Self::PrimitiveArray(_, dimensions) => dimensions,
            _ => 0,
        }
    }

    /// For an array of references, the type of its elements.
    pub fn reference_component(self) -> Option<Self> {
        match self {
            Self::Object(name, dimensions @ 1..) => Some(Self::Object(name, dimensions - 1)),
            Self::PrimitiveArray(element, dimensions @ 2..) => Some(Self::PrimitiveArray(element, dimensions - 1)),
            _ => None,
        }
    }

    /// An array of this reference type, unless it would have too many dimensions.
    pub fn array(self) -> Option<Self> {
        match self {
            Self::Object(name, dimensions) => Some(Self::Object(name, dimensions.checked_add(1)?)),
            Self::PrimitiveArray(element, dimensions) => {
                Some(Self::PrimitiveArray(element, dimensions.checked_add(1)?))
            }
            _ => None,
        }
    }
}

pub(super) struct Signature {
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
}

/// A class, then its superclasses.
pub(super) type Lineage<'a> = Rc<[Ancestor<'a>]>;

/// What the methods of one class share: each name is numbered, each constant parsed and each class loaded only once.
pub(super) struct Types<'a, 'h> {
    pub class: &'a ClassFile<'a>,
    pub this: Name,
    hierarchy: &'h mut dyn Hierarchy<'a>,
    numbers: FxHashMap<&'a str, Name>,
    /// By number.
    names: Vec<(&'a str, Option<Lineage<'a>>)>,
    /// By index in the pool: the type of a class or of a field.
    constants: Vec<Option<Type>>,
    /// By index in the pool.
    signatures: Vec<Option<Rc<Signature>>>,
}

impl<'a, 'h> Types<'a, 'h> {
    pub fn new(class: &'a ClassFile<'a>, hierarchy: &'h mut dyn Hierarchy<'a>) -> Self {
        let mut types = Self {
            class,
            this: Name::OBJECT,
            hierarchy,
            numbers: FxHashMap::default(),
            names: Vec::new(),
            constants: vec![None; class.pool.len()],
            signatures: vec![None; class.pool.len()],
        };
        types.number("java/lang/Object");
        types.this = types.number(class.name());
        types
    }

    pub fn number(&mut self, name: &'a str) -> Name {
        *self.numbers.entry(name).or_insert_with(|| {
            self.names.push((name, None));
            Name(self.names.len() as u32 - 1)
        })
    }

    pub fn spelling(&self, name: Name) -> &'a str {
        self.names[name.0 as usize].0
    }

    pub fn this_type(&self) -> Type {
        Type::Object(self.this, 0)
    }

    pub fn instance(&mut self, name: &'a str) -> Type {
        Type::Object(self.number(name), 0)
    }

    pub fn of_descriptor(&mut self, descriptor: FieldType<'a>) -> Type {
        let mut element = descriptor;
        let mut dimensions = 0;
        while let Some(component) = element.component() {
            (element, dimensions) = (component, dimensions + 1);
        }
        match element.class_name() {
            Some(name) => Type::Object(self.number(name), dimensions),
            None if dimensions > 0 => Type::PrimitiveArray(element.basic_type(), dimensions),
            None => Type::widened(element.basic_type()),
        }
    }

    /// The type that a `Class` constant names.
    pub fn of_class(&mut self, index: u16) -> Result<Type> {
        let name = self.class.pool.class_name(index)?;
        if name.starts_with('[') {
            return self.of_value(index, name);
        }
        let found = self.constants[usize::from(index)].unwrap_or_else(|| self.instance(name));
        Ok(*self.constants[usize::from(index)].insert(found))
    }

    /// The type of the constant at `index`, which has this field descriptor.
    pub fn of_value(&mut self, index: u16, descriptor: &'a str) -> Result<Type> {
        if let Some(known) = self.constants[usize::from(index)] {
            return Ok(known);
        }
        let found = self.of_descriptor(FieldType::parse(descriptor)?);
        Ok(*self.constants[usize::from(index)].insert(found))
    }

    /// The signature of the constant at `index`, which has this method descriptor.
    pub fn of_call(&mut self, index: u16, descriptor: &'a str) -> Result<Rc<Signature>> {
        if let Some(known) = &self.signatures[usize::from(index)] {
            return Ok(known.clone());
        }
        let found = Rc::new(self.signature(descriptor)?);
        Ok(self.signatures[usize::from(index)].insert(found).clone())
    }

    pub fn signature(&mut self, descriptor: &'a str) -> Result<Signature> {
        let descriptor = MethodDescriptor::parse(descriptor)?;
        let result = Some(descriptor.return_type()).filter(|result| result.basic_type() != BasicType::Void);
        Ok(Signature {
            parameters: descriptor.parameters().map(|parameter| self.of_descriptor(parameter)).collect(),
            result: result.map(|result| self.of_descriptor(result)),
        })
    }

    /// Loads a class.
    pub fn lineage(&mut self, name: Name) -> Result<Lineage<'a>> {
        let (spelling, known) = &self.names[name.0 as usize];
        if let Some(known) = known {
            return Ok(known.clone());
        }
        let mut load = |name| {
            let lineage = self.hierarchy.lineage(name).filter(|lineage| !lineage.is_empty());
            lineage.ok_or_else(|| Error::new(ErrorKind::MissingClass, format_args!("{name} cannot be loaded")))
        };
        let lineage = if name == self.this {
            let superclasses = self.class.super_name().map(load).transpose()?.unwrap_or_default();
            [Ancestor { file: self.class, shares_loader: true }].into_iter().chain(superclasses).collect()
        } else {
            load(spelling)?.into()
        };
        Ok(self.names[name.0 as usize].1.insert(lineage).clone())
    }

    /// As an error message names a type.
    #[cold]
    pub fn show(&self, shown: Type) -> String {
        let element = match shown {
            Type::Top => "no usable value",
            Type::Int => "int",
            Type::Float => "float",
            Type::Long => "long",
            Type::Double => "double",
            Type::Null => "null",
            Type::UninitializedThis => "uninitialised this",
            Type::Uninitialized(offset) => &format!("the uninitialised object made at {offset}"),
            Type::ReturnAddress(_) => "a return address",
            Type::Object(name, _) => self.spelling(name),
            Type::PrimitiveArray(element, _) => element.java_name(),
        };
        element.replace('/', ".") + &"[]".repeat(shown.dimensions().into())
    }
}

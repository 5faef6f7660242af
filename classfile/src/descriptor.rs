//! Names and descriptors (JVMS 4.2, 4.3). Parsing allocates nothing.

use std::fmt;

use crate::error::{Error, Result};

const MAX_DIMENSIONS: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BasicType {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Reference,
    Void,
}

impl BasicType {
    /// The type whose descriptor starts with `letter`.
    #[inline]
    pub const fn from_letter(letter: u8) -> Option<Self> {
        Some(match letter {
            b'Z' => Self::Boolean,
            b'B' => Self::Byte,
            b'C' => Self::Char,
            b'S' => Self::Short,
            b'I' => Self::Int,
            b'J' => Self::Long,
            b'F' => Self::Float,
            b'D' => Self::Double,
            b'L' | b'[' => Self::Reference,
            b'V' => Self::Void,
            _ => return None,
        })
    }

    /// The type of a field or return descriptor, judged by its first letter alone.
    #[inline]
    pub fn of(descriptor: &str) -> Option<Self> {
        Self::from_letter(*descriptor.as_bytes().first()?)
    }

    /// What a method returns, judged by the end of its descriptor alone.
    #[inline]
    pub fn returned_by(descriptor: &str) -> Option<Self> {
        match *descriptor.as_bytes() {
            [.., b';'] | [.., b'[', _] => Some(Self::Reference),
            [.., b')', letter] => Self::from_letter(letter),
            _ => None,
        }
    }

    /// The parameters in a method's descriptor. This is quicker than [`MethodDescriptor`], as it checks no names.
    #[inline]
    pub fn parameters_of(descriptor: &str) -> impl Iterator<Item = Self> {
        let mut rest = descriptor.bytes().skip(1);
        std::iter::from_fn(move || {
            let first = rest.next()?;
            let ty = Self::from_letter(first)?;
            let element = if first == b'[' { rest.find(|byte| *byte != b'[')? } else { first };
            if element == b'L' {
                rest.find(|byte| *byte == b';')?;
            }
            Some(ty)
        })
    }

    pub const fn letter(self) -> char {
        match self {
            Self::Boolean => 'Z',
            Self::Byte => 'B',
            Self::Char => 'C',
            Self::Short => 'S',
            Self::Int => 'I',
            Self::Long => 'J',
            Self::Float => 'F',
            Self::Double => 'D',
            Self::Reference => 'L',
            Self::Void => 'V',
        }
    }

    /// The keyword in Java source, or `reference`.
    pub const fn java_name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Byte => "byte",
            Self::Char => "char",
            Self::Short => "short",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Reference => "reference",
            Self::Void => "void",
        }
    }

    /// Bytes taken in a field or an array, where a reference has 32 bits.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Void => 0,
            Self::Boolean | Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Int | Self::Float | Self::Reference => 4,
            Self::Long | Self::Double => 8,
        }
    }

    /// Slots taken among the locals or on the operand stack.
    pub const fn slots(self) -> usize {
        match self {
            Self::Void => 0,
            Self::Long | Self::Double => 2,
            _ => 1,
        }
    }
}

/// A well-formed field descriptor, or `V` as a return type. It prints as in Java source: `java.lang.String[]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldType<'a> {
    descriptor: &'a str,
    basic_type: BasicType,
}

impl<'a> FieldType<'a> {
    const VOID: Self = Self { descriptor: "V", basic_type: BasicType::Void };

    pub fn parse(descriptor: &'a str) -> Result<Self> {
        Self::whole(descriptor).ok_or_else(|| Error::format(format_args!("malformed field descriptor {descriptor:?}")))
    }

    fn whole(descriptor: &'a str) -> Option<Self> {
        Self::first(descriptor).filter(|first| first.descriptor.len() == descriptor.len())
    }

    /// The type that `text` starts with.
    fn first(text: &'a str) -> Option<Self> {
        let dimensions = text.bytes().take_while(|&byte| byte == b'[').count();
        let element = &text[dimensions..];
        let element_length = match BasicType::of(element)? {
            BasicType::Void => return None,
            BasicType::Reference => element.find(';').filter(|&end| is_class_name(&element[1..end]))? + 1,
            _ => 1,
        };
        let descriptor = &text[..dimensions + element_length];
        (dimensions <= MAX_DIMENSIONS).then_some(Self { descriptor, basic_type: BasicType::of(text)? })
    }

    /// The descriptor.
    pub fn as_str(self) -> &'a str {
        self.descriptor
    }

    pub fn basic_type(self) -> BasicType {
        self.basic_type
    }

    /// For a reference type, the name as a `Class` constant spells it: `java/lang/String` or `[I`.
    pub fn class_name(self) -> Option<&'a str> {
        match self.descriptor.strip_prefix('L') {
            Some(name) => name.strip_suffix(';'),
            None => (self.basic_type == BasicType::Reference).then_some(self.descriptor),
        }
    }

    /// For an array type, the type with one dimension fewer.
    pub fn component(self) -> Option<Self> {
        let descriptor = self.descriptor.strip_prefix('[')?;
        Some(Self { descriptor, basic_type: BasicType::of(descriptor)? })
    }
}

impl fmt::Display for FieldType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.component(), self.class_name()) {
            (Some(component), _) => write!(f, "{component}[]"),
            (None, Some(name)) => f.write_str(&name.replace('/', ".")),
            (None, None) => f.write_str(self.basic_type.java_name()),
        }
    }
}

/// A well-formed method descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodDescriptor<'a> {
    parameters: &'a str,
    return_type: FieldType<'a>,
}

impl<'a> MethodDescriptor<'a> {
    pub fn parse(descriptor: &'a str) -> Result<Self> {
        Self::split(descriptor).ok_or_else(|| Error::format(format_args!("malformed method descriptor {descriptor:?}")))
    }

    fn split(descriptor: &'a str) -> Option<Self> {
        // A class name may contain `)`, so the parameters are walked to find their end.
        let inside = descriptor.strip_prefix('(')?;
        let (parameters, rest) = inside.split_at(leading_types(inside).map(|found| found.descriptor.len()).sum());
        let return_type = match rest.strip_prefix(')')? {
            "V" => FieldType::VOID,
            other => FieldType::whole(other)?,
        };
        Some(Self { parameters, return_type })
    }

    pub fn parameters(self) -> impl Iterator<Item = FieldType<'a>> + Clone {
        leading_types(self.parameters)
    }

    /// The locals that the parameters take, without a receiver.
    pub fn parameter_slots(self) -> usize {
        self.parameters().map(|parameter| parameter.basic_type.slots()).sum()
    }

    pub fn return_type(self) -> FieldType<'a> {
        self.return_type
    }
}

fn leading_types(mut text: &str) -> impl Iterator<Item = FieldType<'_>> + Clone {
    std::iter::from_fn(move || {
        let first = FieldType::first(text)?;
        text = &text[first.descriptor.len()..];
        Some(first)
    })
}

/// Whether `name` can name a field, a local, or one part of a class name.
pub fn is_unqualified_name(name: &str) -> bool {
    !name.is_empty() && !name.bytes().any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/'))
}

pub fn is_method_name(name: &str) -> bool {
    matches!(name, "<init>" | "<clinit>") || (is_unqualified_name(name) && !name.contains(['<', '>']))
}

/// Whether `name` is the internal name of a class or interface, not of an array.
pub fn is_class_name(name: &str) -> bool {
    let mut previous = b'/';
    for byte in name.bytes() {
        if matches!((previous, byte), (_, b'.' | b';' | b'[') | (b'/', b'/')) {
            return false;
        }
        previous = byte;
    }
    previous != b'/'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_descriptor_splits_into_types() {
        let method = MethodDescriptor::parse("(I[[JLa/é);D)[Ljava/lang/String;").unwrap();
        let parameters: Vec<_> = method.parameters().map(|parameter| parameter.to_string()).collect();
        assert_eq!(parameters, ["int", "long[][]", "a.é)", "double"]);
        assert_eq!(method.parameter_slots(), 5);
        assert_eq!(method.return_type().class_name(), Some("[Ljava/lang/String;"));
        assert_eq!(method.return_type().component().unwrap().class_name(), Some("java/lang/String"));
        assert_eq!(MethodDescriptor::parse("()V").unwrap().return_type().basic_type(), BasicType::Void);
    }

    #[test]
    fn basic_types_agree_with_the_full_parse() {
        for descriptor in ["()V", "(I[[JLa/é);D)[I", "([La;Z)La/b;", "(La);)J", "()[[La;"] {
            let parsed = MethodDescriptor::parse(descriptor).unwrap();
            assert!(BasicType::parameters_of(descriptor).eq(parsed.parameters().map(FieldType::basic_type)));
            assert_eq!(BasicType::returned_by(descriptor), Some(parsed.return_type().basic_type()));
        }
    }

    #[test]
    fn malformed_descriptors_are_rejected() {
        let too_deep = "[".repeat(256) + "I";
        for field in ["", "V", "[V", "[", "II", "L;", "La", "La.b;", "La//b;", "La/;", "é", &too_deep] {
            assert!(FieldType::parse(field).is_err(), "{field}");
        }
        assert!(FieldType::parse(&too_deep[1..]).is_ok());
        for method in ["", "I", "(", "()", "(V)V", "(I", "()VV", "()[V", "(La)V"] {
            assert!(MethodDescriptor::parse(method).is_err(), "{method}");
        }
    }
}

//! The values that Rust passes to and from Java.

use super::{Handle, Mutator};
use crate::layout::Obj;
use crate::layout::code::Kind;

/// An argument or a result.
#[derive(Clone, Copy)]
pub(crate) enum Value<'s> {
    Void,
    /// Also a boolean, byte, char or short.
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Ref(Option<Handle<'s>>),
}

impl<'s> Value<'s> {
    pub(crate) const NULL: Value<'s> = Value::Ref(None);

    /// # Safety
    /// `bits` is a register's value of that kind, read since the last safepoint.
    #[inline]
    pub(crate) unsafe fn from_bits(mutator: &Mutator<'s>, kind: Option<Kind>, bits: u64) -> Value<'s> {
        match kind {
            None => Value::Void,
            Some(Kind::Int) => Value::Int(bits as i32),
            Some(Kind::Long) => Value::Long(bits as i64),
            Some(Kind::Float) => Value::Float(f32::from_bits(bits as u32)),
            Some(Kind::Double) => Value::Double(f64::from_bits(bits)),
            // SAFETY: by the contract.
            Some(Kind::Ref) => Value::Ref(unsafe { Obj::from_bits(bits) }.map(|object| mutator.handle(object))),
        }
    }

    /// The value as a register holds it, good until the next safepoint.
    #[inline]
    pub(crate) fn bits(self, mutator: &Mutator) -> u64 {
        match self {
            Value::Void => 0,
            Value::Int(value) => u64::from(value as u32),
            Value::Long(value) => value as u64,
            Value::Float(value) => value.to_bits().into(),
            Value::Double(value) => value.to_bits(),
            Value::Ref(handle) => handle.and_then(|handle| handle.try_get(mutator)).map_or(0, Obj::bits),
        }
    }

    pub(crate) fn kind(self) -> Option<Kind> {
        match self {
            Value::Void => None,
            Value::Int(_) => Some(Kind::Int),
            Value::Long(_) => Some(Kind::Long),
            Value::Float(_) => Some(Kind::Float),
            Value::Double(_) => Some(Kind::Double),
            Value::Ref(_) => Some(Kind::Ref),
        }
    }

    #[inline]
    pub(crate) fn int(self) -> i32 {
        let Value::Int(value) = self else { unreachable!("a {:?} is no int", self.kind()) };
        value
    }

    #[inline]
    pub(crate) fn reference(self) -> Option<Handle<'s>> {
        let Value::Ref(handle) = self else { unreachable!("a {:?} is no reference", self.kind()) };
        handle
    }
}

macro_rules! into_value {
    ($($ty:ty => $variant:ident),*) => {
        $(impl<'s> From<$ty> for Value<'s> {
            #[inline]
            fn from(value: $ty) -> Value<'s> {
                Value::$variant(value.into())
            }
        })*
    };
}
into_value!(bool => Int, i8 => Int, u16 => Int, i16 => Int, i32 => Int, i64 => Long, f32 => Float, f64 => Double);
into_value!(Handle<'s> => Ref, Option<Handle<'s>> => Ref);

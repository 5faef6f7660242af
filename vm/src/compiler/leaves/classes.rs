//! Questions about a class that have no field in its record to load.

use super::LeafCall;
use crate::class::Class;
use crate::heap::Obj;
use crate::natives::reflection::class;

pub(super) extern "C" fn superclass(mirror: Obj<'_>) -> u32 {
    class::superclass(mirror.mirrored_class()).map_or(0, Class::mirror_address)
}

pub(super) extern "C" fn modifiers(mirror: Obj<'_>) -> i32 {
    class::modifiers(mirror.mirrored_class())
}

pub(super) extern "C" fn array_length(object: Option<Obj<'_>>) -> i32 {
    object.filter(|object| object.class().is_array()).map_or(LeafCall::DECLINED, |array| array.length() as i32)
}

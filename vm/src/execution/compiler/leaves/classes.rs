//! Questions about a class that have no field in its record to load.

use super::LeafCall;
use crate::layout::Obj;
use crate::runtime::class::{Class, reflected_modifiers};

pub(super) extern "C" fn superclass(mirror: Obj<'_>) -> u32 {
    mirror.mirrored_class().reflected_superclass().map_or(0, Class::mirror_address)
}

pub(super) extern "C" fn modifiers(mirror: Obj<'_>) -> i32 {
    reflected_modifiers(mirror)
}

pub(super) extern "C" fn array_length(object: Option<Obj<'_>>) -> i32 {
    object.filter(|object| object.class().is_array()).map_or(LeafCall::DECLINED, |array| array.length() as i32)
}

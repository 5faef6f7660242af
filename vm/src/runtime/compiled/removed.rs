//! The objects that a compiler has done without.

use crease_classfile::BasicType;

use crate::layout::object::DATA_OFFSET;
use crate::runtime::class::{Class, Method};

/// How an object is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blueprint {
    Instance(&'static Class),
    Array(&'static Class, u32),
    /// By this `valueOf`, which may give an object from its cache.
    Box(&'static Method),
    Vector(VectorBlueprint),
}

/// A vector, mask or shuffle of the Vector API. Its one field holds an array, with the low bits of each lane. Each
/// slot's value is the address of some lanes, in the frame that deoptimises.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct VectorBlueprint {
    pub class: &'static Class,
    pub array: &'static Class,
    /// The number of slots, and of lanes for each.
    pub parts: u32,
    pub part_lanes: u32,
    pub lane_size: u32,
}

impl Blueprint {
    pub fn class(self) -> &'static Class {
        match self {
            Blueprint::Instance(class) | Blueprint::Array(class, _) => class,
            Blueprint::Box(method) => method.class(),
            Blueprint::Vector(vector) => vector.class,
        }
    }

    /// The offset and type of each field or element.
    pub fn slots(self) -> Vec<(u32, BasicType)> {
        if let Blueprint::Array(class, length) = self {
            let ty = class.component().expect("it is an array class").basic_type();
            return (0..length).map(|index| (DATA_OFFSET + index * ty.size() as u32, ty)).collect();
        }
        let fields = self.class().ancestry().flat_map(Class::fields).filter(|field| !field.is_static());
        fields.map(|field| (field.offset(), field.ty())).collect()
    }
}

/// Positions count the values in a deopt point's buffer.
pub struct RemovedObject {
    pub blueprint: Blueprint,
    /// Of its first slot's value. The others follow.
    pub start: usize,
    /// Of how many times the thread has locked it.
    pub lock_count: Option<usize>,
    /// Those that refer to it, whatever they hold.
    pub mentions: Vec<usize>,
}

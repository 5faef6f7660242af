//! Array classes and primitive types, which have no class file.

use crease_classfile::{AccessFlags, BasicType};

use super::{Class, Loader, Unit, hierarchy, mirror};
use crate::layout::{Meta, ObjectLayout, Shape};
use crate::runtime::thread::Thread;
use crate::runtime::{jdk, vm};

pub(super) const PRIMITIVE_TYPES: [BasicType; 9] = {
    use BasicType::*;
    [Boolean, Byte, Char, Short, Int, Long, Float, Double, Void]
};
const FINAL_AND_ABSTRACT: AccessFlags = AccessFlags::FINAL.union(AccessFlags::ABSTRACT);

/// The record of a primitive type or `void`.
pub(crate) fn primitive(ty: BasicType) -> &'static Class {
    let position = PRIMITIVE_TYPES.iter().position(|primitive| *primitive == ty).expect("a primitive type");
    vm().classes.primitives.get().expect("made at boot")[position]
}

impl Class {
    /// Makes the primitive types and their arrays.
    pub(crate) fn create_primitives(thread: &Thread) {
        let create = |ty: BasicType| {
            let flags = AccessFlags::PUBLIC | FINAL_AND_ABSTRACT;
            let blank = Class::blank(ty.java_name(), flags, Loader::boot(), Unit::lasting());
            let class = Class { is_primitive: true, basic_type: ty, ..blank }.install(&[], None, &[]);
            publish(thread, class);
            if ty != BasicType::Void {
                class.array_class(thread);
            }
            class
        };
        vm().classes.primitives.get_or_init(|| PRIMITIVE_TYPES.map(create));
    }

    /// The class of arrays of a primitive type.
    #[inline]
    pub fn primitive_array(element: BasicType) -> &'static Class {
        primitive(element).peek_array_class().expect("made at boot")
    }

    /// The class of arrays of this type, if it exists yet.
    pub fn peek_array_class(&self) -> Option<&'static Class> {
        self.array_class.get().copied()
    }

    pub(crate) fn array_class(&'static self, thread: &Thread) -> &'static Class {
        self.array_class.get_or_init(|| publish(thread, self.create_array_class(thread)))
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.component().map_or(0, |component| component.dimensions() + 1)
    }

    fn create_array_class(&'static self, thread: &Thread) -> &'static Class {
        let (object, interfaces) = jdk::array_supertypes();
        let (name, shape) = match self.basic_type {
            BasicType::Reference if self.is_array() => (format!("[{}", self.name), Shape::ObjectArray),
            BasicType::Reference => (format!("[L{};", self.name), Shape::ObjectArray),
            ty => (format!("[{}", ty.letter()), Shape::PrimitiveArray { shift: ty.size().ilog2() as u8 }),
        };
        // Arrays are covariant: each supertype of the component gives a supertype of the array.
        let parent = self.display_parent().map_or(object, |parent| parent.array_class(thread));
        let covariant = self.hashed_supertypes.iter().map(|supertype| supertype.array_class(thread));
        let others: Vec<_> = covariant.chain(interfaces).collect();
        let flags = self.flags & AccessFlags::PUBLIC | FINAL_AND_ABSTRACT;
        let class = Class {
            layout: ObjectLayout { shape, ..ObjectLayout::WITHOUT_FIELDS },
            component: Meta::to(self),
            superclass: Some(object),
            interfaces: interfaces.into(),
            ..Class::blank(self.arena().own_text(name), flags, self.loader, self.unit)
        };
        class.install(&object.vtable().collect::<Vec<_>>(), Some(parent), &others)
    }

    /// The direct supertype that is not an interface, nor an array of them.
    fn display_parent(&self) -> Option<&'static Class> {
        let covariant = self.component().and_then(Class::display_parent).and_then(Class::peek_array_class);
        covariant.or(self.superclass)
    }
}

fn publish(thread: &Thread, class: &'static Class) -> &'static Class {
    mirror::complete(thread, class);
    class.initialisation.skip();
    hierarchy::list(class);
    class
}

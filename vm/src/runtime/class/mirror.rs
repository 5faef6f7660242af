//! Mirrors: the `java.lang.Class` of each class. They hold the statics, and never move, so that compiled code can
//! embed their addresses.

use std::ptr;

use crease_classfile::AccessFlags;
use crease_classfile::attributes::InnerClass;

use super::{Class, all_classes, module};
use crate::heap::Handle;
use crate::layout::object::{CLASS_OFFSET, MIRRORED_CLASS_OFFSET};
use crate::layout::{Meta, Obj, RawRef, Shape, Slot};
use crate::runtime::jdk::known::{CLASS_COMPONENT_TYPE, CLASS_LOADER, CLASS_UNIT};
use crate::runtime::jdk::known_natives::CLASS_MODIFIERS;
use crate::runtime::thread::Thread;
use crate::runtime::{jdk, vm};

/// A mirror that lives as long as the class's unit, with no other fields set.
pub(super) fn allocate(class: &Class) -> RawRef {
    let mirror_class = &vm().classes.mirror_class;
    // SAFETY: the mirror's size comes from the record that is stored at once. The first few lack a class for a
    // moment, but nothing collects before `java.lang.Class` is loaded.
    unsafe {
        if class.layout.shape == Shape::Mirror {
            mirror_class.store(Meta::to(class));
            for early in all_classes() {
                Obj::new_unchecked(early.mirror).store(CLASS_OFFSET, class.address());
            }
        }
        let mirror = Obj::at(vm().heap.permanent.take(class.layout.mirror_size as usize));
        mirror.store(CLASS_OFFSET, mirror_class.load().bits());
        mirror.store(MIRRORED_CLASS_OFFSET, class.address());
        if class.unit.is_mortal() {
            CLASS_UNIT.set(mirror, class.unit.token());
            class.unit.keep(mirror);
        } else {
            vm().heap.permanent.keep_for_good(mirror);
        }
        mirror.raw()
    }
}

/// Sets the fields that every mirror has.
pub(super) fn complete(thread: &Thread, class: &Class) {
    if let Some(loader) = class.loader.object() {
        CLASS_LOADER.set(class.mirror().get(thread), Some(loader.get(thread)));
    }
    if let Some(component) = class.component() {
        CLASS_COMPONENT_TYPE.set(class.mirror().get(thread), Some(component.mirror().get(thread)));
    }
    jdk::describe_in_mirror(thread, class);
    module::assign(thread, class);
}

/// `Class.getModifiers`, which is kept in the mirror.
pub(crate) fn reflected_modifiers(mirror: Obj<'_>) -> i32 {
    const KNOWN: i32 = 1 << u16::BITS;
    if CLASS_MODIFIERS.get(mirror) == 0 {
        CLASS_MODIFIERS.set(mirror, i32::from(mirror.mirrored_class().modifiers().bits()) | KNOWN);
    }
    CLASS_MODIFIERS.get(mirror) & !KNOWN
}

impl Class {
    /// What `InnerClasses` says of the class itself; `None` for a top-level class.
    pub(crate) fn own_entry(&self) -> Option<InnerClass<'static>> {
        let file = self.file?;
        file.inner_classes().ok()?.into_iter().find(|entry| file.pool.class_name(entry.inner_class) == Ok(file.name()))
    }

    /// A nested class has its flags from the source in `InnerClasses`, and an array is as visible as its elements.
    pub(crate) fn modifiers(&self) -> AccessFlags {
        let visibility = AccessFlags::PUBLIC | AccessFlags::PROTECTED | AccessFlags::PRIVATE;
        match self.component() {
            Some(component) => component.modifiers() & visibility | AccessFlags::ABSTRACT | AccessFlags::FINAL,
            None => self.own_entry().map_or(self.flags, |entry| entry.flags) - AccessFlags::SUPER,
        }
    }
    /// The address of the class's `java.lang.Class`, which never moves.
    pub fn mirror_address(&self) -> u32 {
        self.mirror.bits()
    }

    /// The handle does not keep the class loaded.
    #[inline]
    pub fn mirror(&self) -> Handle<'static> {
        // SAFETY: the field lives as long as the class, and a permanent object needs no updating.
        unsafe { Handle::from_slot(Slot::new(ptr::from_ref(&self.mirror).cast_mut())) }
    }

    /// What `Class.getSuperclass` gives.
    pub(crate) fn reflected_superclass(&self) -> Option<&'static Class> {
        self.superclass.filter(|_| !self.is_interface)
    }
}

//! Mirrors: the `java.lang.Class` of each class. They hold the statics, and are permanent, so that compiled code
//! can embed their addresses.

use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crease_classfile::AccessFlags;
use crease_classfile::attributes::InnerClass;

use super::{Class, Shape, all_classes, module};
use crate::heap::object::{CLASS_OFFSET, MIRRORED_CLASS_OFFSET};
use crate::heap::{Handle, Obj, permanent};
use crate::jdk;
use crate::jdk::known::{CLASS_COMPONENT_TYPE, CLASS_LOADER};
use crate::thread::Thread;

/// The record of `java.lang.Class`; 0 while its own supertypes are being loaded.
static MIRROR_CLASS: AtomicU32 = AtomicU32::new(0);

/// The address of a new mirror.
pub(super) fn allocate(class: &Class) -> u32 {
    // SAFETY: the mirror's size comes from the record that is stored at once. The first few lack a class for a
    // moment, but nothing collects before `java.lang.Class` is loaded.
    unsafe {
        if class.shape == Shape::Mirror {
            MIRROR_CLASS.store(class.address(), Relaxed);
            all_classes().iter().for_each(|early| early.mirror_object().store(CLASS_OFFSET, class.address()));
        }
        let mirror = permanent::allocate(MIRROR_CLASS.load(Relaxed), class.mirror_size as usize);
        mirror.store(MIRRORED_CLASS_OFFSET, class.address());
        mirror.address()
    }
}

/// Sets the fields that every mirror has.
pub(super) fn complete(thread: &Thread, class: &Class) {
    if let Some(loader) = class.loader.object() {
        CLASS_LOADER.set(class.mirror_object(), Some(loader.get(thread)));
    }
    if let Some(component) = class.component() {
        CLASS_COMPONENT_TYPE.set(class.mirror_object(), Some(component.mirror_object()));
    }
    jdk::describe_in_mirror(class);
    module::assign(thread, class);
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
        self.mirror
    }

    #[inline]
    pub(crate) fn mirror_object(&self) -> Obj<'static> {
        // SAFETY: a mirror is permanent.
        unsafe { Obj::at(self.mirror) }
    }

    #[inline]
    pub(crate) fn mirror(&self) -> Handle {
        // SAFETY: the field lives for ever, and a permanent object needs no updating.
        unsafe { Handle::from_slot(ptr::from_ref(&self.mirror).cast_mut()) }
    }
}

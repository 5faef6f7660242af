//! What is known of each class's subtypes so far, for compiled code to assume.
#![forbid(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use parking_lot::Mutex;

use super::{Class, Method};
use crate::compiler::{Assumption, assumptions};
use crate::thread::Thread;

/// Held while the facts change, and while code that assumes them is installed.
pub(crate) static HIERARCHY: Mutex<()> = Mutex::new(());

static ALL: Mutex<Vec<&Class>> = Mutex::new(Vec::new());

const MANY: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Descendants {
    has_subclass: AtomicBool,
    /// For an interface: 0, the address of a class, or `MANY`.
    implementor: AtomicU32,
}

impl Class {
    /// Whether this is a class, and no subclass has been loaded.
    pub fn is_leaf(&self) -> bool {
        !self.is_interface && !self.is_array() && !self.descendants.has_subclass.load(Relaxed)
    }

    /// For an interface, the class that every loaded implementor is, or extends.
    pub fn only_implementor(&self) -> Option<&'static Class> {
        Some(self.descendants.implementor.load(Relaxed)).filter(|address| *address != MANY).and_then(Class::stored)
    }
}

/// Every class made so far, in order.
pub(crate) fn all_classes() -> Vec<&'static Class> {
    ALL.lock().clone()
}

pub(super) fn list(class: &'static Class) {
    ALL.lock().push(class);
    if class.is_array() {
        class.interfaces.iter().for_each(|interface| interface.descendants.implementor.store(MANY, Relaxed));
    }
}

/// Adds a new class, and invalidates the code that it proves wrong before it can have an instance.
pub(super) fn add(thread: &mut Thread, class: &'static Class, overridden: &[&'static Method]) {
    list(class);
    let Some(superclass) = class.superclass.filter(|_| !class.is_interface) else { return };
    let lock = HIERARCHY.lock();
    if !superclass.descendants.has_subclass.swap(true, Relaxed) {
        assumptions::break_one(Assumption::LeafClass(superclass));
    }
    for &method in overridden.iter().filter(|method| !method.overridden.swap(true, Relaxed)) {
        assumptions::break_one(Assumption::NotOverridden(method));
    }
    for interface in class.all_interfaces().filter(|interface| !superclass.is_subtype_of(interface)) {
        let implementor = &interface.descendants.implementor;
        if let Some(previous) = interface.only_implementor() {
            assumptions::break_one(Assumption::OnlyImplementor { interface, class: previous });
        }
        implementor.store(if implementor.load(Relaxed) == 0 { class.address() } else { MANY }, Relaxed);
    }
    drop(lock);
    assumptions::invalidate_broken(thread);
}

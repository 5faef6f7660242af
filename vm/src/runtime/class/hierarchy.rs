//! What is known of each class's subtypes so far, for compiled code to assume.
#![forbid(unsafe_code)]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::MutexGuard;

use super::{Class, Method};
use crate::base::locks::{Guard, rank};
use crate::layout::{AtomicMeta, Meta};
use crate::runtime::compiled::{Assumption, assumptions};
use crate::runtime::thread::Thread;
use crate::runtime::vm;

/// Proof that what is known of subtypes does not change.
pub(crate) type HierarchyGuard<'a> = Guard<rank::Hierarchy, MutexGuard<'a, ()>>;

#[derive(Default)]
pub(super) struct Descendants {
    has_subclass: AtomicBool,
    /// For an interface. It means nothing once there are more.
    first_implementor: AtomicMeta<Class>,
    has_more_implementors: AtomicBool,
}

impl Class {
    /// Whether this is a class, and no subclass has been loaded.
    pub fn is_leaf(&self) -> bool {
        !self.is_interface && !self.is_array() && !self.descendants.has_subclass.load(Relaxed)
    }

    /// For an interface, the class that every loaded implementor is, or extends.
    pub(crate) fn only_implementor(&self) -> Option<&'static Class> {
        let Descendants { first_implementor, has_more_implementors, .. } = &self.descendants;
        first_implementor.load().get().filter(|_| !has_more_implementors.load(Relaxed))
    }
}

/// Every class that is loaded, in order. Any safepoint may unload some.
pub(crate) fn all_classes() -> Vec<&'static Class> {
    vm().classes.all.lock().clone()
}

pub(super) fn list(class: &'static Class) {
    vm().classes.all.lock().push(class);
    if class.is_array() {
        class.interfaces.iter().for_each(|interface| interface.descendants.has_more_implementors.store(true, Relaxed));
    }
}

/// For a class that is being unloaded. Whatever it has proved wrong stays so, or a program that loads such classes
/// again and again would lose its code each time.
pub(super) fn forget(class: &Class) {
    for Descendants { first_implementor, has_more_implementors, .. } in class.all_interfaces().map(|it| &it.descendants)
    {
        if first_implementor.load().points_to(class) {
            has_more_implementors.store(true, Relaxed);
            first_implementor.store(Meta::NULL);
        }
    }
}

/// Adds a new class, and invalidates the code that it proves wrong before it can have an instance.
pub(super) fn add(thread: &mut Thread, class: &'static Class, overridden: &[&'static Method]) {
    list(class);
    let Some(superclass) = class.superclass.filter(|_| !class.is_interface) else { return };
    let hierarchy = vm().classes.hierarchy.lock();
    let had_subclass = superclass.descendants.has_subclass.swap(true, Relaxed);
    if !had_subclass {
        assumptions::break_one(&hierarchy, Assumption::LeafClass(superclass));
    }
    for &method in overridden {
        let was_overridden = method.overridden.swap(true, Relaxed);
        if !was_overridden {
            assumptions::break_one(&hierarchy, Assumption::NotOverridden(method));
        }
    }
    for interface in class.all_interfaces().filter(|interface| !superclass.is_subtype_of(interface)) {
        match interface.only_implementor() {
            Some(previous) => {
                interface.descendants.has_more_implementors.store(true, Relaxed);
                assumptions::break_one(&hierarchy, Assumption::OnlyImplementor { interface, class: previous });
            }
            None => interface.descendants.first_implementor.store(Meta::to(class)),
        }
    }
    drop(hierarchy);
    assumptions::invalidate_broken(thread);
}

//! Method selection (JVMS 5.4.5, 5.4.6), done once for each class into a vtable and an itable per interface.

use std::ptr;

use crease_classfile::AccessFlags;

use super::{Body, Class, Loader, Method, lookup};
use crate::layout::Meta;

/// How a call finds its method, given the receiver's class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dispatch {
    /// It is the resolved method itself.
    Direct,
    /// By this index in the vtable.
    Virtual(u16),
    /// By this index in the itable for the interface that declares the resolved method.
    Interface(u16),
}

impl Method {
    /// How `invokevirtual` and `invokeinterface` reach this method's overriders.
    pub fn dispatch(&self) -> Dispatch {
        let class = self.class();
        match self.table_index {
            Some(index) if class.is_interface => Dispatch::Interface(index),
            Some(index) if !(self.flags() | class.flags).contains(AccessFlags::FINAL) => Dispatch::Virtual(index),
            _ => Dispatch::Direct,
        }
    }

    /// Whether it takes part in overriding.
    pub(super) fn is_virtual(&self) -> bool {
        !self.flags().intersects(AccessFlags::STATIC | AccessFlags::PRIVATE) && !self.name().starts_with('<')
    }
}

impl Class {
    /// What a virtual or interface call of `method` runs on an instance of exactly this class. `None` if the class
    /// is no subtype of the method's, or is abstract and the method an interface's.
    pub fn select(&self, method: &'static Method) -> Option<&'static Method> {
        match method.dispatch() {
            // SAFETY: that interface gave the index out.
            Dispatch::Interface(index) => unsafe { self.itable_entry(method.class(), index) },
            _ if !self.is_subtype_of(method.class()) => None,
            // SAFETY: a subtype's vtable extends its supertype's.
            Dispatch::Virtual(index) => Some(unsafe { self.vtable_entry(index) }),
            Dispatch::Direct => Some(method),
        }
    }

    /// # Safety
    /// `index` is inside the vtable.
    #[inline(always)]
    pub(crate) unsafe fn vtable_entry(&self, index: u16) -> &'static Method {
        let vtable = ptr::with_exposed_provenance::<Meta<Method>>(self.address() as usize + size_of::<Class>());
        // SAFETY: the vtable follows the record, and has no null entry.
        unsafe { vtable.add(index.into()).read().get_unchecked() }
    }

    /// # Safety
    /// `index` is that of one of `interface`'s methods.
    #[inline(always)]
    pub(crate) unsafe fn itable_entry(&self, interface: &Class, index: u16) -> Option<&'static Method> {
        let entry = self.supertypes.probe(interface);
        if !entry.class.points_to(interface) || entry.itable.is_null() {
            return None;
        }
        // SAFETY: an itable has a method for each index that its interface gave out.
        Some(unsafe { entry.itable.at_offset(usize::from(index) * size_of::<Meta<Method>>()).get_unchecked() })
    }

    /// The method with the same name and descriptor that this class, or else its nearest superclass, declares.
    pub(crate) fn virtual_method_like(&self, method: &Method) -> Option<&'static Method> {
        // A later slot belongs to a nearer class.
        self.vtable().filter(|own| own.has_signature_of(method)).last()
    }

    pub(super) fn vtable(&self) -> impl Iterator<Item = &'static Method> {
        // SAFETY: below the length.
        (0..self.vtable_length).map(|index| unsafe { self.vtable_entry(index as u16) })
    }
}

/// Gives an interface's methods their itable indices.
pub(super) fn number_interface_methods(methods: &mut [Method]) {
    for (method, index) in methods.iter_mut().filter(|method| method.is_virtual()).zip(0..=u16::MAX) {
        method.table_index = Some(index);
    }
}

/// The vtable slots that `method` takes over, in a class of this loader and package.
pub(super) fn overridden_slots<'a>(
    inherited: &'a [&'static Method],
    method: &'a Method,
    loader: &'static Loader,
    package: &'a str,
) -> impl Iterator<Item = usize> + 'a {
    let visible = move |old: &Method| {
        old.flags().intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED)
            || old.class().is_in_package(loader, package)
    };
    (0..inherited.len()).filter(move |&slot| inherited[slot].has_signature_of(method) && visible(inherited[slot]))
}

/// The first entry of a new itable; null if the interface has no methods.
pub(super) fn itable(class: &Class, interface: &'static Class) -> Meta<Meta<Method>> {
    let declared = interface.methods.iter().filter(|method| method.is_virtual());
    let selected: Vec<_> = declared.map(|method| Meta::to(implementation(class, method))).collect();
    class.arena().place_all(selected.into_iter()).first().map_or(Meta::NULL, Meta::to)
}

fn implementation(class: &Class, method: &'static Method) -> &'static Method {
    let stand_in = |body| Method::synthetic(class, method.name(), method.descriptor(), method.flags(), body);
    if let Some(own) = class.virtual_method_like(method) {
        return if own.flags().contains(AccessFlags::PUBLIC) { own } else { stand_in(Body::NotPublic) };
    }
    match lookup::default_methods(class, method.name(), method.descriptor())[..] {
        [only] => only,
        [] if method.is_abstract() => method,
        [] => stand_in(Body::Abstract),
        _ => stand_in(Body::Conflict),
    }
}

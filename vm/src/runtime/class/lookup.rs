//! Finding members by name (JVMS 5.4.3.2 to 5.4.3.4).
#![forbid(unsafe_code)]

use crease_classfile::AccessFlags;

use super::method::signature_hash;
use super::{Class, Field, Method};

impl Class {
    pub fn declared_method(&self, name: &str, descriptor: &str) -> Option<&'static Method> {
        let hash = signature_hash(name, descriptor);
        let matches = |method: &&Method| {
            method.signature_hash == hash && method.name() == name && method.descriptor() == descriptor
        };
        self.methods.iter().find(matches)
    }

    /// A declared or inherited field.
    pub(crate) fn find_field(&self, name: &str, descriptor: &str) -> Option<&'static Field> {
        let matches =
            |field: &&Field| field.name() == name && field.descriptor() == descriptor && field.member().is_some();
        let declared = |class: &Class| class.fields.iter().find(matches);
        declared(self).or_else(|| {
            // Interfaces can be reached by exponentially many paths, so only one that has the field is entered.
            let has_it =
                |class: &&&'static Class| class.all_interfaces().chain([**class]).any(|it| declared(it).is_some());
            self.interfaces.iter().find(has_it).or(self.superclass.as_ref())?.find_field(name, descriptor)
        })
    }

    /// A declared or inherited method, of a class or an interface.
    pub(crate) fn find_method(&'static self, name: &str, descriptor: &str) -> Option<&'static Method> {
        if name.starts_with('<') {
            return self.declared_method(name, descriptor);
        }
        // An interface inherits only the public instance methods of `Object`.
        let inherited = |method: &&Method| {
            !self.is_interface
                || method.class() == self
                || method.flags().contains(AccessFlags::PUBLIC) && !method.is_static()
        };
        self.ancestry().find_map(|class| class.declared_method(name, descriptor)).filter(inherited).or_else(|| {
            match default_methods(self, name, descriptor)[..] {
                [only] => Some(only),
                _ => maximally_specific(self, name, descriptor).first().copied(),
            }
        })
    }

    /// For an interface: whether it declares an instance method with a body.
    pub(super) fn has_default_methods(&self) -> bool {
        self.methods.iter().any(|method| !method.is_static() && !method.is_abstract())
    }
}

/// Those of [`maximally_specific`] that have a body. A call needs exactly one.
pub(super) fn default_methods(class: &Class, name: &str, descriptor: &str) -> Vec<&'static Method> {
    let mut methods = maximally_specific(class, name, descriptor);
    methods.retain(|method| !method.is_abstract());
    methods
}

/// The superinterfaces' methods of this signature that no other of them overrides.
pub(super) fn maximally_specific(class: &Class, name: &str, descriptor: &str) -> Vec<&'static Method> {
    let declared = class.all_interfaces().filter_map(|interface| interface.declared_method(name, descriptor));
    let all: Vec<&Method> = declared.filter(|method| method.is_virtual()).collect();
    let overridden =
        |method: &Method| all.iter().any(|other| *other != method && other.class().is_subtype_of(method.class()));
    all.iter().copied().filter(|method| !overridden(method)).collect()
}

//! The questions about types that may need classes to be loaded.

use std::ptr;

use super::types::{Name, Type, Types};
use super::{Ancestor, require};
use crate::{AccessFlags, MemberRef, Result};

impl<'a> Types<'a, '_> {
    /// Whether a value of type `from` may be used as a `to`.
    #[inline]
    pub fn is_assignable(&mut self, from: Type, to: Type) -> Result<bool> {
        if from == to || to == Type::Top { Ok(true) } else { self.is_proper_subtype(from, to) }
    }

    fn is_proper_subtype(&mut self, from: Type, to: Type) -> Result<bool> {
        if !from.is_initialized_reference() || !to.is_initialized_reference() {
            return Ok(false);
        }
        if from == Type::Null || to == Type::OBJECT {
            return Ok(true);
        }
        let Type::Object(target, 0) = to else {
            let components = from.reference_component().zip(to.reference_component());
            return components.map_or(Ok(false), |(from, to)| self.is_assignable(from, to));
        };
        let target = self.lineage(target)?[0].file;
        let is_interface = target.flags.contains(AccessFlags::INTERFACE);
        Ok(match from {
            // That an object implements an interface is checked when it is called.
            Type::Object(_, 0) if is_interface => true,
            Type::Object(name, 0) => self.lineage(name)?.iter().any(|ancestor| ptr::eq(ancestor.file, target)),
            _ => matches!(target.name(), "java/lang/Cloneable" | "java/io/Serializable"),
        })
    }

    /// The most exact type to which both are assignable, leaving interfaces aside.
    pub fn merge(&mut self, a: Type, b: Type) -> Result<Type> {
        Ok(match (a, b) {
            _ if a == b => a,
            _ if !a.is_initialized_reference() || !b.is_initialized_reference() => Type::Top,
            (Type::Null, other) | (other, Type::Null) => other,
            (Type::OBJECT, _) | (_, Type::OBJECT) => Type::OBJECT,
            (Type::Object(a, 0), Type::Object(b, 0)) => Type::Object(self.common_superclass(a, b)?, 0),
            _ => match a.reference_component().zip(b.reference_component()) {
                Some((a, b)) => self.merge(a, b)?.array().unwrap_or(Type::OBJECT),
                None => Type::OBJECT,
            },
        })
    }

    fn common_superclass(&mut self, a: Name, b: Name) -> Result<Name> {
        let a = self.lineage(a)?;
        let b = self.lineage(b)?;
        let shared = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| ptr::eq(a.file, b.file));
        Ok(shared.last().map_or(Name::OBJECT, |(nearest, _)| self.number(nearest.file.name())))
    }

    /// The class of this name and those above it, if it is a superclass of the class being verified.
    pub fn with_superclass<T>(&mut self, name: &str, look: impl FnOnce(&[Ancestor<'a>]) -> T) -> Result<Option<T>> {
        let superclasses = &self.lineage(self.this)?[1..];
        let position = superclasses.iter().position(|ancestor| ancestor.file.name() == name);
        Ok(position.map(|position| look(&superclasses[position..])))
    }

    /// A protected member that is inherited from another package may be used only on an instance of the class being
    /// verified (JVMS 4.10.1.8).
    pub fn check_protected(&mut self, member: MemberRef<'a>, receiver: Type, mnemonic: &str) -> Result<()> {
        let is_array_clone = receiver.dimensions() > 0 && (member.class, member.name) == ("java/lang/Object", "clone");
        if receiver == self.this_type() || is_array_clone {
            return Ok(());
        }
        let own_package = package_of(self.class.name());
        let is_guarded = self.with_superclass(member.class, |ancestors| {
            ancestors.iter().find_map(|&Ancestor { file, shares_loader }| {
                let members = if member.descriptor.starts_with('(') { &file.methods } else { &file.fields };
                let found = members.iter().find(|m| m.name == member.name && m.descriptor == member.descriptor)?;
                let is_neighbour = shares_loader && package_of(file.name()) == own_package;
                Some(found.flags.contains(AccessFlags::PROTECTED) && !is_neighbour)
            })
        })?;
        if is_guarded.flatten() == Some(true) {
            // `Object` is assignable to any interface, which must not open its protected methods to them.
            let is_own = receiver != Type::OBJECT && self.is_assignable(receiver, self.this_type())?;
            let MemberRef { class, name, .. } = member;
            require!(is_own, "Bad access to protected data in {mnemonic}: {class}.{name} of a {}", self.show(receiver));
        }
        Ok(())
    }
}

fn package_of(class: &str) -> &str {
    class.rsplit_once('/').map_or("", |(package, _)| package)
}

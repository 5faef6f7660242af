//! The errors of a call that selects nothing to run, in HotSpot's words.
#![forbid(unsafe_code)]

use super::link::Failure;
use super::{Body, Class, Method, lookup};
use crate::runtime::Error;

pub(crate) fn interface_error(receiver: &Class, interface: &Class) -> Failure {
    let message = format!("Class {receiver} does not implement the requested interface {interface}");
    Failure::Error(Error::IncompatibleClassChange, message)
}

/// For a call of `resolved` that has `selected` an abstract method, or the stand-in for a conflict.
pub(crate) fn unimplemented_error(receiver: &Class, resolved: &Method, selected: &Method) -> Failure {
    if selected.body == Body::Conflict {
        return conflict_error(receiver, selected);
    }
    let name = resolved.name();
    let descriptor = resolved.descriptor();
    let is_left_to_interfaces = selected.member().is_none() || selected.class().is_interface;
    if is_left_to_interfaces && receiver.all_interfaces().any(Class::has_default_methods) {
        let message = format!("Method {}.{name}{descriptor} is abstract", receiver.name);
        return Failure::Error(Error::AbstractMethod, message);
    }
    let modifier = if resolved.is_abstract() { "abstract " } else { "" };
    let signature = resolved.signature();
    let parameters: Vec<_> = signature.parameters().map(|parameter| parameter.to_string()).collect();
    let declaration = format!("{modifier}{} {name}({})", signature.return_type(), parameters.join(", "));
    let holder = resolved.class();
    let mut message = format!(
        "Receiver class {receiver} does not define or inherit an implementation of the resolved method \
         '{declaration}' of {} {holder}.",
        holder.kind()
    );
    if selected != resolved && !is_left_to_interfaces {
        message += &format!(" Selected method is 'abstract {selected}'.");
    }
    Failure::Error(Error::AbstractMethod, message)
}

/// For a class that inherits several default methods with the signature of `method`.
pub(super) fn conflict_error(class: &Class, method: &Method) -> Failure {
    let rivals = lookup::maximally_specific(class, method.name(), method.descriptor());
    let names: Vec<_> = rivals.iter().map(|rival| format!("{}.{}", rival.class().name, rival.name())).collect();
    Failure::Error(Error::IncompatibleClassChange, format!("Conflicting default methods: {}", names.join(" ")))
}

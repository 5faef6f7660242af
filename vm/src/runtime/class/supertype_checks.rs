//! What a new class may extend and implement (JVMS 5.3.5). The messages are HotSpot's.
#![forbid(unsafe_code)]

use crease_classfile::AccessFlags;

use super::Class;
use super::link::Failure;
use crate::runtime::jdk::{self, Release};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

/// `supertypes` are the superclass, and then the interfaces.
pub(super) fn check(thread: &mut Thread, class: &Class, supertypes: &[&'static Class]) -> Result<()> {
    let Some((superclass, interfaces)) = supertypes.split_first() else { return Ok(()) };
    let fault = kind_fault(class, superclass, interfaces).map(incompatible).or_else(|| {
        supertypes.iter().find_map(|supertype| {
            sealing_fault(class, supertype).map(incompatible).or_else(|| access_fault(thread, class, supertype))
        })
    });
    fault.map_or(Ok(()), |fault| Err(fault.throw(thread)))
}

fn incompatible(message: String) -> Failure {
    Failure::Error(Error::IncompatibleClassChange, message)
}

fn kind_fault(class: &Class, superclass: &Class, interfaces: &[&Class]) -> Option<String> {
    if superclass.is_interface {
        return Some(format!("class {class} has interface {superclass} as super class"));
    }
    if let Some(other) = interfaces.iter().find(|interface| !interface.is_interface) {
        let home = other.home();
        return Some(format!(
            "class {class} can not implement {other}, because it is not an interface ({other} is in {home})"
        ));
    }
    let is_final = superclass.flags.contains(AccessFlags::FINAL);
    is_final.then(|| format!("class {class} cannot inherit from final class {superclass}"))
}

/// Why `supertype`, if it is sealed, does not permit `class`.
fn sealing_fault(class: &Class, supertype: &Class) -> Option<String> {
    let file = supertype.file?;
    let permitted = file.permitted_subclasses().ok()??;
    let is_listed = permitted.iter().any(|index| file.pool.class_name(*index).is_ok_and(|name| name == class.name));
    let reason = if !class.shares_module_with(supertype) {
        let [own, other] = [class, supertype].map(|class| {
            let module = class.module().map_or("unnamed module", |module| &module.name);
            format!("{class} is in module '{module}' with loader {}", class.loader)
        });
        format!("Failed same module check: subclass {own}, and sealed class {other}")
    } else if !class.flags.contains(AccessFlags::PUBLIC) && !class.shares_package_with(supertype) {
        let [own, other] = [class, supertype].map(|class| {
            let package = if class.package().is_empty() { "unnamed" } else { class.package() };
            format!("{class} is in package '{package}' with classloader {}", class.loader)
        });
        format!("Failed same package check: non-public subclass {own}, and sealed class {other}")
    } else if !is_listed {
        format!("Failed listed permitted subclass check: class {class} is not a permitted subclass of {supertype}")
    } else {
        return None;
    };
    if jdk::release() >= Release::Java25 {
        return Some(reason);
    }
    let relation = match (supertype.is_interface, class.is_interface) {
        (false, _) => "inherit from sealed class",
        (true, false) => "implement sealed interface",
        (true, true) => "extend sealed interface",
    };
    Some(format!("class {class} cannot {relation} {supertype}"))
}

fn access_fault(thread: &Thread, class: &Class, supertype: &Class) -> Option<Failure> {
    if supertype.is_visible_to(class) {
        return None;
    }
    let (check, role) = match (supertype.is_interface, supertype.is_abstract()) {
        (true, _) => ("superinterface check", "superinterface"),
        (false, true) => ("superclass access check", "abstract superclass"),
        (false, false) => ("superclass access check", "superclass"),
    };
    let message = match supertype.module_fault(thread, class) {
        Some(fault) => format!("{check} failed: {fault}"),
        None => format!("class {class} cannot access its {role} {supertype} ({})", class.homes(supertype)),
    };
    Some(Failure::Error(Error::IllegalAccess, message))
}

//! Which classes have assertions enabled.

use std::iter;

use crease_classfile::BasicType;

use super::arrays;
use super::convert::exports;
use crate::base::options::AssertionScope;
use crate::heap::Handle;
use crate::runtime::class::Class;
use crate::runtime::jdk::known_natives::{
    ASSERTION_DIRECTIVES, DIRECTIVES_CLASS_ENABLED, DIRECTIVES_CLASSES, DIRECTIVES_DEFAULT, DIRECTIVES_PACKAGE_ENABLED,
    DIRECTIVES_PACKAGES,
};
use crate::runtime::thread::Thread;
use crate::runtime::{Result, vm};

exports! {
    JVM_DesiredAssertionStatus([caller] class) = is_enabled;
    JVM_AssertionStatusDirectives([caller]) = directives;
}

/// What the last switch for exactly this scope says.
fn switch(scope: AssertionScope) -> Option<bool> {
    vm().options.assertions.iter().rfind(|switch| switch.scope == scope).map(|switch| switch.enable)
}

/// The narrowest scope that has a switch decides.
fn is_enabled(_: &Thread, class: &'static Class) -> bool {
    let package = class.package().replace('/', ".");
    let packages = iter::successors(Some(package.as_str()), |package| Some(package.rsplit_once('.')?.0));
    iter::once(AssertionScope::Class(class.java_name()))
        .chain(packages.map(|package| AssertionScope::Package(package.to_owned())))
        .chain([if class.is_boot() { AssertionScope::System } else { AssertionScope::Application }])
        .find_map(switch)
        .unwrap_or(false)
}

fn directives<'s>(thread: &mut Thread<'s>) -> Result<Handle<'s>> {
    let mut classes = Vec::new();
    let mut packages = Vec::new();
    for switch in &vm().options.assertions {
        match &switch.scope {
            AssertionScope::Class(name) => classes.push((name, u8::from(switch.enable))),
            AssertionScope::Package(name) => packages.push((name, u8::from(switch.enable))),
            AssertionScope::Application | AssertionScope::System => {}
        }
    }
    let class = ASSERTION_DIRECTIVES.load(thread)?;
    let directives = thread.construct(class, "()V", &[])?;
    for (switches, names_field, enabled_field) in [
        (classes, &DIRECTIVES_CLASSES, &DIRECTIVES_CLASS_ENABLED),
        (packages, &DIRECTIVES_PACKAGES, &DIRECTIVES_PACKAGE_ENABLED),
    ] {
        let (names, enabled): (Vec<_>, Vec<_>) = switches.into_iter().unzip();
        let names = arrays::of_strings(thread, &names)?;
        let enabled = arrays::of_primitives(thread, BasicType::Boolean, &enabled)?;
        names_field.set(directives.get(thread), Some(names.get(thread)));
        enabled_field.set(directives.get(thread), Some(enabled.get(thread)));
    }
    DIRECTIVES_DEFAULT.set(directives.get(thread), switch(AssertionScope::Application).unwrap_or(false).into());
    Ok(directives)
}

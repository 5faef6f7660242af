//! How classes relate: inner classes, nests and sealed hierarchies.

use crease_classfile::attributes::InnerClass;

use crate::heap::Handle;
use crate::runtime::class::Class;
use crate::runtime::jdk::{core, strings};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};
use crate::services::natives::arrays;
use crate::services::natives::convert::exports;

exports! {
    JVM_GetDeclaredClasses(class) = declared_classes;
    JVM_GetDeclaringClass(class) = declaring_class;
    JVM_GetSimpleBinaryName(class) = simple_name;
    JVM_GetEnclosingMethodInfo(class) = enclosing_method;
    JVM_GetNestHost(class) = |thread, class| Class::nest_host(class, thread);
    JVM_GetNestMembers(class) = nest_members;
    JVM_AreNestMates(class, other) = are_nestmates;
    JVM_GetPermittedSubclasses(class) = permitted_subclasses;
}

fn inner_classes(class: &Class) -> Vec<InnerClass<'static>> {
    class.file().and_then(|file| file.inner_classes().ok()).unwrap_or_default()
}

fn names_itself(class: &Class, index: u16) -> bool {
    class.file().is_some_and(|file| file.pool.class_name(index).is_ok_and(|name| name == file.name()))
}

/// Reflection sees a class whether or not the one that names it may use it.
pub(super) fn resolve(thread: &mut Thread, class: &'static Class, index: u16) -> Result<&'static Class> {
    if names_itself(class, index) {
        return Ok(class);
    }
    let name = class.constants().class_name(index).map_err(|error| thread.throw(Error::ClassFormat, error))?;
    class.loader().resolve(thread, name)
}

/// Leaves out the classes that cannot be loaded.
fn resolve_some(thread: &mut Thread, class: &'static Class, indices: Vec<u16>) -> Result<Vec<&'static Class>> {
    let mut classes = Vec::new();
    for index in indices {
        match resolve(thread, class, index) {
            Ok(class) => classes.push(class),
            Err(thrown) if thread.is_throwing(Error::VirtualMachine) => return Err(thrown),
            Err(_) => thread.clear_exception(),
        }
    }
    Ok(classes)
}

fn declared_classes<'s>(thread: &mut Thread<'s>, class: &'static Class) -> Result<Handle<'s>> {
    let mut entries = inner_classes(class);
    entries.retain(|entry| entry.outer_class.is_some_and(|outer| names_itself(class, outer)));
    arrays::of(thread, core().class, &entries, |thread, entry| {
        resolve(thread, class, entry.inner_class).map(Class::mirror)
    })
}

fn declaring_class(thread: &mut Thread, class: &'static Class) -> Result<Option<&'static Class>> {
    class.own_entry().and_then(|entry| entry.outer_class).map(|outer| resolve(thread, class, outer)).transpose()
}

fn simple_name<'s>(thread: &Thread<'s>, class: &Class) -> Option<Handle<'s>> {
    class.own_entry()?.name.map(|text| strings::name(thread, text))
}

/// The enclosing class, and the method's name and descriptor, which are null in an initialiser.
fn enclosing_method<'s>(thread: &mut Thread<'s>, class: &'static Class) -> Result<Option<Handle<'s>>> {
    let Some(enclosing) = class.file().and_then(|file| file.enclosing_method().ok()?) else { return Ok(None) };
    let (name, descriptor) = enclosing.method.unzip();
    let outer = resolve(thread, class, enclosing.class)?.mirror();
    let parts =
        [Some(outer), name.map(|text| strings::name(thread, text)), descriptor.map(|text| strings::name(thread, text))];
    arrays::of_nullable(thread, core().object, &parts, |_, part| Ok(*part)).map(Some)
}

/// The host comes first.
fn nest_members<'s>(thread: &mut Thread<'s>, class: &'static Class) -> Result<Handle<'s>> {
    let host = class.nest_host(thread)?;
    let listed = host.file().and_then(|file| file.nest_members().ok()).unwrap_or_default();
    let mut members = vec![host];
    for member in resolve_some(thread, host, listed)? {
        if member.nest_host(thread)? == host {
            members.push(member);
        }
    }
    arrays::of_classes(thread, &members)
}

fn are_nestmates(thread: &mut Thread, class: &'static Class, other: &'static Class) -> Result<bool> {
    Ok(class.nest_host(thread)? == other.nest_host(thread)?)
}

fn permitted_subclasses<'s>(thread: &mut Thread<'s>, class: &'static Class) -> Result<Option<Handle<'s>>> {
    let Some(listed) = class.file().and_then(|file| file.permitted_subclasses().ok()?) else { return Ok(None) };
    let subclasses = resolve_some(thread, class, listed)?;
    arrays::of_classes(thread, &subclasses).map(Some)
}

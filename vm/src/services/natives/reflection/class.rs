//! What a `java.lang.Class` tells of itself.

use crease_classfile::Attributes;

use super::{ANNOTATIONS, TYPE_ANNOTATIONS, generic_signature, raw_attribute};
use crate::heap::Handle;
use crate::runtime::Result;
use crate::runtime::class::{Class, reflected_modifiers};
use crate::runtime::jdk::known::CLASS_PROTECTION_DOMAIN;
use crate::runtime::jdk::known_natives::{CLASS_NAME, CLASS_SIGNERS};
use crate::runtime::jdk::{release, strings};
use crate::runtime::thread::Thread;
use crate::services::natives::arrays;
use crate::services::natives::convert::{bindings, exports};

exports! {
    JVM_InitClassName(class) = name_of;
    JVM_IsInterface(class) = query(Class::is_interface);
    JVM_IsArrayClass(class) = query(Class::is_array);
    JVM_IsPrimitiveClass(class) = query(Class::is_primitive);
    JVM_IsHiddenClass(class) = query(Class::is_hidden);
    JVM_GetClassModifiers(class) = modifiers;
    JVM_GetClassAccessFlags(class) = query(access_flags);
    JVM_GetClassFileVersion(class) = query(file_version);
    JVM_GetClassInterfaces(class) = |thread, class: &Class| arrays::of_classes(thread, class.interfaces());
    JVM_GetClassSignature(class) = |thread, class| generic_signature(thread, class, attributes(class));
    JVM_GetClassAnnotations(class) = |thread, class| raw_attribute(thread, class, attributes(class), ANNOTATIONS);
    JVM_GetClassTypeAnnotations(class) = |thread, class| raw_attribute(thread, class, attributes(class), TYPE_ANNOTATIONS);
    JVM_GetProtectionDomain(class) = protection_domain;
    JVM_GetClassSigners(class) = signers;
    JVM_SetClassSigners(class, signers) = set_signers;
}

bindings! {
    "java/lang/Class" {
        "isInstance"(class, object) = is_instance;
        "isAssignableFrom"(class, other) = |_, class: &Class, other: &Class| other.is_subtype_of(class);
        "isInterface"(class) = query(Class::is_interface);
        "isArray"(class) = query(Class::is_array);
        "isPrimitive"(class) = query(Class::is_primitive);
        "isHidden"(class) = query(Class::is_hidden);
        "getModifiers"(class) = modifiers;
        "getSuperclass"(class) = query(Class::reflected_superclass);
    }
    "jdk/internal/reflect/Reflection" {
        "getClassAccessFlags"(class) = query(access_flags);
    }
}

/// A native that needs only the class.
#[inline(always)]
fn query<T>(ask: impl Fn(&Class) -> T) -> impl Fn(&Thread, &'static Class) -> T {
    move |_, class| ask(class)
}

/// `Class.getName`: interned, and kept in the mirror.
pub(in crate::services::natives) fn name_of<'s>(thread: &Thread<'s>, class: &Class) -> Handle<'s> {
    if let Some(name) = CLASS_NAME.get(class.mirror().get(thread)) {
        return thread.handle(name);
    }
    let name = strings::name(thread, &class.java_name());
    CLASS_NAME.set(class.mirror().get(thread), Some(name.get(thread)));
    name
}

fn is_instance(thread: &Thread, class: &Class, object: Option<Handle>) -> bool {
    object.is_some_and(|object| object.get(thread).is_instance_of(class))
}

fn access_flags(class: &Class) -> i32 {
    class.flags().bits().into()
}

fn modifiers(thread: &Thread, mirror: Handle) -> i32 {
    reflected_modifiers(mirror.get(thread))
}

/// The minor version is in the high half.
fn file_version(class: &Class) -> i32 {
    let version = class.file().map(|file| i32::from(file.version.minor) << 16 | i32::from(file.version.major));
    version.unwrap_or(release().class_version().into())
}

fn attributes(class: &'static Class) -> Attributes<'static> {
    class.file().map(|file| file.attributes).unwrap_or_default()
}

fn protection_domain<'s>(thread: &Thread<'s>, class: &Class) -> Option<Handle<'s>> {
    CLASS_PROTECTION_DOMAIN.get(class.element().mirror().get(thread)).map(|domain| thread.handle(domain))
}

fn signers<'s>(thread: &mut Thread<'s>, class: &Class) -> Result<Option<Handle<'s>>> {
    let signers = CLASS_SIGNERS.get(class.mirror().get(thread)).map(|signers| thread.handle(signers));
    signers.map(|signers| thread.clone_object(signers)).transpose()
}

fn set_signers(thread: &Thread, class: &Class, signers: Option<Handle>) {
    if class.file().is_some() {
        CLASS_SIGNERS.set(class.mirror().get(thread), signers.map(|signers| signers.get(thread)));
    }
}

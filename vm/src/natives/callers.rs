//! Questions about who is calling: for caller-sensitive methods, serialisation and access control.

use super::convert::{bindings, exports};
use super::{arrays, missing};
use crate::Result;
use crate::class::{Class, Method};
use crate::heap::Handle;
use crate::jdk::known::CLASS_PROTECTION_DOMAIN;
use crate::jdk::known_natives::{
    ACCESS_CONTEXT, NEW_ACCESS_CONTEXT, PROTECTION_DOMAIN, SYSTEM_SECURITY_MANAGER, THREAD_INHERITED_CONTEXT,
    forwards_calls, is, is_accessor,
};
use crate::thread::Thread;

exports! {
    JVM_GetCallerClass() = caller_class;
    JVM_GetClassContext() = class_context;
    JVM_LatestUserDefinedLoader() = latest_user_loader;
    JVM_GetStackAccessControlContext([class]) = stack_context;
    JVM_GetInheritedAccessControlContext([class]) = inherited_context;
}

bindings! {
    "jdk/internal/reflect/Reflection" {
        "getCallerClass"() = caller_class;
    }
    "java/security/AccessController" {
        "ensureMaterializedForStackWalk"([object]) = super::convert::nothing;
    }
}

fn methods(thread: &Thread) -> impl Iterator<Item = &'static Method> {
    thread.frames().map(|frame| frame.method)
}

/// The first two frames are `getCallerClass` and the method that asks.
fn caller_class(thread: &Thread) -> Option<&'static Class> {
    methods(thread).skip(2).find(|method| !forwards_calls(method)).map(Method::class)
}

fn class_context(thread: &mut Thread) -> Result<Handle> {
    let callers = methods(thread).filter(|method| !method.is_native() && !forwards_calls(method));
    let classes: Vec<_> = callers.map(Method::class).collect();
    arrays::of_classes(thread, &classes)
}

fn latest_user_loader(thread: &Thread) -> Option<Handle> {
    let classes = methods(thread).map(Method::class).filter(|class| !is_accessor(class));
    classes.map(Class::loader).find(|loader| !loader.is_boot() && !loader.is_platform())?.object()
}

/// The protection domains on the stack, up to the caller of the nearest `doPrivileged`. A context that was passed to
/// `doPrivileged` is in a local variable, which the stack walker does not show.
fn stack_context(thread: &mut Thread) -> Result<Option<Handle>> {
    let mut domains: Vec<Handle> = Vec::new();
    let (mut is_privileged, mut is_restricted) = (false, false);
    for method in methods(thread) {
        if is(method.class(), "java/security/AccessController") {
            is_privileged |= method.name() == "executePrivileged";
            is_restricted |= method.name().starts_with("doPrivileged") && method.parameters().len() > 1;
            continue;
        }
        if let Some(domain) = CLASS_PROTECTION_DOMAIN.get(method.class().mirror_object())
            && domains.iter().all(|known| known.get(thread) != domain)
        {
            domains.push(thread.handle(domain));
        }
        if is_privileged && !forwards_calls(method) {
            break;
        }
    }
    if is_restricted && SYSTEM_SECURITY_MANAGER.get(SYSTEM_SECURITY_MANAGER.statics()).is_some() {
        return Err(missing::unsupported(thread, "doPrivileged with a context, under a security manager"));
    }
    let domains = match (domains.is_empty(), is_privileged) {
        (true, true) => return Ok(None),
        (true, false) => None,
        (false, _) => {
            let component = PROTECTION_DOMAIN.load(thread)?;
            Some(arrays::of_handles(thread, component, &domains)?)
        }
    };
    let class = ACCESS_CONTEXT.load(thread)?;
    thread.construct(class, NEW_ACCESS_CONTEXT, &[domains.into(), is_privileged.into()]).map(Some)
}

fn inherited_context(thread: &Thread) -> Option<Handle> {
    THREAD_INHERITED_CONTEXT.get(thread.object().get(thread)).map(|context| thread.handle(context))
}

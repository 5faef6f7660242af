//! Questions about who is calling: for caller-sensitive methods, serialisation and access control.

use super::arrays;
use super::convert::{bindings, exports};
use crate::heap::Handle;
use crate::runtime::Result;
use crate::runtime::class::{Class, Method};
use crate::runtime::jdk::known::CLASS_PROTECTION_DOMAIN;
use crate::runtime::jdk::known_natives::{
    ACCESS_CONTEXT, CONTEXT_PRIVILEGED, NEW_ACCESS_CONTEXT, PROTECTION_DOMAIN, THREAD_INHERITED_CONTEXT, is_accessor,
    runs_privileged,
};
use crate::runtime::thread::Thread;
use crate::runtime::thread::walk::PhysicalFrame;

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
    methods(thread).skip(2).find(|method| !method.forwards_calls()).map(Method::class)
}

fn class_context<'s>(thread: &mut Thread<'s>) -> Result<Handle<'s>> {
    let callers = methods(thread).filter(|method| !method.is_native() && !method.forwards_calls());
    let classes: Vec<_> = callers.map(Method::class).collect();
    arrays::of_classes(thread, &classes)
}

fn latest_user_loader<'s>(thread: &Thread<'s>) -> Option<Handle<'s>> {
    let classes = methods(thread).map(Method::class).filter(|class| !is_accessor(class));
    classes.map(Class::loader).find(|loader| !loader.is_boot() && !loader.is_platform())?.object()
}

/// The protection domains on the stack, up to the caller of the nearest `doPrivileged`, and the context given to that.
fn stack_context<'s>(thread: &mut Thread<'s>) -> Result<Option<Handle<'s>>> {
    let privileged = thread.own_frames().find_map(|frame| match frame {
        PhysicalFrame::Linked(frame) if runs_privileged(frame.java_frame()?.method) => Some(frame),
        _ => None,
    });
    let is_privileged = privileged.is_some();
    let [context, caller] = [1, 2].map(|register| privileged.and_then(|frame| frame.reference_in(register)));
    let context = context.map(|context| thread.handle(context));
    let callees = methods(thread).take_while(|method| !runs_privileged(method));
    let mirrors = callees.map(|method| method.class().mirror().get(thread).into()).chain([caller]).flatten();
    let mut domains: Vec<Handle> = Vec::new();
    for domain in mirrors.filter_map(|mirror| CLASS_PROTECTION_DOMAIN.get(mirror)) {
        if domains.iter().all(|known| known.get(thread) != domain) {
            domains.push(thread.handle(domain));
        }
    }
    let domains = match (domains.is_empty(), is_privileged) {
        (true, true) if context.is_none() => return Ok(None),
        (true, _) => None,
        (false, _) => {
            let component = PROTECTION_DOMAIN.load(thread)?;
            Some(arrays::of_handles(thread, component, &domains)?)
        }
    };
    let class = ACCESS_CONTEXT.load(thread)?;
    let result = thread.construct(class, NEW_ACCESS_CONTEXT, &[domains.into(), is_privileged.into()])?;
    CONTEXT_PRIVILEGED.set(result.get(thread), context.map(|context| context.get(thread)));
    Ok(Some(result))
}

fn inherited_context<'s>(thread: &Thread<'s>) -> Option<Handle<'s>> {
    THREAD_INHERITED_CONTEXT.get(thread.object().get(thread)).map(|context| thread.handle(context))
}

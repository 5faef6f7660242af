//! When an object becomes finalizable. That must not be before `Object`'s constructor has returned (JLS 12.6.1).
//!
//! A test in that constructor would cost every allocation. Instead the eldest class with a finalizer calls its
//! superclass's constructor through a wrapper, which then registers the object.

#![forbid(unsafe_code)]

use crease_classfile::AccessFlags;

use super::{Binding, Body, Class, Hints, Method};
use crate::heap::{Handle, Value};
use crate::runtime::jdk::known::FINALIZER_REGISTER;
use crate::runtime::thread::Thread;
use crate::runtime::{Result, jdk, vm};

impl Class {
    /// Deserialization skips the constructors of a serializable class, so its instances cannot wait for those.
    pub(crate) fn is_finalizable_from_allocation(&self) -> bool {
        self.is_finalizable() && jdk::is_serializable(self)
    }

    fn is_finalizable(&self) -> bool {
        self.has_finalizer && vm().options.finalization
    }
}

/// Registers a complete object, if it has a finalizer and its allocation did not.
pub(crate) fn finish(thread: &mut Thread, object: Handle) -> Result<()> {
    let class = object.get(thread).class();
    if class.is_finalizable() && !class.is_finalizable_from_allocation() {
        FINALIZER_REGISTER.call(thread, &[object.into()])?;
    }
    Ok(())
}

/// What `caller` runs in order to call this constructor.
pub(super) fn constructor_for(caller: &Class, constructor: &'static Method) -> &'static Method {
    let class = constructor.class();
    if !caller.has_finalizer || caller.superclass != Some(class) || class.ancestry().any(|it| it.has_finalizer) {
        return constructor;
    }
    vm().classes.finalizing_wrappers.lock().entry(constructor).or_insert_with(|| {
        let wrapper = Method::synthetic(class, "<init>", constructor.descriptor(), AccessFlags::NATIVE, Body::Native);
        wrapper.native.get_or_init(|| Binding::Rust(construct_and_finish));
        // Like a method handle's adapter, it is neither shown in traces nor taken for a caller.
        wrapper.hints.get_or_init(|| Hints::HIDDEN | Hints::LAMBDA_FORM);
        wrapper
    })
}

fn construct_and_finish<'s>(thread: &mut Thread<'s>, args: &[Value]) -> Result<Value<'s>> {
    let wrapper = thread.frames().next().expect("a native method has a frame").method;
    let constructor = wrapper.class().declared_method("<init>", wrapper.descriptor()).expect("it was wrapped");
    thread.call(constructor, args)?;
    finish(thread, args[0].reference().expect("a receiver")).map(|()| Value::Void)
}

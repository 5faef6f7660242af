//! Finding and defining classes, and binding their native methods.

use std::slice;

use super::env::Caller;
use super::references::Object;
use super::strings::Text;
use super::{OK, status};
use crate::class::{self, Class, Definition, Loader};
use crate::jdk::known::CLASS_MODULE;
use crate::jdk::known_jni::{LIBRARY_LOADING_CLASS, NATIVE_LIBRARIES, SYSTEM_CLASS_LOADER};
use crate::thread::Thread;
use crate::{Error, Result, natives};

pub(super) extern "C" fn define(caller: Caller, name: Text, loader: Object, bytes: *const u8, length: i32) -> Object {
    caller.make(|thread| {
        let bytes = match usize::try_from(length) {
            // SAFETY: JNI asks for that many bytes.
            Ok(length @ 1..) => unsafe { slice::from_raw_parts(bytes, length) }.to_vec().leak(),
            _ => return Err(thread.throw(Error::ClassFormat, "Truncated class file")),
        };
        let (loader, name) = (Loader::of(loader.get(thread)), name.get());
        let definition =
            Definition { loader, name: name.as_deref(), bytes, trusted: false, protection_domain: None, hidden: None };
        class::define(thread, &definition).map(Class::mirror)
    })
}

pub(super) extern "C" fn find(caller: Caller, name: Text) -> Object {
    caller.make(|thread| {
        let name = name.get().ok_or_else(|| thread.throw(Error::NoClassDefFound, "No class name given"))?;
        let class = context_loader(thread)?.resolve(thread, &name)?;
        class.initialise(thread).map(|()| class.mirror())
    })
}

/// The loader of the native method's class, or during `JNI_OnLoad` of the class that loads the library.
fn context_loader(thread: &mut Thread) -> Result<&'static Loader> {
    let Some(class) = thread.frames().next().map(|frame| frame.method.class()) else {
        let loader = SYSTEM_CLASS_LOADER.call(thread, &[])?.reference();
        return Ok(Loader::of(loader.map(|loader| loader.get(thread))));
    };
    if !class.is_boot() || class.name() != NATIVE_LIBRARIES {
        return Ok(class.loader());
    }
    let loading = LIBRARY_LOADING_CLASS.call(thread, &[])?.reference();
    Ok(loading.map_or(class, |mirror| mirror.get(thread).mirrored_class()).loader())
}

pub(super) extern "C" fn superclass(caller: Caller, class: Object) -> Object {
    caller.make(|thread| {
        let class = class.class(thread)?;
        Ok(class.superclass().filter(|_| !class.is_interface()).map(Class::mirror))
    })
}

pub(super) extern "C" fn is_assignable(caller: Caller, from: Object, to: Object) -> bool {
    caller.run(|thread| Ok(from.class(thread)?.is_subtype_of(to.class(thread)?)))
}

pub(super) extern "C" fn module(caller: Caller, class: Object) -> Object {
    caller.make(|thread| Ok(CLASS_MODULE.get(class.class(thread)?.mirror_object()).map(|module| thread.handle(module))))
}

/// `JNINativeMethod`.
#[repr(C)]
pub(super) struct NativeMethod {
    name: Text,
    descriptor: Text,
    function: usize,
}

pub(super) extern "C" fn register_natives(
    caller: Caller,
    class: Object,
    methods: *const NativeMethod,
    count: i32,
) -> i32 {
    // SAFETY: JNI asks for that many entries.
    let mut entries = (0..count).map(|index| unsafe { &*methods.add(index as usize) });
    caller.run(|thread| Ok(status(entries.try_for_each(|entry| register(thread, class, entry)))))
}

fn register(thread: &mut Thread, class: Object, entry: &NativeMethod) -> Result<()> {
    let (class, name, descriptor) =
        (class.class(thread)?, entry.name.required(thread)?, entry.descriptor.required(thread)?);
    let fault = match class.find_method(&name, &descriptor) {
        Some(method) if method.is_native() => {
            match entry.function {
                0 => natives::unregister(method),
                address => natives::register(method, address),
            }
            return Ok(());
        }
        Some(_) => "is not declared as native",
        None => "name or signature does not match",
    };
    Err(thread
        .throw(Error::NoSuchMethod, format_args!("Method '{}' {fault}", class::describe(class, &name, &descriptor))))
}

pub(super) extern "C" fn unregister_natives(caller: Caller, class: Object) -> i32 {
    caller.run(|thread| {
        class.class(thread)?.methods().iter().filter(|method| method.is_native()).for_each(natives::unregister);
        Ok(OK)
    })
}

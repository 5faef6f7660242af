//! Finding and defining classes, and binding their native methods.

use std::slice;

use crease_classfile::ClassFile;

use super::env::Caller;
use super::members::has_method_named;
use super::references::Object;
use super::strings::Text;
use super::{OK, status};
use crate::runtime::class::{self, Class, ClassBytes, Definition, Loader};
use crate::runtime::jdk::core;
use crate::runtime::jdk::known::CLASS_MODULE;
use crate::runtime::jdk::known_jni::{
    LIBRARY_LOADING_CLASS, NATIVE_LIBRARIES, SECURITY_EXCEPTION, SYSTEM_CLASS_LOADER,
};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};
use crate::services::natives;

pub(super) unsafe extern "C" fn define(
    caller: Caller,
    name: Text,
    loader: Object,
    bytes: *const u8,
    length: i32,
) -> Object {
    caller.make(|thread| {
        let bytes = match usize::try_from(length) {
            // SAFETY: JNI asks for that many bytes.
            Ok(length @ 1..) => unsafe { slice::from_raw_parts(bytes, length) }.to_vec(),
            _ => return Err(thread.throw(Error::ClassFormat, "Truncated class file")),
        };
        let loader = Loader::of(loader.get(thread));
        let name = name.get();
        if let Ok(file) = ClassFile::parse(&bytes, "") {
            check_package(thread, loader, file.name())?;
        }
        let bytes = ClassBytes::Given(bytes);
        let definition =
            Definition { loader, name: name.as_deref(), bytes, trusted: false, protection_domain: None, hidden: None };
        class::define(thread, definition).map(Class::mirror)
    })
}

/// `ClassLoader.defineClass` checks this itself, but C code does not pass through it.
fn check_package(thread: &mut Thread, loader: &Loader, name: &str) -> Result<()> {
    if !name.starts_with("java/") || loader.is_boot() || loader.is_platform() {
        return Ok(());
    }
    let package = class::package_of(name).replace('/', ".");
    let message = format!("Class loader (instance of): {loader} tried to load prohibited package name: {package}");
    let class = SECURITY_EXCEPTION.load(thread)?;
    let exception = thread.new_throwable(class, Some(&message))?;
    Err(thread.throw_object(exception.get(thread)))
}

pub(super) extern "C" fn find(caller: Caller, name: Text) -> Object {
    caller.make(|thread| {
        let name = name.get().ok_or_else(|| thread.throw(Error::NoClassDefFound, "No class name given"))?;
        // JNI asks for a name, but HotSpot takes a descriptor too, and libraries rely on that.
        let described = name.strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
        let class = context_loader(thread)?.resolve(thread, described.unwrap_or(&name))?;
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
    caller.make_nullable(|thread| {
        let class = class.class(thread)?;
        Ok(class.reflected_superclass().map(Class::mirror))
    })
}

pub(super) extern "C" fn is_assignable(caller: Caller, from: Object, to: Object) -> bool {
    caller.run(|thread| Ok(from.class(thread)?.is_subtype_of(to.class(thread)?)))
}

pub(super) extern "C" fn module(caller: Caller, class: Object) -> Object {
    caller.make_nullable(|thread| match class.get(thread) {
        None => Err(thread.throw(Error::NullPointer, "class is null")),
        Some(other) if other.class() != core().class => Err(thread.throw(Error::IllegalArgument, "Invalid class")),
        Some(mirror) => Ok(CLASS_MODULE.get(mirror).map(|module| thread.handle(module))),
    })
}

/// `JNINativeMethod`.
#[repr(C)]
pub(super) struct NativeMethod {
    name: Text,
    descriptor: Text,
    function: usize,
}

pub(super) unsafe extern "C" fn register_natives(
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
    let class = class.class(thread)?;
    let name = entry.name.required(thread)?;
    let descriptor = entry.descriptor.required(thread)?;
    let fault = match class.find_method(&name, &descriptor) {
        Some(method) if method.is_native() => {
            match entry.function {
                0 => natives::unregister(method),
                address => natives::register(method, address),
            }
            return Ok(());
        }
        Some(_) => "is not declared as native",
        None if has_method_named(class, &name) => "name or signature does not match",
        None => {
            return Err(thread.throw(Error::NoSuchMethod, format_args!("Method {class}.{name}{descriptor} not found")));
        }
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

//! Finding and defining classes for class loaders.

use std::slice;

use crease_classfile::BasicType;

use super::convert::{Name, exports};
use crate::heap::Handle;
use crate::layout::Elements;
use crate::runtime::class::{self, Class, ClassBytes, Definition, Hidden, Loader};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

/// The flags of `ClassLoader.defineClass0`.
const NESTMATE: i32 = 1;
const HIDDEN: i32 = 2;
const STRONG: i32 = 4;

exports! {
    JVM_FindPrimitiveClass(name) = find_primitive;
    JVM_FindClassFromBootLoader(name) = find_in_boot_loader;
    JVM_FindClassFromCaller(name, initialise, loader) = for_name;
    JVM_FindLoadedClass(loader, name) = find_loaded;
    JVM_DefineClassWithSource(name, loader, start, length, domain) = define_in_loader;
    JVM_LookupDefineClass(lookup, name, start, length, domain, initialise, flags, data) = define_beside;
}

fn find_primitive(thread: &mut Thread, Name(name): Name) -> Result<&'static Class> {
    let name = name.unwrap_or_default();
    let found =
        b"ZBCSIJFDV".iter().filter_map(|letter| BasicType::from_letter(*letter)).find(|ty| ty.java_name() == name);
    found.map(class::primitive).ok_or_else(|| thread.throw(Error::ClassNotFound, name))
}

fn find_in_boot_loader(thread: &mut Thread, Name(name): Name) -> Result<Option<&'static Class>> {
    name.map_or(Ok(None), |name| Loader::boot().load(thread, &name))
}

fn for_name(
    thread: &mut Thread,
    Name(name): Name,
    initialise: bool,
    loader: &'static Loader,
) -> Result<&'static Class> {
    let name = name.unwrap_or_default();
    let class = loader.load(thread, &name)?.ok_or_else(|| thread.throw(Error::ClassNotFound, name))?;
    if initialise {
        class.initialise(thread)?;
    }
    Ok(class)
}

fn find_loaded(_: &Thread, loader: &'static Loader, name: Option<String>) -> Option<&'static Class> {
    loader.loaded(&name?.replace('.', "/"))
}

/// # Safety
/// There are `length` bytes at `start`.
unsafe fn define_in_loader(
    thread: &mut Thread,
    Name(name): Name,
    loader: &'static Loader,
    start: *const u8,
    length: i32,
    domain: Option<Handle>,
) -> Result<&'static Class> {
    // SAFETY: by the contract.
    let bytes = unsafe { copy_from_c(start, length) };
    class::define(thread, definition(loader, name.as_deref(), bytes, domain))
}

/// # Safety
/// There are `length` bytes at `start`.
#[expect(clippy::too_many_arguments, reason = "the JDK fixes the signature")]
unsafe fn define_beside(
    thread: &mut Thread,
    lookup: &'static Class,
    Name(name): Name,
    start: *const u8,
    length: i32,
    domain: Option<Handle>,
    initialise: bool,
    flags: i32,
    class_data: Option<Handle>,
) -> Result<&'static Class> {
    let nest_host = (flags & NESTMATE != 0).then(|| lookup.nest_host(thread)).transpose()?;
    let hidden = (flags & HIDDEN != 0).then_some(Hidden { nest_host, class_data, is_strong: flags & STRONG != 0 });
    // SAFETY: by the contract.
    let bytes = unsafe { copy_from_c(start, length) };
    let ordinary = definition(lookup.loader(), name.as_deref(), bytes, domain);
    let class = class::define(thread, Definition { hidden, ..ordinary })?;
    class.verify(thread)?;
    if initialise {
        class.initialise(thread)?;
    }
    Ok(class)
}

/// `Unsafe.defineClass`.
pub(super) fn define_from_array(
    thread: &mut Thread,
    name: Option<String>,
    array: Handle,
    start: i32,
    length: i32,
    loader: &'static Loader,
    domain: Option<Handle>,
) -> Result<&'static Class> {
    let range = start as usize..(start as usize).saturating_add(length as usize);
    let bytes = array.get(thread).elements::<u8>().range(range).map(Elements::to_vec);
    let bytes = bytes.ok_or_else(|| thread.throw_bare(Error::ArrayIndexOutOfBounds))?;
    let name = name.map(|name| name.replace('.', "/"));
    class::define(thread, definition(loader, name.as_deref(), bytes, domain))
}

fn definition<'a>(
    loader: &'static Loader,
    name: Option<&'a str>,
    bytes: Vec<u8>,
    domain: Option<Handle<'a>>,
) -> Definition<'a> {
    let bytes = ClassBytes::Given(bytes);
    Definition { loader, name, bytes, trusted: loader.is_boot(), protection_domain: domain, hidden: None }
}

/// # Safety
/// There are `length` bytes at `start`.
unsafe fn copy_from_c(start: *const u8, length: i32) -> Vec<u8> {
    // SAFETY: by the contract.
    if length > 0 { unsafe { slice::from_raw_parts(start, length as usize) }.to_vec() } else { Vec::new() }
}

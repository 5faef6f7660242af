//! Finding and defining classes for class loaders.

use std::cell::Cell;
use std::slice;

use crease_classfile::BasicType;

use super::convert::{Name, exports};
use crate::class::{self, Class, Definition, Hidden, Loader};
use crate::heap::Handle;
use crate::thread::Thread;
use crate::{Error, Result};

/// The flags of `ClassLoader.defineClass0`.
const NESTMATE: i32 = 1;
const HIDDEN: i32 = 2;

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

fn define_in_loader(
    thread: &mut Thread,
    Name(name): Name,
    loader: &'static Loader,
    start: *const u8,
    length: i32,
    domain: Option<Handle>,
) -> Result<&'static Class> {
    class::define(thread, &definition(loader, name.as_deref(), copy_from_c(start, length), domain))
}

#[expect(clippy::too_many_arguments, reason = "the JDK fixes the signature")]
fn define_beside(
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
    let hidden = (flags & HIDDEN != 0).then_some(Hidden { nest_host, class_data });
    let ordinary = definition(lookup.loader(), name.as_deref(), copy_from_c(start, length), domain);
    let class = class::define(thread, &Definition { hidden, ..ordinary })?;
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
    let cells = array.get(thread).elements::<u8>().get(start as usize..).and_then(|rest| rest.get(..length as usize));
    let bytes = cells.map(|cells| cells.iter().map(Cell::get).collect());
    let bytes = bytes.ok_or_else(|| thread.throw_bare(Error::ArrayIndexOutOfBounds))?;
    let name = name.map(|name| name.replace('.', "/"));
    class::define(thread, &definition(loader, name.as_deref(), bytes, domain))
}

fn definition<'a>(
    loader: &'static Loader,
    name: Option<&'a str>,
    bytes: Vec<u8>,
    domain: Option<Handle>,
) -> Definition<'a> {
    Definition { loader, name, bytes: bytes.leak(), trusted: loader.is_boot(), protection_domain: domain, hidden: None }
}

fn copy_from_c(start: *const u8, length: i32) -> Vec<u8> {
    // SAFETY: both come straight from libjava, which passes a buffer and its length.
    if length > 0 { unsafe { slice::from_raw_parts(start, length as usize) }.to_vec() } else { Vec::new() }
}

//! `java.lang.Class` and `java.lang.reflect`.
//!
//! Attributes are decoded on demand. They were checked when the class was defined, so one that fails to decode is
//! taken to be absent.

pub(super) mod array;
pub(crate) mod class;
mod constant_pool;
pub(super) mod invocation;
mod members;
mod nesting;

use crease_classfile::{Attributes, BasicType};

use super::arrays;
use crate::heap::Handle;
use crate::runtime::Result;
use crate::runtime::class::Class;
use crate::runtime::jdk::strings;
use crate::runtime::thread::Thread;

pub(crate) use members::{field_of, method_of, new_executable, new_field};

const ANNOTATIONS: &str = "RuntimeVisibleAnnotations";
const TYPE_ANNOTATIONS: &str = "RuntimeVisibleTypeAnnotations";

/// The content of one of the attributes in a class's file, as a `byte[]` for the JDK to parse.
fn raw_attribute<'s>(
    thread: &mut Thread<'s>,
    class: &Class,
    attributes: Attributes<'static>,
    name: &str,
) -> Result<Option<Handle<'s>>> {
    let bytes = class.file().and_then(|file| attributes.raw(&file.pool, name));
    bytes.map(|bytes| arrays::of_primitives(thread, BasicType::Byte, bytes)).transpose()
}

fn generic_signature<'s>(
    thread: &mut Thread<'s>,
    class: &Class,
    attributes: Attributes<'static>,
) -> Result<Option<Handle<'s>>> {
    let signature = class.file().and_then(|file| attributes.signature(&file.pool).ok()?);
    signature.map(|signature| strings::new(thread, signature)).transpose()
}

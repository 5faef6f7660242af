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
pub(crate) use members::{field_of, method_of, new_executable, new_field};

use super::arrays;
use crate::Result;
use crate::class::Class;
use crate::heap::Handle;
use crate::jdk::strings;
use crate::thread::Thread;

const ANNOTATIONS: &str = "RuntimeVisibleAnnotations";
const TYPE_ANNOTATIONS: &str = "RuntimeVisibleTypeAnnotations";

/// The content of one of the attributes in a class's file, as a `byte[]` for the JDK to parse.
fn raw_attribute(
    thread: &mut Thread,
    class: &Class,
    attributes: Attributes<'static>,
    name: &str,
) -> Result<Option<Handle>> {
    let bytes = class.file().and_then(|file| attributes.raw(&file.pool, name));
    bytes.map(|bytes| arrays::of_primitives(thread, BasicType::Byte, bytes)).transpose()
}

fn generic_signature(thread: &mut Thread, class: &Class, attributes: Attributes<'static>) -> Result<Option<Handle>> {
    let signature = class.file().and_then(|file| attributes.signature(&file.pool).ok()?);
    signature.map(|signature| strings::new(thread, signature)).transpose()
}

//! Java arrays from Rust's collections, and back.
#![forbid(unsafe_code)]

use crease_classfile::BasicType;

use super::convert::Outcome;
use crate::class::Class;
use crate::heap::{Handle, Obj, Primitive};
use crate::jdk::strings;
use crate::thread::Thread;
use crate::{Result, core};

/// An array of `component`, with what `make` gives for each item.
pub(super) fn of<T, R: Outcome>(
    thread: &mut Thread,
    component: &'static Class,
    items: &[T],
    mut make: impl FnMut(&mut Thread, &T) -> R,
) -> Result<Handle> {
    let class = component.array_class(thread);
    let array = thread.new_array(class, items.len() as i32)?;
    for (item, position) in items.iter().zip(0..) {
        thread.scope(|thread| {
            let element = make(thread, item).into_value()?.reference();
            array.get(thread).set_element(position, element.map(|element| element.get(thread)));
            Ok(())
        })?;
    }
    Ok(array)
}

pub(super) fn of_handles(thread: &mut Thread, component: &'static Class, handles: &[Handle]) -> Result<Handle> {
    of(thread, component, handles, |_, handle| *handle)
}

pub(super) fn of_classes(thread: &mut Thread, classes: &[&'static Class]) -> Result<Handle> {
    of(thread, core().class, classes, |_, class| *class)
}

pub(super) fn of_strings(thread: &mut Thread, texts: &[impl AsRef<str>]) -> Result<Handle> {
    of(thread, core().string, texts, |thread, text| strings::new(thread, text.as_ref()))
}

pub(super) fn of_primitives<T: Primitive>(thread: &mut Thread, ty: BasicType, values: &[T]) -> Result<Handle> {
    let array = thread.new_array(Class::primitive_array(ty), values.len() as i32)?;
    array.get(thread).elements().iter().zip(values).for_each(|(cell, value)| cell.set(*value));
    Ok(array)
}

/// The elements of an array of references.
pub(super) fn elements(array: Obj<'_>) -> impl Iterator<Item = Option<Obj<'_>>> {
    (0..array.length()).map(move |position| array.element(position))
}

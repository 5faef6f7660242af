//! Java arrays from Rust's collections, and back.
#![forbid(unsafe_code)]

use crease_classfile::BasicType;

use crate::heap::Handle;
use crate::layout::{Obj, Primitive};
use crate::runtime::Result;
use crate::runtime::class::Class;
use crate::runtime::jdk::{core, strings};
use crate::runtime::thread::Thread;

/// An array of `component`, with what `make` gives for each item.
pub(super) fn of<'s, T>(
    thread: &mut Thread<'s>,
    component: &'static Class,
    items: &[T],
    mut make: impl for<'i> FnMut(&mut Thread<'i>, &'i T) -> Result<Handle<'i>>,
) -> Result<Handle<'s>> {
    of_nullable(thread, component, items, |thread, item| make(thread, item).map(Some))
}

pub(super) fn of_nullable<'s, T>(
    thread: &mut Thread<'s>,
    component: &'static Class,
    items: &[T],
    mut make: impl for<'i> FnMut(&mut Thread<'i>, &'i T) -> Result<Option<Handle<'i>>>,
) -> Result<Handle<'s>> {
    let class = component.array_class(thread);
    let array = thread.new_array(class, items.len() as i32)?;
    for (item, position) in items.iter().zip(0..) {
        thread.scope(|thread| {
            let element = make(thread, item)?;
            array.get(thread).set_element(position, element.map(|element| element.get(thread)));
            Ok(())
        })?;
    }
    Ok(array)
}

pub(super) fn of_handles<'s>(
    thread: &mut Thread<'s>,
    component: &'static Class,
    handles: &[Handle],
) -> Result<Handle<'s>> {
    of(thread, component, handles, |_, handle| Ok(*handle))
}

pub(super) fn of_classes<'s>(thread: &mut Thread<'s>, classes: &[&'static Class]) -> Result<Handle<'s>> {
    of(thread, core().class, classes, |_, class| Ok(class.mirror()))
}

pub(super) fn of_strings<'s>(thread: &mut Thread<'s>, texts: &[impl AsRef<str>]) -> Result<Handle<'s>> {
    of(thread, core().string, texts, |thread, text| strings::new(thread, text.as_ref()))
}

pub(super) fn of_primitives<'s, T: Primitive>(
    thread: &mut Thread<'s>,
    ty: BasicType,
    values: &[T],
) -> Result<Handle<'s>> {
    let array = thread.new_array(Class::primitive_array(ty), values.len() as i32)?;
    array.get(thread).elements().write(values.iter().copied());
    Ok(array)
}

/// The elements of an array of references.
pub(super) fn elements(array: Obj<'_>) -> impl Iterator<Item = Option<Obj<'_>>> {
    (0..array.length()).map(move |position| array.element(position))
}

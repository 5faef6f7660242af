//! `System.arraycopy`, with HotSpot's messages.

use std::ptr;

use super::class::Class;
use super::thread::Thread;
use super::{Error, Result};
use crate::heap::Handle;
use crate::layout::object::REFERENCE_SIZE;
use crate::layout::{Obj, Shape, bulk, cards};

type Fault = (Error, String);

#[inline]
pub(crate) fn arraycopy(
    thread: &mut Thread,
    from: Handle,
    from_start: i32,
    to: Handle,
    to_start: i32,
    length: i32,
) -> Result<()> {
    let copied = copy(from.get(thread), from_start, to.get(thread), to_start, length);
    copied.map_err(|(error, message)| thread.throw(error, format_args!("arraycopy: {message}")))
}

#[inline]
pub(crate) fn copy(from: Obj<'_>, from_start: i32, to: Obj<'_>, to_start: i32, length: i32) -> Result<(), Fault> {
    let source = from.class();
    let target = to.class();
    let shift = match (source.layout.shape, target.layout.shape) {
        (Shape::PrimitiveArray { shift }, _) if source == target => shift,
        (Shape::ObjectArray, Shape::ObjectArray) => REFERENCE_SIZE.ilog2() as u8,
        _ => return Err(wrong_types(source, target)),
    };
    let fits = |array: Obj<'_>, start: i32| start as u32 + length as u32 <= array.length();
    if from_start | to_start | length < 0 || !fits(from, from_start) || !fits(to, to_start) {
        return Err(out_of_bounds([("source", from, from_start), ("destination", to, to_start)], length));
    }
    let from_start = from_start as u32;
    let to_start = to_start as u32;
    let length = length as u32;
    if source != target && !source.is_subtype_of(target) {
        return copy_checked(from, from_start, to, to_start, length);
    }
    let size = (length as usize) << shift;
    let from = from.element_address(from_start, 1 << shift);
    let to = to.element_address(to_start, 1 << shift);
    // SAFETY: both ranges are inside their arrays, and the target can hold every element of the source.
    unsafe { bulk::copy(ptr::with_exposed_provenance(from), ptr::with_exposed_provenance_mut(to), size) };
    if target.layout.shape == Shape::ObjectArray {
        cards::mark_range(to, size);
    }
    Ok(())
}

/// Copies up to the first element that does not fit. The arrays are of different classes, so they do not overlap.
fn copy_checked(from: Obj<'_>, from_start: u32, to: Obj<'_>, to_start: u32, length: u32) -> Result<(), Fault> {
    let component = |array: Obj<'_>| array.class().component().expect("an array");
    let held = component(from);
    let wanted = component(to);
    for step in 0..length {
        let element = from.element(from_start + step);
        if element.is_some_and(|element| !element.is_instance_of(wanted)) {
            let message = match wanted.is_subtype_of(held) {
                true => format!(
                    "element type mismatch: can not cast one of the elements of {held}[] \
                     to the type of the destination array, {wanted}"
                ),
                false => format!("type mismatch: can not copy {held}[] into {wanted}[]"),
            };
            return Err((Error::ArrayStore, message));
        }
        to.set_element(to_start + step, element);
    }
    Ok(())
}

#[cold]
fn wrong_types(source: &Class, target: &Class) -> Fault {
    let message = match (source.is_array(), target.is_array()) {
        (false, _) => format!("source type {source} is not an array"),
        (_, false) => format!("destination type {target} is not an array"),
        _ => format!("type mismatch: can not copy {}[] into {}[]", contents(source), contents(target)),
    };
    (Error::ArrayStore, message)
}

#[cold]
fn out_of_bounds(ends: [(&str, Obj<'_>, i32); 2], length: i32) -> Fault {
    let describe = |array: Obj<'_>| format!("out of bounds for {}[{}]", contents(array.class()), array.length());
    let negative = ends.iter().find(|(_, _, start)| *start < 0);
    let last = |start: i32| i64::from(start) + i64::from(length);
    let overrun = ends.iter().find(|(_, array, start)| length >= 0 && last(*start) > array.length().into());
    let message = match (negative, overrun) {
        (Some(&(end, array, start)), _) => format!("{end} index {start} {}", describe(array)),
        (None, Some(&(end, array, start))) => format!("last {end} index {} {}", last(start), describe(array)),
        (None, None) => format!("length {length} is negative"),
    };
    (Error::ArrayIndexOutOfBounds, message)
}

fn contents(array: &Class) -> &'static str {
    array.component().filter(|component| component.is_primitive()).map_or("object array", Class::name)
}

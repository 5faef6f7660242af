//! Arrays. One function serves all primitive types where the array's class tells the size of an element.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::{iter, ptr};

use crease_classfile::BasicType;

use super::env::Caller;
use super::references::Object;
use crate::heap::Handle;
use crate::layout::object::DATA_OFFSET;
use crate::layout::{Obj, Shape, bulk};
use crate::runtime::class::Class;
use crate::runtime::collection::critical;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

/// The modes of `Release<Type>ArrayElements` that do only half of the work.
const COMMIT: i32 = 1;
const ABORT: i32 = 2;

/// Stands for the elements of an empty array, since null means failure. It need not be released.
static NO_ELEMENTS: [u64; 1] = [0];

/// Where C code wants to be told whether it got a copy.
pub(super) type IsCopy<'a> = Option<&'a mut MaybeUninit<bool>>;

/// The positions from `start` on, if there are `count` of them below `length`.
pub(super) fn span(start: i32, count: i32, length: usize) -> Option<Range<usize>> {
    let start = usize::try_from(start).ok()?;
    Some(start..start + usize::try_from(count).ok()?).filter(|range| range.end <= length)
}

/// A copy in memory from `malloc`.
pub(super) fn copy_out<T>(thread: &mut Thread, items: &[T], is_copy: IsCopy<'_>) -> Result<*mut c_void> {
    let copy = allocate_copy(thread, size_of_val(items), is_copy)?;
    // SAFETY: the memory is fresh, and that large.
    unsafe { ptr::copy_nonoverlapping(items.as_ptr(), copy.cast(), items.len()) };
    Ok(copy)
}

fn allocate_copy(thread: &mut Thread, size: usize, is_copy: IsCopy<'_>) -> Result<*mut c_void> {
    // SAFETY: any size may be asked for. It is never 0, since null means failure.
    let memory = unsafe { libc::malloc(size.max(1)) };
    if memory.is_null() {
        return Err(thread.throw(Error::OutOfMemory, format_args!("no native memory for a copy of {size} bytes")));
    }
    tell(is_copy, true);
    Ok(memory)
}

fn tell(is_copy: IsCopy<'_>, answer: bool) {
    if let Some(is_copy) = is_copy {
        is_copy.write(answer);
    }
}

/// The address and size in bytes of some elements of an array of primitives, good until the next safepoint.
fn bytes(array: Obj<'_>, range: Range<usize>) -> (*mut u8, usize) {
    let Shape::PrimitiveArray { shift } = array.class().layout.shape else {
        panic!("a {} is no array of primitives", array.class())
    };
    (array.pointer::<u8>(DATA_OFFSET).wrapping_add(range.start << shift), range.len() << shift)
}

fn all_bytes(array: Obj<'_>) -> (*mut u8, usize) {
    bytes(array, 0..array.length() as usize)
}

fn checked_bytes(thread: &mut Thread, array: Object, start: i32, count: i32) -> Result<(*mut u8, usize)> {
    let array = array.required(thread)?;
    let length = array.get(thread).length();
    let message = match span(start, count, length as usize) {
        Some(range) => return Ok(bytes(array.get(thread), range)),
        None if count < 0 => format!("Length {count} is negative"),
        None => {
            format!("Array region {start}..{} out of bounds for length {length}", i64::from(start) + i64::from(count))
        }
    };
    Err(thread.throw(Error::ArrayIndexOutOfBounds, message))
}

fn checked_position(thread: &mut Thread, array: Handle, index: i32) -> Result<u32> {
    let length = array.get(thread).length();
    let position = u32::try_from(index).ok().filter(|position| *position < length);
    position.ok_or_else(|| {
        thread.throw(Error::ArrayIndexOutOfBounds, format_args!("Index {index} out of bounds for length {length}"))
    })
}

fn store(thread: &mut Thread, array: Handle, position: u32, value: Object) -> Result<()> {
    let component = array.get(thread).class().component().expect("an array");
    if let Some(class) = value.get(thread).map(Obj::class).filter(|class| !class.is_subtype_of(component)) {
        let element = component.element();
        let brackets = "[]".repeat(component.dimensions());
        let message = format!("type mismatch: can not store {class} to {element}[{position}]{brackets}");
        return Err(thread.throw(Error::ArrayStore, message));
    }
    array.get(thread).set_element(position, value.get(thread));
    Ok(())
}

pub(super) extern "C" fn length(caller: Caller, array: Object) -> i32 {
    caller.run(|thread| Ok(array.required(thread)?.get(thread).length() as i32))
}

pub(super) extern "C" fn new_of_objects(caller: Caller, length: i32, component: Object, initial: Object) -> Object {
    caller.make(|thread| {
        let component = component.class(thread)?;
        let element = iter::successors(Some(component), |class| class.component()).last().unwrap_or(component);
        element.initialise(thread)?;
        let array = thread.new_array(component.array_class(thread), length)?;
        if initial.get(thread).is_some() {
            (0..length as u32).try_for_each(|position| store(thread, array, position, initial))?;
        }
        Ok(array)
    })
}

pub(super) extern "C" fn element(caller: Caller, array: Object, index: i32) -> Object {
    caller.make_nullable(|thread| {
        let array = array.required(thread)?;
        let position = checked_position(thread, array, index)?;
        Ok(array.get(thread).element(position).map(|element| thread.handle(element)))
    })
}

pub(super) extern "C" fn set_element(caller: Caller, array: Object, index: i32, value: Object) {
    caller.run(|thread| {
        let array = array.required(thread)?;
        let position = checked_position(thread, array, index)?;
        store(thread, array, position, value)
    });
}

/// `LETTER` is the descriptor of the elements.
pub(super) extern "C" fn new<const LETTER: u8>(caller: Caller, length: i32) -> Object {
    let element = const { BasicType::from_letter(LETTER).unwrap() };
    caller.make(|thread| thread.new_array(Class::primitive_array(element), length))
}

pub(super) extern "C" fn elements(caller: Caller, array: Object, is_copy: IsCopy<'_>) -> *mut c_void {
    caller.run(|thread| {
        let (data, size) = all_bytes(array.required(thread)?.get(thread));
        if size == 0 {
            tell(is_copy, false);
            return Ok(NO_ELEMENTS.as_ptr().cast_mut().cast());
        }
        let copy = allocate_copy(thread, size, is_copy)?;
        // SAFETY: both are that large, and nothing has thrown, so the array has not moved.
        unsafe { bulk::copy(data, copy.cast(), size) };
        Ok(copy)
    })
}

pub(super) unsafe extern "C" fn release_elements(caller: Caller, array: Object, copy: *mut c_void, mode: i32) {
    caller.run(|thread| {
        let (data, size) = all_bytes(array.required(thread)?.get(thread));
        if size == 0 {
            return Ok(());
        }
        // SAFETY: JNI asks for a copy that `elements` made of this array.
        unsafe {
            if mode != ABORT {
                bulk::copy(copy.cast(), data, size);
            }
            if mode != COMMIT {
                libc::free(copy);
            }
        }
        Ok(())
    });
}

pub(super) unsafe extern "C" fn region(caller: Caller, array: Object, start: i32, count: i32, out: *mut u8) {
    caller.run(|thread| {
        // SAFETY: JNI asks for room for that many elements.
        checked_bytes(thread, array, start, count).map(|(data, size)| unsafe { bulk::copy(data, out, size) })
    });
}

pub(super) unsafe extern "C" fn set_region(caller: Caller, array: Object, start: i32, count: i32, source: *const u8) {
    caller.run(|thread| {
        // SAFETY: JNI asks for that many elements.
        checked_bytes(thread, array, start, count).map(|(data, size)| unsafe { bulk::copy(source, data, size) })
    });
}

pub(super) extern "C" fn enter_critical(caller: Caller, array: Object, is_copy: IsCopy<'_>) -> *mut u8 {
    caller.run(|thread| {
        let array = array.required(thread)?;
        critical::enter(thread);
        let (data, _) = all_bytes(array.get(thread));
        tell(is_copy, false);
        Ok(data)
    })
}

pub(super) extern "C" fn exit_critical(caller: Caller) {
    caller.running(critical::exit);
}

//! Strings, as UTF-16 and as modified UTF-8. C code always gets a copy.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use crease_classfile::mutf8;

use super::arrays::{IsCopy, copy_out, span};
use super::env::Caller;
use super::references::Object;
use crate::jdk::strings::{self, Units};
use crate::thread::Thread;
use crate::{Error, Result};

/// A `const char *` in modified UTF-8, as an argument from C code.
#[repr(transparent)]
pub(super) struct Text(*const c_char);

impl Text {
    fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: JNI asks for a terminated string, which lasts for the call.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub(super) fn get(&self) -> Option<Cow<'_, str>> {
        self.bytes().map(|bytes| {
            str::from_utf8(bytes).map_or_else(|_| String::from_utf16_lossy(&decode(bytes)).into(), Cow::from)
        })
    }

    pub(super) fn required(&self, thread: &mut Thread) -> Result<Cow<'_, str>> {
        self.get().ok_or_else(|| thread.throw_bare(Error::NullPointer))
    }
}

/// JNI has no way to reject malformed text, which in practice is standard UTF-8.
fn decode(bytes: &[u8]) -> Vec<u16> {
    mutf8::decode(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).encode_utf16().collect())
}

fn units(thread: &mut Thread, string: Object) -> Result<Units> {
    Ok(strings::to_utf16(string.required(thread)?.get(thread)))
}

fn units_within(thread: &mut Thread, string: Object, start: i32, count: i32) -> Result<Units> {
    let units = units(thread, string)?;
    let range = span(start, count, units.len()).ok_or_else(|| thread.throw_bare(Error::StringIndexOutOfBounds))?;
    Ok(units[range].into())
}

fn terminated_utf(units: Units) -> Vec<u8> {
    let mut bytes = mutf8::encode(units);
    bytes.push(0);
    bytes
}

pub(super) extern "C" fn new(caller: Caller, units: *const u16, length: i32) -> Object {
    caller.make(|thread| match usize::try_from(length) {
        Ok(0) => strings::from_utf16(thread, &[]),
        // SAFETY: JNI asks for that many units.
        Ok(length) => strings::from_utf16(thread, unsafe { slice::from_raw_parts(units, length) }),
        Err(_) => Err(thread.throw(Error::NegativeArraySize, length)),
    })
}

pub(super) extern "C" fn new_utf(caller: Caller, text: Text) -> Object {
    caller.make(|thread| text.bytes().map(|bytes| strings::from_utf16(thread, &decode(bytes))).transpose())
}

pub(super) extern "C" fn length(caller: Caller, string: Object) -> i32 {
    caller.run(|thread| Ok(strings::length(string.required(thread)?.get(thread)) as i32))
}

pub(super) extern "C" fn utf_length(caller: Caller, string: Object) -> i32 {
    i32::try_from(long_utf_length(caller, string)).unwrap_or(i32::MAX)
}

pub(super) extern "C" fn long_utf_length(caller: Caller, string: Object) -> i64 {
    caller.run(|thread| Ok(mutf8::encode(units(thread, string)?).len() as i64))
}

pub(super) extern "C" fn chars(caller: Caller, string: Object, is_copy: IsCopy<'_>) -> *mut c_void {
    caller.run(|thread| {
        // JNI promises no terminator here, but HotSpot gives one.
        let mut units = units(thread, string)?;
        units.push(0);
        copy_out(thread, &units, is_copy)
    })
}

pub(super) extern "C" fn utf_chars(caller: Caller, string: Object, is_copy: IsCopy<'_>) -> *mut c_void {
    caller.run(|thread| units(thread, string).and_then(|units| copy_out(thread, &terminated_utf(units), is_copy)))
}

pub(super) extern "C" fn release(_: Caller, _string: Object, copy: *mut c_void) {
    // SAFETY: JNI asks for a pointer that `copy_out` gave.
    unsafe { libc::free(copy) };
}

pub(super) extern "C" fn region(caller: Caller, string: Object, start: i32, count: i32, out: *mut u16) {
    caller.run(|thread| {
        // SAFETY: JNI asks for room for that many units.
        units_within(thread, string, start, count).map(|units| unsafe { ptr::copy(units.as_ptr(), out, units.len()) })
    });
}

pub(super) extern "C" fn utf_region(caller: Caller, string: Object, start: i32, count: i32, out: *mut u8) {
    caller.run(|thread| {
        let bytes = terminated_utf(units_within(thread, string, start, count)?);
        if !out.is_null() {
            // SAFETY: JNI asks for room for the text, and callers allow for the terminator that HotSpot writes.
            unsafe { ptr::copy(bytes.as_ptr(), out, bytes.len()) };
        }
        Ok(())
    });
}

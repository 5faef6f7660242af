//! Strings, as UTF-16 and as modified UTF-8. C code always gets a copy.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use crease_classfile::mutf8;

use super::arrays::{IsCopy, copy_out, span};
use super::env::Caller;
use super::references::Object;
use crate::runtime::jdk::strings::{self, Units};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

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

/// JNI has no way to reject malformed text. In practice that is standard UTF-8, or else Latin-1.
fn decode(mut bytes: &[u8]) -> Units {
    if bytes.is_ascii() {
        return Units::from_vec(bytes.iter().copied().map(u16::from).collect());
    }
    let mut units = Units::with_capacity(bytes.len());
    let low = |byte: u8, bits: u32| u32::from(byte) & ((1 << bits) - 1);
    loop {
        let (code, length) = match *bytes {
            [] => return units,
            [a @ 0xc0..=0xdf, b @ 0x80..=0xbf, ..] => (low(a, 5) << 6 | low(b, 6), 2),
            [a @ 0xe0..=0xef, b @ 0x80..=0xbf, c @ 0x80..=0xbf, ..] => {
                (low(a, 4) << 12 | low(b, 6) << 6 | low(c, 6), 3)
            }
            [a @ 0xf0..=0xf4, b @ 0x80..=0xbf, c @ 0x80..=0xbf, d @ 0x80..=0xbf, ..] => {
                (low(a, 3) << 18 | low(b, 6) << 12 | low(c, 6) << 6 | low(d, 6), 4)
            }
            [byte, ..] => (byte.into(), 1),
        };
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => {
                let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
            }
        }
        bytes = &bytes[length..];
    }
}

fn units(thread: &mut Thread, string: Object) -> Result<Units> {
    Ok(strings::to_utf16(string.required(thread)?.get(thread)))
}

fn units_within(thread: &mut Thread, string: Object, start: i32, count: i32) -> Result<Units> {
    let string = string.required(thread)?;
    let length = strings::length(string.get(thread)) as usize;
    let range = span(start, count, length).ok_or_else(|| thread.throw_bare(Error::StringIndexOutOfBounds))?;
    Ok(strings::part_to_utf16(string.get(thread), range))
}

fn terminated_utf(units: Units) -> Vec<u8> {
    let mut bytes = mutf8::encode(&units);
    bytes.push(0);
    bytes
}

pub(super) unsafe extern "C" fn new(caller: Caller, units: *const u16, length: i32) -> Object {
    caller.make(|thread| match usize::try_from(length) {
        Ok(0) => strings::from_utf16(thread, &[]),
        // SAFETY: JNI asks for that many units.
        Ok(length) => strings::from_utf16(thread, unsafe { slice::from_raw_parts(units, length) }),
        Err(_) => Err(thread.throw(Error::NegativeArraySize, length)),
    })
}

pub(super) extern "C" fn new_utf(caller: Caller, text: Text) -> Object {
    caller.make_nullable(|thread| text.bytes().map(|bytes| strings::from_utf16(thread, &decode(bytes))).transpose())
}

pub(super) extern "C" fn length(caller: Caller, string: Object) -> i32 {
    caller.run(|thread| Ok(strings::length(string.required(thread)?.get(thread)) as i32))
}

pub(super) extern "C" fn utf_length(caller: Caller, string: Object) -> i32 {
    i32::try_from(long_utf_length(caller, string)).unwrap_or(i32::MAX)
}

pub(super) extern "C" fn long_utf_length(caller: Caller, string: Object) -> i64 {
    caller.run(|thread| Ok(mutf8::encode(&units(thread, string)?).len() as i64))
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

pub(super) unsafe extern "C" fn release(_: Caller, _string: Object, copy: *mut c_void) {
    // SAFETY: JNI asks for a pointer that `copy_out` gave.
    unsafe { libc::free(copy) };
}

pub(super) unsafe extern "C" fn region(caller: Caller, string: Object, start: i32, count: i32, out: *mut u16) {
    caller.run(|thread| {
        // SAFETY: JNI asks for room for that many units.
        units_within(thread, string, start, count).map(|units| unsafe { ptr::copy(units.as_ptr(), out, units.len()) })
    });
}

pub(super) unsafe extern "C" fn utf_region(caller: Caller, string: Object, start: i32, count: i32, out: *mut u8) {
    caller.run(|thread| {
        let bytes = terminated_utf(units_within(thread, string, start, count)?);
        if !out.is_null() {
            // SAFETY: JNI asks for room for the text, and callers allow for the terminator that HotSpot writes.
            unsafe { ptr::copy(bytes.as_ptr(), out, bytes.len()) };
        }
        Ok(())
    });
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn text_that_is_not_modified_utf8_is_read_as_it_was_meant() {
        let cases: [(&[u8], &str); 4] = [
            (b"a\xc0\x80\xed\xa0\xbd\xed\xb8\x80", "a\0😀"),
            ("é€😀!".as_bytes(), "é€😀!"),
            (b"caf\xe9 \xfcber\xc3", "café überÃ"),
            (b"\xf4\xbf\xbf\xbf", "\u{fffd}"),
        ];
        for (bytes, expected) in cases {
            assert_eq!(String::from_utf16(&decode(bytes)).unwrap(), expected);
        }
    }
}

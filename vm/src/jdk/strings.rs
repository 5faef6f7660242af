//! `java.lang.String`: converting to and from Rust, and the intern table.
#![forbid(unsafe_code)]

use std::cell::Cell;
use std::sync::LazyLock;

use crease_classfile::BasicType;
use crease_classfile::mutf8::Text;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::core;
use super::known::{STRING_CODER, STRING_VALUE};
use crate::Result;
use crate::class::Class;
use crate::heap::{Handle, Obj, Root, permanent};
use crate::thread::Thread;

const LATIN1: u8 = 0;
const UTF16: u8 = 1;

pub(crate) type Units = SmallVec<[u16; 64]>;

static INTERNED: LazyLock<Mutex<FxHashMap<Box<[u16]>, Root>>> = LazyLock::new(Mutex::default);

pub(crate) fn new(thread: &mut Thread, text: &str) -> Result<Handle> {
    from_utf16(thread, &text.encode_utf16().collect::<Units>())
}

pub(crate) fn from_utf16(thread: &mut Thread, units: &[u16]) -> Result<Handle> {
    let coder = coder_for(units);
    let length = i32::try_from(units.len() << coder).unwrap_or(i32::MAX);
    let bytes = thread.new_array(Class::primitive_array(BasicType::Byte), length)?;
    let string = thread.new_instance(core().string)?;
    fill(string.get(thread), bytes.get(thread), units, coder);
    Ok(string)
}

pub(crate) fn to_utf16(string: Obj<'_>) -> Units {
    let bytes = STRING_VALUE.get(string).map_or(&[][..], Obj::elements::<u8>);
    match STRING_CODER.get(string) {
        LATIN1 => bytes.iter().map(|byte| byte.get().into()).collect(),
        _ => bytes.chunks_exact(2).map(|pair| u16::from_ne_bytes([pair[0].get(), pair[1].get()])).collect(),
    }
}

/// In UTF-16 units.
pub(crate) fn length(string: Obj<'_>) -> u32 {
    STRING_VALUE.get(string).map_or(0, Obj::length) >> STRING_CODER.get(string)
}

/// A lone surrogate becomes U+FFFD.
pub(crate) fn to_string(string: Obj<'_>) -> String {
    String::from_utf16_lossy(&to_utf16(string))
}

/// `String.intern`.
pub(crate) fn intern(string: Obj<'_>) -> Root {
    interned(&to_utf16(string), || string)
}

/// The interned string of this content. A new one is permanent, so this never collects.
pub(crate) fn literal(text: Text<'_>) -> Root {
    permanent_string(&text.utf16().collect::<Units>())
}

/// As [`literal`], for a name.
pub(crate) fn symbol(text: &str) -> Handle {
    permanent_string(&text.encode_utf16().collect::<Units>()).handle()
}

fn permanent_string(units: &[u16]) -> Root {
    interned(units, || {
        let coder = coder_for(units);
        let bytes = permanent::new_array(Class::primitive_array(BasicType::Byte), (units.len() as u32) << coder);
        let string = permanent::new_instance(core().string);
        fill(string, bytes, units, coder);
        string
    })
}

fn interned<'t>(units: &[u16], create: impl FnOnce() -> Obj<'t>) -> Root {
    let mut table = INTERNED.lock();
    table.get(units).copied().unwrap_or_else(|| *table.entry(units.into()).or_insert(Root::new(create())))
}

fn coder_for(units: &[u16]) -> u8 {
    if units.iter().all(|unit| *unit <= 0xff) { LATIN1 } else { UTF16 }
}

fn fill(string: Obj<'_>, bytes: Obj<'_>, units: &[u16], coder: u8) {
    let cells = bytes.elements::<u8>().iter();
    match coder {
        LATIN1 => cells.zip(units).for_each(|(cell, unit)| cell.set(*unit as u8)),
        _ => cells.zip(units.iter().flat_map(|unit| unit.to_ne_bytes())).for_each(|(cell, byte)| Cell::set(cell, byte)),
    }
    STRING_VALUE.set(string, Some(bytes));
    STRING_CODER.set(string, coder);
}

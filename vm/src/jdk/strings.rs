//! `java.lang.String`: converting to and from Rust, and the intern table.
#![forbid(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;
use std::sync::LazyLock;

use crease_classfile::BasicType;
use crease_classfile::mutf8::{self, Text};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::core;
use super::known::{STRING_CODER, STRING_VALUE};
use crate::Result;
use crate::class::Class;
use crate::heap::{Handle, Obj, Root, Weak, permanent};
use crate::thread::Thread;

const LATIN1: u8 = 0;
const UTF16: u8 = 1;

pub(crate) type Units = SmallVec<[u16; 64]>;

static INTERNED: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);

/// The keys are modified UTF-8, so that a literal is looked up just as its class file spells it.
#[derive(Default)]
struct Table {
    /// The literals and names, which last as long as their classes.
    kept: FxHashMap<Box<[u8]>, Root>,
    /// What only `String.intern` has asked for, and the collector may take.
    weak: FxHashMap<Box<[u8]>, Weak>,
    /// How many of those were left when the dead ones were last dropped.
    survivors: usize,
}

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
    part_to_utf16(string, 0..length(string) as usize)
}

pub(crate) fn part_to_utf16(string: Obj<'_>, units: Range<usize>) -> Units {
    let coder = STRING_CODER.get(string);
    let all = STRING_VALUE.get(string).map_or(&[][..], Obj::elements::<u8>);
    let bytes = &all[units.start << coder..units.end << coder];
    match coder {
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
pub(crate) fn intern(thread: &Thread, string: Handle) -> Handle {
    let key = mutf8::encode(to_utf16(string.get(thread)));
    let Table { kept, weak, survivors } = &mut *INTERNED.lock();
    let known = kept.get(&*key).map(|root| root.handle()).or_else(|| weak.get(&*key).map(|entry| entry.handle()));
    if let Some(known) = known.and_then(|known| known.try_get(thread)) {
        return thread.handle(known);
    }
    if let Some(dead) = weak.insert(key.into(), Weak::new(string.get(thread))) {
        dead.release();
    }
    if weak.len() > 2 * *survivors {
        weak.extract_if(|_, entry| entry.is_cleared()).for_each(|(_, dead)| dead.release());
        *survivors = weak.len();
    }
    string
}

/// The interned string of this content. A new one is permanent, so this never collects.
pub(crate) fn literal(text: Text<'_>) -> Root {
    kept(text.bytes()).unwrap_or_else(|| permanent_string(&text.utf16().collect::<Units>()))
}

/// As [`literal`], for a name.
pub(crate) fn symbol(text: &str) -> Handle {
    kept(text.as_bytes()).unwrap_or_else(|| permanent_string(&text.encode_utf16().collect::<Units>())).handle()
}

/// Standard UTF-8 finds the same string as modified UTF-8 does, or none.
#[inline]
fn kept(spelling: &[u8]) -> Option<Root> {
    INTERNED.lock().kept.get(spelling).copied()
}

fn permanent_string(units: &[u16]) -> Root {
    let create = || {
        let coder = coder_for(units);
        let bytes = permanent::new_array(Class::primitive_array(BasicType::Byte), (units.len() as u32) << coder);
        let string = permanent::new_instance(core().string);
        fill(string, bytes, units, coder);
        Root::new(string)
    };
    let key = mutf8::encode(units.iter().copied()).into_boxed_slice();
    let Table { kept, weak, .. } = &mut *INTERNED.lock();
    *kept.entry(key).or_insert_with_key(|key| weak.remove(key).and_then(Weak::into_root).unwrap_or_else(create))
}

fn coder_for(units: &[u16]) -> u8 {
    if crate::vm().options.compact_strings && units.iter().all(|unit| *unit <= 0xff) { LATIN1 } else { UTF16 }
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

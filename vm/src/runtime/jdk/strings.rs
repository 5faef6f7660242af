//! `java.lang.String`: converting to and from Rust, and the intern table.

use std::ops::Range;

use crease_classfile::BasicType;
use crease_classfile::mutf8::{self, Text};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::core;
use super::known::{STRING_CODER, STRING_VALUE};
use crate::base::locks::{Lock, rank};
use crate::heap::{Handle, NewObject, Root, Weak};
use crate::layout::Obj;
use crate::runtime::class::Class;
use crate::runtime::thread::Thread;
use crate::runtime::{Result, vm};

const LATIN1: u8 = 0;
const UTF16: u8 = 1;

pub(crate) type Units = SmallVec<[u16; 64]>;

#[derive(Default)]
pub(in crate::runtime) struct InternTable(Lock<rank::Strings, Table>);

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

pub(crate) fn new<'s>(thread: &mut Thread<'s>, text: &str) -> Result<Handle<'s>> {
    from_utf16(thread, &text.encode_utf16().collect::<Units>())
}

pub(crate) fn from_utf16<'s>(thread: &mut Thread<'s>, units: &[u16]) -> Result<Handle<'s>> {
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
    let all = STRING_VALUE.get(string).map(Obj::elements::<u8>).unwrap_or_default();
    let bytes = all.range(units.start << coder..units.end << coder).expect("the string is that long");
    match coder {
        LATIN1 => bytes.iter().map(u16::from).collect(),
        _ => bytes.groups().map(u16::from_ne_bytes).collect(),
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
pub(crate) fn intern<'s>(thread: &Thread<'s>, string: Handle<'s>) -> Handle<'s> {
    let heap = &vm().heap;
    let key = mutf8::encode(&to_utf16(string.get(thread)));
    let Table { kept, weak, survivors } = &mut *vm().strings.0.lock();
    if let Some(root) = kept.get(&*key) {
        return root.handle();
    }
    if let Some(known) = weak.get(&*key).and_then(|entry| entry.get(thread)) {
        return thread.handle(known);
    }
    if let Some(dead) = weak.insert(key.into(), heap.keep_weakly(string.get(thread))) {
        heap.release_weak(dead);
    }
    if weak.len() > 2 * *survivors {
        for (_, dead) in weak.extract_if(|_, entry| entry.raw().is_null()) {
            heap.release_weak(dead);
        }
        *survivors = weak.len();
    }
    string
}

/// The interned string of this content. A new one is permanent, so this never collects. The caller is a running thread,
/// or holds off the collector.
pub(crate) fn literal(text: Text<'_>) -> Root {
    kept(text.bytes()).unwrap_or_else(|| permanent_string(&text.utf16().collect::<Units>()))
}

/// As [`literal`], for a name.
pub(crate) fn symbol(text: &str) -> Handle<'static> {
    symbol_root(text).handle()
}

/// The same, for any thread to keep.
pub(crate) fn symbol_root(text: &str) -> Root {
    kept(text.as_bytes()).unwrap_or_else(|| permanent_string(&text.encode_utf16().collect::<Units>()))
}

/// Standard UTF-8 finds the same string as modified UTF-8 does, or none.
#[inline]
fn kept(spelling: &[u8]) -> Option<Root> {
    vm().strings.0.lock().kept.get(spelling).copied()
}

fn permanent_string(units: &[u16]) -> Root {
    let heap = &vm().heap;
    let key = mutf8::encode(units).into_boxed_slice();
    let Table { kept, weak, .. } = &mut *vm().strings.0.lock();
    *kept.entry(key).or_insert_with_key(|key| {
        let earlier = weak.remove(key);
        // SAFETY: the callers of `literal` and `symbol` keep the collector from running.
        let string = unsafe { earlier.as_ref().and_then(|weak| Obj::new(weak.raw())).unwrap_or_else(|| create(units)) };
        earlier.into_iter().for_each(|weak| heap.release_weak(weak));
        heap.keep_for_good(string)
    })
}

/// # Safety
/// No collection runs during `'t`.
unsafe fn create<'t>(units: &[u16]) -> Obj<'t> {
    let coder = coder_for(units);
    let bytes = NewObject::array(&Class::primitive_array(BasicType::Byte).layout, (units.len() as u32) << coder);
    let string = NewObject::instance(&core().string.layout);
    // SAFETY: by the contract.
    let [bytes, string] = [bytes, string].map(|new| unsafe { vm().heap.permanent.allocate(new) });
    fill(string, bytes, units, coder);
    string
}

fn coder_for(units: &[u16]) -> u8 {
    if vm().options.compact_strings && units.iter().fold(0, |all_bits, unit| all_bits | unit) <= 0xff {
        LATIN1
    } else {
        UTF16
    }
}

fn fill(string: Obj<'_>, bytes: Obj<'_>, units: &[u16], coder: u8) {
    let elements = bytes.elements::<u8>();
    match coder {
        LATIN1 => elements.write(units.iter().map(|unit| *unit as u8)),
        _ => elements.write(units.iter().flat_map(|unit| unit.to_ne_bytes())),
    }
    STRING_VALUE.set(string, Some(bytes));
    STRING_CODER.set(string, coder);
}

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
use crate::layout::{Obj, RawRef};
use crate::runtime::class::{Class, Unit};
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
    /// The VM's own texts, and the literals of classes that are never unloaded.
    kept: FxHashMap<Box<[u8]>, Root>,
    /// Other literals and names. They do not move, so only a full collection looks at them, and may take them.
    fixed: FxHashMap<Box<[u8]>, RawRef>,
    /// What `String.intern` has brought, and any collection may take.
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
    let Table { kept, fixed, weak, survivors } = &mut *vm().strings.0.lock();
    if let Some(root) = kept.get(&*key) {
        return root.handle();
    }
    if let Some(&known) = fixed.get(&*key) {
        // SAFETY: the table holds no dead string.
        return thread.handle(unsafe { Obj::new_unchecked(known) });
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

/// The interned string for a text in the file of `class`, in a cell that lasts as long as the class. A new one is
/// permanent, so this never collects. The caller is a running thread, or holds off the collector.
pub(crate) fn literal(class: &Class, text: Text<'static>) -> Root {
    kept(text.bytes()).unwrap_or_else(|| keep_in(class.unit(), text.bytes(), || text.utf16().collect()))
}

/// As [`literal`], for a name.
pub(crate) fn kept_name(class: &Class, text: &'static str) -> Root {
    kept(text.as_bytes()).unwrap_or_else(|| keep_in(class.unit(), text.as_bytes(), || text.encode_utf16().collect()))
}

/// Likewise for one of the VM's own few texts, which is kept for good.
pub(crate) fn symbol(text: &str) -> Handle<'static> {
    kept(text.as_bytes()).unwrap_or_else(|| keep_for_good(&text.encode_utf16().collect::<Units>())).handle()
}

/// Likewise for any text, which is kept only while it is reachable.
pub(crate) fn name<'s>(thread: &Thread<'s>, text: &str) -> Handle<'s> {
    let known = vm().strings.0.lock().fixed.get(text.as_bytes()).copied();
    // SAFETY: the table holds no dead string, and nothing is collected while the thread is borrowed.
    unsafe {
        let known = known.or_else(|| kept(text.as_bytes()).map(|root| root.slot().read())).unwrap_or_default();
        thread.handle(Obj::new(known).unwrap_or_else(|| interned(&text.encode_utf16().collect::<Units>())))
    }
}

/// For a full collection.
pub(in crate::runtime) fn forget_dead(is_live: impl Fn(RawRef) -> bool) {
    vm().strings.0.lock().fixed.retain(|_, string| is_live(*string));
}

/// Standard UTF-8 finds the same string as modified UTF-8 does, or none.
#[inline]
fn kept(spelling: &[u8]) -> Option<Root> {
    vm().strings.0.lock().kept.get(spelling).copied()
}

fn keep_in(unit: &Unit, spelling: &'static [u8], decode: impl FnOnce() -> Units) -> Root {
    if !unit.is_mortal() {
        return keep_for_good(&decode());
    }
    // SAFETY: the callers of `literal` keep the collector from running.
    *unit.strings.lock().entry(spelling).or_insert_with(|| unit.keep(unsafe { interned(&decode()) }))
}

fn keep_for_good(units: &[u16]) -> Root {
    let heap = &vm().heap;
    let key = mutf8::encode(units).into_boxed_slice();
    let Table { kept, fixed, weak, .. } = &mut *vm().strings.0.lock();
    *kept.entry(key).or_insert_with_key(|key| {
        let weak = weak.remove(key);
        let earlier = fixed.remove(key).or(weak.as_ref().map(Weak::raw)).unwrap_or_default();
        weak.into_iter().for_each(|weak| heap.release_weak(weak));
        // SAFETY: the callers of `literal` and `symbol` keep the collector from running.
        heap.keep_for_good(unsafe { Obj::new(earlier).unwrap_or_else(|| create(units)) })
    })
}

/// # Safety
/// No collection runs during `'t`.
unsafe fn interned<'t>(units: &[u16]) -> Obj<'t> {
    let key = mutf8::encode(units).into_boxed_slice();
    let Table { kept, fixed, weak, .. } = &mut *vm().strings.0.lock();
    // SAFETY: by the contract, and the table holds no dead string.
    unsafe {
        let known = kept.get(&key).map(|root| root.slot().read()).or_else(|| weak.get(&key).map(Weak::raw));
        let known = Obj::new(known.unwrap_or_default());
        known.unwrap_or_else(|| Obj::new_unchecked(*fixed.entry(key).or_insert_with(|| create(units).raw())))
    }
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

//! The table of monitors, which headers refer to by index. It grows by chunks, and deflation refills its spares.

use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

use super::inflated::Monitor;
use super::unmounted::Unblocked;
use super::{INFLATED, TAG, TAG_BITS};
use crate::base::locks::{Lock, rank};
use crate::layout::{Obj, RawRef};
use crate::runtime::thread::safepoint::World;

pub(crate) const CHUNK_BITS: u32 = 10;
const CHUNK_LENGTH: u32 = 1 << CHUNK_BITS;
/// More monitors than the heap has room for objects.
const MAX_MONITORS: usize = 1 << 29;
/// Deflating stops the world, so it waits for at least this many monitors.
const FEWEST_TO_DEFLATE: usize = 16 * 1024;

/// The first monitor of each chunk. It is a static because compiled code reads it. Pages that are not in use take no
/// memory.
pub(crate) static CHUNKS: [AtomicPtr<Monitor>; MAX_MONITORS >> CHUNK_BITS] =
    [const { AtomicPtr::new(ptr::null_mut()) }; MAX_MONITORS >> CHUNK_BITS];

#[derive(Default)]
pub(in crate::runtime) struct Monitors {
    table: Lock<rank::Leaf, Table>,
    is_crowded: AtomicBool,
    /// The state of the generator of identity hashes.
    pub(super) last_hash: AtomicU32,
    pub(super) unblocked: Unblocked,
}

#[derive(Default)]
struct Table {
    attached: Vec<Attachment>,
    spare: Vec<u32>,
    /// How many monitors the chunks hold.
    length: u32,
    /// How many stayed attached at the last deflation.
    survivors: usize,
}

struct Attachment {
    index: u32,
    /// Weak: the collector updates it, and clears it once the object is dead.
    object: RawRef,
}

impl Table {
    fn take_spare(&mut self) -> u32 {
        if self.spare.is_empty() {
            let chunk: Box<[Monitor]> = (0..CHUNK_LENGTH).map(|_| Monitor::default()).collect();
            CHUNKS[(self.length >> CHUNK_BITS) as usize].store(Box::leak(chunk).as_mut_ptr(), Release);
            self.spare.extend((self.length..self.length + CHUNK_LENGTH).rev());
            self.length += CHUNK_LENGTH;
        }
        self.spare.pop().expect("just refilled")
    }
}

/// The monitor that an inflated header names.
#[inline]
pub(super) fn in_word(word: u32) -> &'static Monitor {
    at(word >> TAG_BITS)
}

/// The monitor of an object that somebody keeps inflated.
pub(super) fn of_inflated(object: Obj<'_>) -> &'static Monitor {
    let word = object.lock_word().load(Acquire);
    assert_eq!(word & TAG, INFLATED);
    in_word(word)
}

#[inline]
fn at(index: u32) -> &'static Monitor {
    let chunk = CHUNKS[(index >> CHUNK_BITS) as usize].load(Acquire);
    assert!(!chunk.is_null(), "no monitor has the index {index}");
    // SAFETY: a chunk has that many monitors, and is never freed.
    unsafe { &*chunk.add((index % CHUNK_LENGTH) as usize) }
}

impl Monitors {
    /// Gives the object a monitor, unless its header no longer holds `word`.
    pub(super) fn attach(&self, object: Obj<'_>, word: u32) {
        let mut table = self.table.lock();
        let index = table.take_spare();
        at(index).take_over(word);
        match object.lock_word().compare_exchange(word, index << TAG_BITS | INFLATED, AcqRel, Relaxed) {
            Ok(_) => table.attached.push(Attachment { index, object: object.raw() }),
            Err(_) => table.spare.push(index),
        }
        if table.attached.len() >= FEWEST_TO_DEFLATE.max(2 * table.survivors) {
            self.is_crowded.store(true, Relaxed);
        }
    }

    /// Whether it is time to deflate, without waiting for a collection.
    pub(super) fn is_crowded(&self) -> bool {
        self.is_crowded.load(Relaxed)
    }

    /// Frees the monitors that are idle, and those of dead objects.
    pub(in crate::runtime) fn deflate_idle(&self, _stopped: &World) {
        let Table { attached, spare, survivors, .. } = &mut *self.table.lock();
        attached.retain(|&Attachment { index, object }| {
            // SAFETY: the collector keeps the reference up to date, and the world is stopped.
            if let Some(object) = unsafe { Obj::new(object) } {
                let Some(word) = at(index).idle_word() else { return true };
                object.lock_word().store(word, Relaxed);
            }
            spare.push(index);
            false
        });
        *survivors = attached.len();
        self.is_crowded.store(false, Relaxed);
    }

    /// Replaces the reference to each monitor's object by what it now is, or by null.
    pub(in crate::runtime) fn sweep(&self, mut moved_to: impl FnMut(RawRef) -> RawRef) {
        for attachment in &mut self.table.lock().attached {
            if !attachment.object.is_null() {
                attachment.object = moved_to(attachment.object);
            }
        }
    }
}

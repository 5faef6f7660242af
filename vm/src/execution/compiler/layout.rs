//! Where compiled code finds things: offsets in objects, class records, methods and threads.

use std::mem::offset_of;

use crate::layout::{cards, object};
use crate::runtime::class::{Class, Method, Supertypes};
use crate::runtime::thread::monitor::inflated::Monitor;
use crate::runtime::thread::{self, Thread};

/// An access below this address faults.
pub const UNMAPPED_BYTES: u32 = crate::layout::memory::CARDS_START as u32;

/// A reference, rotated right by so many bits and then shifted left by as many, is its object's address. Below 4 GiB the
/// two are equal.
pub const REFERENCE_ROTATION: u32 = crate::layout::ALIGNMENT_BITS;

/// u32: the [`Class::address`] of the object's class.
pub const OBJECT_CLASS: u32 = object::CLASS_OFFSET;
/// u32: 0 when unlocked and unhashed. To lock, swap 0 for [`THREAD_LOCK_WORD`] atomically. While the word is
/// that, plus some [`LOCK_ENTRY`]s within [`LOCK_ENTRIES`], only this thread writes it. For all else, call the runtime.
pub const OBJECT_LOCK: u32 = object::LOCK_OFFSET;
pub const LOCK_ENTRY: u32 = thread::monitor::ONE_ENTRY;
pub const LOCK_ENTRIES: u32 = thread::monitor::ENTRIES;
/// Where these bits of a lock word are 0 and others are not, the rest is the identity hash.
pub const LOCK_TAG: u32 = thread::monitor::TAG;
/// With this tag, the rest is the index of a monitor.
pub const LOCK_INFLATED: u32 = thread::monitor::INFLATED;
pub const LOCK_TAG_BITS: u32 = thread::monitor::TAG_BITS;

/// The address of an array of u64s, each the address of a chunk of monitors. An index's low [`MONITOR_CHUNK_BITS`]
/// give its place in the chunk.
pub fn monitor_chunks() -> usize {
    thread::monitor::table::CHUNKS.as_ptr().expose_provenance()
}
pub const MONITOR_CHUNK_BITS: u32 = thread::monitor::table::CHUNK_BITS;
pub const MONITOR_SIZE: u32 = size_of::<Monitor>() as u32;
/// u32: to lock, swap 0 for [`THREAD_LOCK_WORD`] atomically; to unlock, swap back. Others may set
/// [`MONITOR_MUST_WAKE`] in it, and then only the runtime can unlock.
pub const MONITOR_OWNER: u32 = offset_of!(Monitor, owner) as u32;
pub const MONITOR_MUST_WAKE: u32 = thread::monitor::inflated::MUST_WAKE;
/// u32: how often the owner has entered again.
pub const MONITOR_EXTRA_ENTRIES: u32 = offset_of!(Monitor, extra_entries) as u32;

/// i32.
pub const ARRAY_LENGTH: u32 = object::LENGTH_OFFSET;
/// The first element. A reference takes 4 bytes, and an object's size is rounded up to [`OBJECT_ALIGNMENT`].
pub const ARRAY_DATA: u32 = object::DATA_OFFSET;
pub const OBJECT_ALIGNMENT: u32 = object::ALIGNMENT;
/// u32, in a `java.lang.Class`: the class record that it mirrors. Primitive types and `void` have records too.
pub const MIRROR_CLASS: u32 = object::MIRRORED_CLASS_OFFSET;

/// After storing a reference at address `a`, store the byte [`CARD_DIRTY`] at `CARD_TABLE + (a >> CARD_SHIFT)`,
/// with no safepoint between the two. `a` is the address of the slot, not of its object.
pub const CARD_TABLE: u32 = cards::TABLE;
pub const CARD_SHIFT: u32 = cards::SHIFT;
pub const CARD_DIRTY: u8 = cards::DIRTY;
/// Until the next safepoint, a store within so many bytes of a new object's start needs no mark.
pub const PREMARKED_SIZE: u32 = 256;

/// u32: the address of the class's mirror, which never moves.
pub const CLASS_MIRROR: u32 = offset_of!(Class, mirror) as u32;
/// u8, 0 or 1.
pub const CLASS_IS_PRIMITIVE: u32 = offset_of!(Class, is_primitive) as u32;
/// u8, 0 or 1.
pub const CLASS_IS_INTERFACE: u32 = offset_of!(Class, is_interface) as u32;
/// u32: the record of an array class's component type; 0 for any other class.
pub const CLASS_COMPONENT: u32 = offset_of!(Class, component) as u32;
/// u32 [`Method::address`]es, indexed by [`crate::runtime::class::Dispatch::Virtual`].
pub const CLASS_VTABLE: u32 = size_of::<Class>() as u32;

// `S` is a subtype of `T` exactly when the u32 at one address is `T.address()`. That address is
// - `S + T.display_offset`, if that offset is not 0 (see `Class::subtype_test`); or else
// - `S.hash_table + (((T.hash_id * S.hash_multiplier) >> HASH_SHIFT) & S.hash_mask)`, in u32 arithmetic.
// For an interface, the next u32 there is the address of `S`'s itable for it: u32 method addresses, indexed by
// `Dispatch::Interface`. All of these are u32 fields.
const SUPERTYPES: usize = offset_of!(Class, supertypes);
pub const CLASS_DISPLAY_OFFSET: u32 = (SUPERTYPES + offset_of!(Supertypes, display_offset)) as u32;
pub const CLASS_HASH_ID: u32 = (SUPERTYPES + offset_of!(Supertypes, hash_id)) as u32;
pub const CLASS_HASH_MULTIPLIER: u32 = (SUPERTYPES + offset_of!(Supertypes, hash_multiplier)) as u32;
pub const CLASS_HASH_MASK: u32 = (SUPERTYPES + offset_of!(Supertypes, hash_mask)) as u32;
pub const CLASS_HASH_TABLE: u32 = (SUPERTYPES + offset_of!(Supertypes, hash_table)) as u32;
pub const HASH_SHIFT: u32 = Supertypes::HASH_SHIFT;

/// u64: the address to call.
pub const METHOD_ENTRY: u32 = offset_of!(Method, entry) as u32;

/// u64: when `rsp` is below it (unsigned), call [`super::RuntimeCall::Poll`]. It is the stack limit, or all ones
/// when the VM wants the thread to stop, so one test serves method entries and loops. 64 KiB below the limit are
/// still usable.
pub const THREAD_LIMIT: u32 = offset_of!(Thread, limit) as u32;
/// u32: a set of [`PENDING_EXCEPTION`] and [`PENDING_INVALIDATED`].
pub const THREAD_PENDING: u32 = offset_of!(Thread, pending) as u32;
/// [`THREAD_EXCEPTION`] is being thrown. To catch it, load that and store 0 in both words; to throw, set both.
pub const PENDING_EXCEPTION: u32 = thread::PENDING_EXCEPTION;
/// The frame that was returned to has lost an assumption, and must deoptimise at once.
pub const PENDING_INVALIDATED: u32 = thread::PENDING_INVALIDATED;
/// u32, a reference.
pub const THREAD_EXCEPTION: u32 = Thread::EXCEPTION_OFFSET as u32;
/// u64: the next free address of the allocation buffer. Its memory is zero, so a new object needs only its class,
/// and an array its length.
pub const THREAD_BUFFER_TOP: u32 = offset_of!(Thread, mutator.buffer.top) as u32;
/// u64: an allocation fits if the new top is at most this.
pub const THREAD_BUFFER_END: u32 = offset_of!(Thread, mutator.buffer.end) as u32;
/// u32. It may change in a call.
pub const THREAD_LOCK_WORD: u32 = offset_of!(Thread, lock_word) as u32;
/// u32, a reference: the current `java.lang.Thread`.
pub const THREAD_OBJECT: u32 = Thread::CURRENT_OBJECT_OFFSET as u32;
/// u32, a reference: the platform thread, which is the same unless that one is virtual.
pub const THREAD_CARRIER: u32 = Thread::OBJECT_OFFSET as u32;
/// u64: also holds the result of the last [`super::RuntimeCall`], for callers whose convention returns nothing.
pub const THREAD_RESULT: u32 = offset_of!(Thread, result) as u32;
/// u64: see [`super::DirectDowncall::stub`].
pub const THREAD_FOREIGN_FUNCTION: u32 = offset_of!(Thread, foreign_function) as u32;
/// u32: the state of the random numbers that decide when code deoptimises under `-Xdeoptstress`.
pub const THREAD_DICE: u32 = offset_of!(Thread, dice) as u32;

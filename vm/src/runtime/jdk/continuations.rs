//! Continuations and virtual threads, from JDK 21 on.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use super::known::known;
use super::known_natives::is;
use super::{KnownClass, KnownField, KnownMethod, Reference, Release, release};
use crate::layout::Obj;
use crate::runtime::class::Method;
use crate::runtime::thread::Status;

pub(crate) static STACK_CHUNK: KnownClass = KnownClass::new("jdk/internal/vm/StackChunk");

/// What the VM adds to a `StackChunk`.
pub(super) const CHUNK_FIELDS: &[(&str, &str)] = &[
    ("<words>", "Ljava/lang/Object;"),
    ("<references>", "Ljava/lang/Object;"),
    ("<last slot>", "I"),
    ("<lock id>", "I"),
    ("<monitor>", "Ljava/lang/Object;"),
    ("<ticket>", "J"),
    ("<extra entries>", "I"),
    ("<left wait set>", "Z"),
];

/// A field that every chunk has, so that an access needs no check.
pub(crate) struct ChunkField<T>(KnownField<T>);

impl<T> ChunkField<T> {
    const fn new(name: &'static str) -> ChunkField<T> {
        ChunkField(KnownField::new("jdk/internal/vm/StackChunk", name))
    }

    #[inline(always)]
    pub(crate) fn offset(&self) -> u32 {
        self.0.offset()
    }
}

/// How many words are in use. The JDK takes the chunk to be empty if this is 0.
pub(crate) static CHUNK_LENGTH: ChunkField<u32> = ChunkField::new("sp");
pub(crate) static CHUNK_WORDS: ChunkField<Reference> = ChunkField::new("<words>");
pub(crate) static CHUNK_REFERENCES: ChunkField<Reference> = ChunkField::new("<references>");
pub(crate) static CHUNK_LAST_SLOT: ChunkField<u32> = ChunkField::new("<last slot>");
/// The id under which the frames hold their locks, or 0 if they hold none.
pub(crate) static CHUNK_LOCK_ID: ChunkField<u32> = ChunkField::new("<lock id>");
/// The object that the thread must lock before it can go on.
pub(crate) static CHUNK_MONITOR: ChunkField<Reference> = ChunkField::new("<monitor>");
/// Its place in that monitor's queues.
pub(crate) static CHUNK_TICKET: ChunkField<u64> = ChunkField::new("<ticket>");
/// How often it had entered again before `Object.wait`.
pub(crate) static CHUNK_EXTRA_ENTRIES: ChunkField<u32> = ChunkField::new("<extra entries>");
/// Whether its `Object.wait` has ended without a notification.
pub(crate) static CHUNK_LEFT_WAIT_SET: ChunkField<u8> = ChunkField::new("<left wait set>");

known! {
    CONTINUATION_CHUNK: Reference = "jdk/internal/vm/Continuation" "tail";
    CONTINUATION_SCOPE: Reference = "jdk/internal/vm/Continuation" "scope";

    VIRTUAL_CONTINUATION: Reference = "java/lang/VirtualThread" "cont";
    VIRTUAL_STATE: u32 = "java/lang/VirtualThread" "state";
    // From JDK 25 on.
    VIRTUAL_IS_LISTED: u8 = "java/lang/VirtualThread" "onWaitingList";
    VIRTUAL_NEXT: Reference = "java/lang/VirtualThread" "next";
    VIRTUAL_NOTIFIED: u8 = "java/lang/VirtualThread" "notified";
    VIRTUAL_TIMEOUT: i64 = "java/lang/VirtualThread" "timeout";
}

known! {
    CONTINUATION_ENTER = "jdk/internal/vm/Continuation" "enter" "(Ljdk/internal/vm/Continuation;Z)V";
}

/// Why a continuation cannot yield, numbered as `Continuation.pinnedReason` expects.
#[derive(Clone, Copy)]
pub(crate) enum Pinned {
    CriticalSection = 2,
    Native = 3,
    Monitor = 4,
}

/// The values of [`VIRTUAL_STATE`] that the VM reads or writes.
pub(crate) mod state {
    pub(crate) const RUNNING: u32 = 2;
    pub(super) const PARKED: u32 = 4;
    pub(super) const TIMED_PARKED: u32 = 7;
    pub(crate) const BLOCKING: u32 = 12;
    pub(super) const BLOCKED: u32 = 13;
    pub(crate) const WAITING: u32 = 15;
    pub(super) const WAIT: u32 = 16;
    pub(crate) const TIMED_WAITING: u32 = 17;
    pub(super) const TIMED_WAIT: u32 = 18;
    pub(super) const TERMINATED: u32 = 99;
    /// Added to another while the JDK reads the thread's stack.
    pub(super) const SUSPENDED: u32 = 1 << 8;
}

/// Whether a virtual thread owns its monitors, and so may leave its carrier while it holds or awaits one.
pub(crate) fn unmounts_in_monitors() -> bool {
    release() >= Release::Java25
}

pub(crate) fn is_virtual(thread: Obj<'_>) -> bool {
    is(thread.class(), "java/lang/VirtualThread")
}

/// Whether it is the native that mounts a continuation, which no trace shows.
pub(super) fn mounts_continuation(method: &Method) -> bool {
    method.name() == "enterSpecial" && is(method.class(), "jdk/internal/vm/Continuation")
}

/// Of a virtual thread that is not mounted.
pub(crate) fn unmounted_status(thread: Obj<'_>) -> Status {
    match VIRTUAL_STATE.get(thread) & !state::SUSPENDED {
        state::PARKED => Status::Parked,
        state::TIMED_PARKED => Status::ParkedTimed,
        state::BLOCKING | state::BLOCKED => Status::Blocked,
        state::WAIT => Status::Waiting,
        state::TIMED_WAIT => Status::WaitingTimed,
        state::TERMINATED => Status::Terminated,
        _ => Status::Runnable,
    }
}

/// Makes a virtual thread in `Object.wait` a blocked one. If it is still unmounting, the JDK does that on seeing the flag.
pub(crate) fn mark_notified(thread: Obj<'_>) {
    VIRTUAL_NOTIFIED.set(thread, 1);
    fence(SeqCst);
    let blocked = |old| matches!(old, state::WAIT | state::TIMED_WAIT).then_some(state::BLOCKED);
    _ = VIRTUAL_STATE.atomic(thread).fetch_update(SeqCst, SeqCst, blocked);
}

//! Taking the innermost continuation off its carrier.

use std::mem;

use super::Departure;
use super::chunk::{self, Chunk};
use crate::heap::Handle;
use crate::runtime::jdk::continuations::Pinned;
use crate::runtime::thread::Thread;
use crate::runtime::{Result, vm};

/// Proof that the carrier's image holds the continuation's frames, and that its chunk has room for them. The frames are
/// still on the stack, so the continuation may also just go on.
#[must_use]
pub(in crate::runtime::thread) struct Frozen(());

impl Frozen {
    /// Freezes the frames of the innermost continuation. It throws if the heap has no room for them.
    pub(in crate::runtime::thread) fn new(thread: &mut Thread) -> Result<Result<Frozen, Pinned>> {
        let mount = thread.innermost_mount();
        let entry = mount.entry;
        let continuation = mount.continuation;
        let may_hold_locks = mount.owns_its_locks();
        match thread.obstacle(mount) {
            // As on HotSpot, a monitor is the reason that is given first.
            Some(Pinned::Native) if !may_hold_locks && thread.frames_above(entry).any(|frame| frame.holds_locks()) => {
                return Ok(Err(Pinned::Monitor));
            }
            Some(reason) => return Ok(Err(reason)),
            None => {}
        }

        let mut image = mem::take(&mut thread.carrier.freezing);
        // SAFETY: nothing pins, so every exit down to the entry is one that saves the registers.
        unsafe { image.capture(thread, entry) };
        let outcome = if image.holds_locks && !(may_hold_locks && vm().threads.controls.has_lock_ids_left()) {
            Ok(Err(Pinned::Monitor))
        } else {
            // SAFETY: the handle lasts as long as the mount.
            let continuation = unsafe { Handle::from_slot(continuation) };
            chunk::make_room(thread, continuation, &image).map(|()| Ok(Frozen(())))
        };
        thread.carrier.freezing = image;
        outcome
    }

    pub(in crate::runtime::thread) fn chunk<'t>(&self, thread: &'t Thread) -> Chunk<'t> {
        Chunk::of(thread.innermost_mount().continuation(thread)).expect("room was made")
    }

    /// Stores the frames, and returns from the mount.
    ///
    /// # Safety
    /// No Java code has run since they were frozen. The Rust frames of the caller, up to the youngest of those, own
    /// nothing but handles.
    pub(in crate::runtime::thread) unsafe fn unmount(self, thread: &mut Thread) -> ! {
        let image = &thread.carrier.freezing;
        let chunk = self.chunk(thread);
        // SAFETY: by the contract, the frames are still where the image found them.
        unsafe { chunk.pack(image) };
        if image.holds_locks {
            chunk.keep_lock_id(thread.lock_id());
        }
        let mount = thread.innermost_mount();
        thread.unlink_frames_above(mount.entry);
        // SAFETY: by the contract, and since nothing pins.
        unsafe { mount.landing.jump(Departure::Yielded) }
    }
}

//! Continuations, on which the JDK builds virtual threads.
//!
//! A continuation runs on the stacks of the thread that *mounts* it. To yield, it *freezes* its Java frames into an
//! [`image`], stores that in a [`chunk`] in the heap, and jumps back to where it was mounted. The Rust frames between
//! the Java ones are dropped by that jump, and the engine makes them anew as it *thaws* the image.
//!
//! So only Rust code that has nothing left to do but to pass a result on may stand between two Java frames of a
//! continuation that yields. It must own nothing either. Any other call of Java from Rust goes through
//! [`Thread::pinned`].

pub(super) mod chunk;
mod freeze;
pub(crate) mod image;
mod landing;

use self::chunk::Chunk;
pub(super) use self::freeze::Frozen;
use self::image::{Image, Pieces};
use self::landing::Landing;
use super::walk::Link;
use super::{Thread, holdings, monitor};
use crate::heap::Handle;
use crate::layout::{Obj, Slot};
use crate::runtime::jdk::continuations::{CONTINUATION_SCOPE, Pinned, unmounts_in_monitors};
use crate::runtime::{Error, Result, vm};

/// What a thread keeps in order to run continuations.
#[derive(Default)]
pub(super) struct Carrier {
    /// Outermost first.
    mounts: Vec<Mount>,
    /// How many calls of [`Thread::pinned`] are under way.
    pinning_calls: u32,
    /// A lock id under which nothing is locked, for the next virtual thread.
    spare_lock_id: Option<u32>,
    /// Buffers, kept for their capacity.
    freezing: Image,
    thawing: Vec<u64>,
}

/// A continuation that is running.
struct Mount {
    /// A handle's.
    continuation: Slot,
    /// Likewise for the virtual thread, if the continuation is one's.
    virtual_thread: Option<Slot>,
    /// The frame of the native method that has mounted it.
    entry: Link,
    landing: Landing,
    /// The thread's counts as it began.
    pinning_calls: u32,
    jni_monitors: usize,
    /// How many calls of `Continuation.pin` have not been undone.
    pins: u32,
}

impl Mount {
    /// Whether it locks under an id that it can take to another carrier.
    fn owns_its_locks(&self) -> bool {
        self.virtual_thread.is_some() && unmounts_in_monitors()
    }

    fn continuation<'t>(&self, _thread: &'t Thread) -> Obj<'t> {
        // SAFETY: the handle lasts as long as the mount, and nothing moves while the thread is borrowed.
        unsafe { Obj::new_unchecked(self.continuation.read()) }
    }
}

/// Mounts a continuation until it yields or ends. `body` runs its frames: it starts the first, or thaws those that it is
/// given and calls [`Thread::finish_thaw`]. The thread's youngest frame is a native method's. It gives 0, as that does.
#[inline(always)]
pub(crate) fn run(
    thread: &mut Thread,
    continuation: Handle,
    is_virtual_thread: bool,
    body: impl Fn(&mut Thread, Option<Pieces>) -> Result<u64> + Copy,
) -> Result<u64> {
    let carriers_id = (is_virtual_thread && unmounts_in_monitors()).then(|| lend_lock_id(thread, continuation));
    let can_go_on = carriers_id.is_none() || monitor::unmounted::try_to_go_on(thread, continuation);
    let result = if can_go_on { mount(thread, continuation, is_virtual_thread, body) } else { Ok(()) };
    if let Some(id) = carriers_id {
        take_lock_id_back(thread, continuation, id);
    }
    result.map(|()| 0)
}

/// Has the thread lock under a virtual thread's id, and gives the one that it had.
fn lend_lock_id(thread: &mut Thread, continuation: Handle) -> u32 {
    let carriers_id = thread.lock_id();
    let id = kept_lock_id(thread, continuation).or_else(|| thread.carrier.spare_lock_id.take());
    thread.adopt_lock_id(id.unwrap_or_else(|| vm().threads.controls.take_lock_id()));
    carriers_id
}

fn take_lock_id_back(thread: &mut Thread, continuation: Handle, carriers_id: u32) {
    let lent = thread.lock_id();
    thread.restore_lock_id(carriers_id);
    if kept_lock_id(thread, continuation).is_none()
        && let Some(surplus) = thread.carrier.spare_lock_id.replace(lent)
    {
        vm().threads.controls.give_back_lock_id(surplus);
    }
}

#[inline(always)]
fn kept_lock_id(thread: &Thread, continuation: Handle) -> Option<u32> {
    Chunk::of(continuation.get(thread))?.lock_id()
}

#[inline(always)]
fn mount(
    thread: &mut Thread,
    continuation: Handle,
    is_virtual_thread: bool,
    body: impl Fn(&mut Thread, Option<Pieces>) -> Result<u64> + Copy,
) -> Result<()> {
    let mut words = std::mem::take(&mut thread.carrier.thawing);
    let chunk = Chunk::of(continuation.get(thread));
    let pieces = chunk.map(|chunk| chunk.unpack(&mut words));
    let virtual_thread = is_virtual_thread.then(|| thread.handle(thread.current_object().get(thread)).slot());
    let frame_pointer = thread.frame_pointer.get();
    let jni_monitors = thread.jni.monitors.len();
    thread.carrier.mounts.push(Mount {
        continuation: continuation.slot(),
        virtual_thread,
        entry: thread.top.get(),
        landing: Landing::UNSET,
        pinning_calls: thread.carrier.pinning_calls,
        jni_monitors,
        pins: 0,
    });

    let outcome = landing::with_landing(thread, move |thread, landing| {
        thread.carrier.mounts.last_mut().expect("just pushed").landing = landing;
        body(thread, pieces)
    });

    thread.carrier.mounts.pop();
    thread.carrier.thawing = words;
    thread.frame_pointer.set(frame_pointer);
    match outcome {
        Ok(result) if is_virtual_thread => {
            holdings::release_monitors(thread, jni_monitors);
            result.map(drop)
        }
        Ok(result) => result.map(drop),
        Err(Departure::Yielded) => Ok(()),
        Err(Departure::OutOfStack) => Err(thread.throw_stack_overflow()),
    }
}

/// Why a continuation's frames were dropped from the stacks.
#[derive(Clone, Copy)]
enum Departure {
    Yielded,
    /// They did not fit, and are still frozen.
    OutOfStack,
}

/// Unmounts the innermost continuation. It returns here only if that fails.
///
/// # Safety
/// The Rust frames since the youngest Java frame own nothing but handles.
#[inline(always)]
pub(crate) unsafe fn yield_now(thread: &mut Thread) -> Result<Pinned> {
    match Frozen::new(thread)? {
        // SAFETY: by the contract.
        Ok(frozen) => unsafe { frozen.unmount(thread) },
        Err(reason) => Ok(reason),
    }
}

/// The carrier's part of the thread has ended.
pub(super) fn retire(thread: &mut Thread) {
    if let Some(id) = thread.carrier.spare_lock_id.take() {
        vm().threads.controls.give_back_lock_id(id);
    }
}

impl Thread<'_> {
    /// Runs a call of Java that Rust code must see the end of, so no continuation may yield across it.
    #[inline(always)]
    pub(crate) fn pinned<T>(&mut self, call: impl FnOnce(&mut Self) -> T) -> T {
        self.carrier.pinning_calls += 1;
        let result = call(self);
        self.carrier.pinning_calls -= 1;
        result
    }

    /// `Continuation.pin` and `unpin`, which do nothing outside a continuation. It fails if the count would wrap.
    #[inline]
    pub(crate) fn try_to_change_pins(&mut self, step: i32) -> bool {
        let Some(mount) = self.carrier.mounts.last_mut() else { return true };
        let Some(pins) = mount.pins.checked_add_signed(step) else { return false };
        mount.pins = pins;
        true
    }

    /// What would stop a yield out of the innermost continuation of this scope.
    pub(crate) fn pinned_in(&self, scope: Option<Obj<'_>>) -> Option<Pinned> {
        let mounts = &self.carrier.mounts;
        let left = &mounts[self.position_of(scope).unwrap_or(0)..];
        let has_locks = |mount: &Mount| self.frames_above(mount.entry).any(|frame| frame.holds_locks());
        let by_locks = |mount: &Mount| (!mount.owns_its_locks() && has_locks(mount)).then_some(Pinned::Monitor);
        left.iter().rev().find_map(|mount| self.obstacle(mount).or_else(|| by_locks(mount)))
    }

    /// What stops a continuation from yielding, apart from the locks of its frames.
    fn obstacle(&self, mount: &Mount) -> Option<Pinned> {
        if mount.pins > 0 {
            return Some(Pinned::CriticalSection);
        }
        if self.jni.monitors.len() > mount.jni_monitors {
            return Some(Pinned::Monitor);
        }
        let is_in_native = self.carrier.pinning_calls != mount.pinning_calls || self.jni.critical_depth > 0;
        is_in_native.then_some(Pinned::Native)
    }

    fn position_of(&self, scope: Option<Obj<'_>>) -> Option<usize> {
        self.carrier.mounts.iter().rposition(|mount| CONTINUATION_SCOPE.get(mount.continuation(self)) == scope)
    }

    /// The frame that has mounted the innermost continuation of this scope, or else [`Thread::virtual_entry`].
    pub(crate) fn entry_of(&self, scope: Option<Obj<'_>>) -> Link {
        self.position_of(scope).map_or(self.virtual_entry(), |position| self.carrier.mounts[position].entry)
    }

    fn virtual_mount(&self) -> Option<&Mount> {
        self.carrier.mounts.iter().rfind(|mount| mount.virtual_thread.is_some())
    }

    /// The frame that has mounted a virtual thread. The link is null if there is none.
    pub(super) fn virtual_entry(&self) -> Link {
        self.virtual_mount().map_or(Link::default(), |mount| mount.entry)
    }

    /// The virtual thread whose frames are on the stack.
    pub(crate) fn carried(&self) -> Option<Obj<'_>> {
        // SAFETY: the handle lasts as long as the mount, and nothing moves while the thread is borrowed.
        unsafe { Obj::new(self.virtual_mount()?.virtual_thread?.read()) }
    }

    /// Whether the innermost continuation is a virtual thread that may unmount to wait for a monitor.
    pub(super) fn may_unmount_for_monitor(&self) -> bool {
        self.carrier.mounts.last().is_some_and(|mount| mount.owns_its_locks() && self.obstacle(mount).is_none())
    }

    fn innermost_mount(&self) -> &Mount {
        self.carrier.mounts.last().expect("a continuation is mounted")
    }

    /// Ends a thaw, once every frame is back on the stack. Gives the outcome of the call in which they were frozen.
    pub(crate) fn finish_thaw(&mut self, has_invalidated_code: bool) -> Result<()> {
        if has_invalidated_code {
            self.redirect_invalidated_frames();
        }
        let chunk = Chunk::of(self.innermost_mount().continuation(self)).expect("it was frozen");
        chunk.clear();
        if monitor::unmounted::was_interrupted(self, chunk) { Err(self.throw_bare(Error::Interrupted)) } else { Ok(()) }
    }

    /// Gives a thaw up, and has the mount throw `StackOverflowError`.
    ///
    /// # Safety
    /// The thaw has not finished, and its Rust frames own nothing.
    pub(crate) unsafe fn abandon_thaw(&mut self) -> ! {
        self.top.set(self.innermost_mount().entry);
        // SAFETY: by the contract.
        unsafe { self.innermost_mount().landing.jump(Departure::OutOfStack) }
    }
}

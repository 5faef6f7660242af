//! The stack walker, which serves the collector, stack traces, caller lookup and invalidation.
//!
//! Frames of the interpreter and of native methods are linked to one another. Compiled frames are not: when
//! compiled code calls Rust, a stub links an *exit* into the same chain, and from there the walker follows `rbp` up
//! to the stub by which Rust had called compiled code.

use std::ptr;
use std::sync::atomic::Ordering::Release;
use std::sync::atomic::compiler_fence;

use super::Thread;
use super::frame::Frame;
use crate::heap::Root;
use crate::layout::code::Pc;
use crate::layout::{Obj, RawRef, Slot};
use crate::runtime::class::Method;
use crate::runtime::compiled::{CodeCache, Installed, KeptObject, Safepoint};
use crate::runtime::vm;

/// How many words an exit keeps below its frame pointer: the next link, and then `rbx` and `r12` to `r14`. An exit to C
/// keeps only the link, since no continuation yields across it.
pub(crate) const EXIT_WORDS: usize = 5;
/// How many words the stub that calls compiled code keeps below its own.
pub(crate) const ENTRY_WORDS: usize = 2;

/// Null, the address of a [`Frame`], or one more than the frame pointer of an exit, below which is the next link.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Link(usize);

impl Link {
    const EXIT: usize = 1;

    /// # Safety
    /// The link is dropped from the chain before the frame ends, since the walker follows it.
    #[inline(always)]
    pub(crate) unsafe fn to(frame: *mut Frame) -> Link {
        Link(frame.expose_provenance())
    }

    /// The frame, for a link that is known to lead to one.
    #[inline(always)]
    pub(crate) fn frame(self) -> *mut Frame {
        ptr::with_exposed_provenance_mut(self.0)
    }

    pub(in crate::runtime) fn parse(word: usize) -> Target {
        if word & Link::EXIT == 0 { Target::Frame(word) } else { Target::Exit(word - Link::EXIT) }
    }

    pub(in crate::runtime) fn target(self) -> Target {
        Link::parse(self.0)
    }

    /// The link behind an exit.
    ///
    /// # Safety
    /// This is a link to an exit that is still on the stack.
    pub(crate) unsafe fn behind_exit(self) -> Link {
        // SAFETY: the stub saved it there.
        Link(unsafe { word_at(self.0 - Link::EXIT).sub(1).read() })
    }
}

/// Where a link leads, as a bare address.
#[derive(Clone, Copy)]
pub(in crate::runtime) enum Target {
    Frame(usize),
    /// The exit's frame pointer.
    Exit(usize),
}

fn word_at(address: usize) -> *mut usize {
    ptr::with_exposed_provenance_mut(address)
}

/// A Java frame, perhaps an inlined one.
#[derive(Clone, Copy)]
pub(crate) struct JavaFrame {
    pub(crate) method: &'static Method,
    /// `None` in a native method.
    pub(crate) pc: Option<Pc>,
}

#[derive(Clone, Copy)]
pub(crate) enum PhysicalFrame<'t> {
    Linked(&'t Frame),
    Compiled {
        code: &'static Installed,
        safepoint: &'static Safepoint,
        /// Where the address of that safepoint is kept for its callee's return.
        return_slot: *mut usize,
    },
}

impl PhysicalFrame<'_> {
    fn is(&self, link: Link) -> bool {
        matches!(self, PhysicalFrame::Linked(frame) if ptr::eq(*frame, link.frame()))
    }

    /// Whether one of its methods is between a `monitorenter` and the `monitorexit`, even if the lock has been removed.
    #[inline(always)]
    pub(super) fn holds_locks(&self) -> bool {
        match self {
            PhysicalFrame::Linked(frame) => {
                let pc = frame.java_frame().and_then(|frame| frame.pc);
                pc.is_some_and(|pc| frame.method.linked_runnable().code.is_locked_before(pc))
            }
            PhysicalFrame::Compiled { safepoint, .. } => safepoint.is_locked,
        }
    }

    /// What keeps its class loaded, or its code from being freed: an object that never moves, or null if none is needed.
    #[inline]
    pub(in crate::runtime) fn keeper(&self) -> RawRef {
        match self {
            PhysicalFrame::Linked(frame) => frame.method.class().layout.keeper,
            PhysicalFrame::Compiled { code, .. } => code.token().raw(),
        }
    }

    /// The Java frames that it stands for, youngest first.
    pub(crate) fn java_frames(&self) -> impl Iterator<Item = JavaFrame> + use<> {
        let (linked, inlined) = match self {
            PhysicalFrame::Linked(frame) => (frame.java_frame(), [].as_slice()),
            PhysicalFrame::Compiled { safepoint, .. } => (None, &*safepoint.scopes),
        };
        linked
            .into_iter()
            .chain(inlined.iter().rev().map(|scope| JavaFrame { method: scope.method, pc: Some(scope.pc) }))
    }

    /// # Safety
    /// This is a compiled frame of `thread`, and `object` comes from its safepoint.
    pub(super) unsafe fn kept_object<'t>(&self, thread: &'t Thread, object: KeptObject) -> Option<Obj<'t>> {
        let mut slots = Vec::new();
        self.for_each_root(&mut |slot| slots.push(slot));
        // SAFETY: by the contract, and nothing moves while the thread is borrowed.
        unsafe {
            match object {
                KeptObject::InSlot(position) => Obj::new(slots[position].read()),
                KeptObject::Fixed(address) => Some(Obj::at(address as usize)),
                KeptObject::InCell(address) => Root::at(address).handle().try_get(thread),
            }
        }
    }

    #[inline]
    pub(super) fn for_each_root(&self, visit: &mut impl FnMut(Slot)) {
        match self {
            PhysicalFrame::Linked(frame) => frame.for_each_root(visit),
            PhysicalFrame::Compiled { safepoint, return_slot, .. } => {
                let stack_pointer = return_slot.wrapping_add(1).cast::<RawRef>();
                safepoint
                    .references
                    .iter()
                    .for_each(|offset| visit(Slot::new(stack_pointer.wrapping_byte_add(*offset as usize))));
            }
        }
    }
}

struct Walker<'t> {
    link: Link,
    /// Among compiled frames, the frame pointer of the last one's callee; else 0.
    callee: usize,
    redirects: *const usize,
    code: &'static CodeCache,
    _thread: &'t Thread<'t>,
}

impl<'t> Iterator for Walker<'t> {
    type Item = PhysicalFrame<'t>;

    fn next(&mut self) -> Option<PhysicalFrame<'t>> {
        // SAFETY: the thread is the caller or is safe, so its stacks are as they were when it last linked a frame,
        // and every frame between an exit and the stub that called compiled code keeps a frame pointer.
        unsafe {
            loop {
                if self.callee == 0 {
                    if self.link.0 & Link::EXIT == 0 {
                        let frame = self.link.frame().as_ref()?;
                        self.link = frame.previous;
                        return Some(PhysicalFrame::Linked(frame));
                    }
                    self.callee = self.link.0 - Link::EXIT;
                    self.link = self.link.behind_exit();
                }
                let return_slot = word_at(self.callee).add(1);
                let mut address = return_slot.read();
                self.callee = if address == self.code.stubs.return_to_rust { 0 } else { word_at(self.callee).read() };
                if address == self.code.stubs.invalidated_return {
                    self.redirects = self.redirects.sub(1);
                    address = self.redirects.read();
                }
                if let Some((code, safepoint)) = self.code.safepoint_at(address) {
                    return Some(PhysicalFrame::Compiled { code, safepoint, return_slot });
                }
            }
        }
    }
}

impl Thread<'_> {
    fn walker(&self, callee: usize) -> Walker<'_> {
        Walker { link: self.top.get(), callee, redirects: self.redirect_top.get(), code: &vm().code, _thread: self }
    }

    /// All that are on the stacks, youngest first.
    pub(crate) fn physical_frames(&self) -> impl Iterator<Item = PhysicalFrame<'_>> {
        self.walker(0)
    }

    /// Those that are younger than `entry`; all, if that is null.
    pub(crate) fn frames_above(&self, entry: Link) -> impl Iterator<Item = PhysicalFrame<'_>> {
        self.physical_frames().take_while(move |frame| !frame.is(entry))
    }

    /// Those of the current Java thread. A virtual thread does not see its carrier's.
    pub(crate) fn own_frames(&self) -> impl Iterator<Item = PhysicalFrame<'_>> {
        self.frames_above(self.virtual_entry())
    }

    /// Those of the platform thread, without any virtual thread's.
    pub(crate) fn platform_frames(&self) -> impl Iterator<Item = PhysicalFrame<'_>> {
        let entry = self.virtual_entry();
        let mut walker = self.walker(0);
        if entry != Link::default() {
            walker.find(|frame| frame.is(entry));
        }
        walker
    }

    /// The Java frames of the current Java thread, youngest first.
    pub(crate) fn frames(&self) -> impl Iterator<Item = JavaFrame> {
        self.own_frames().flat_map(|frame| frame.java_frames())
    }

    /// Links an exit whose frame has been copied to the stack.
    ///
    /// # Safety
    /// `exit` is its frame pointer, and it is unlinked before it ends.
    pub(super) unsafe fn link_exit(&self, exit: usize) {
        // SAFETY: by the contract.
        unsafe { word_at(exit).sub(1).write(self.top.get().0) };
        // The profiler's signal must find it whole.
        compiler_fence(Release);
        self.top.set(Link(exit + Link::EXIT));
    }

    /// Forgets the frames that are younger than `entry`, which are about to be jumped over.
    pub(super) fn unlink_frames_above(&self, entry: Link) {
        let redirects = self.redirects.take();
        if !redirects.is_empty() && self.redirect_top.get() != redirects.as_ptr() {
            let mut walker = self.walker(0);
            walker.find(|frame| frame.is(entry));
            self.redirect_top.set(walker.redirects);
        }
        self.redirects.set(redirects);
        self.top.set(entry);
    }

    /// As [`Thread::frames`], after a fault in the compiled code whose frame pointer this is, if it is not 0.
    ///
    /// # Safety
    /// It is 0, or the frame pointer of this thread's youngest compiled frame.
    pub(crate) unsafe fn frames_from(&self, frame_pointer: usize) -> impl Iterator<Item = JavaFrame> {
        self.walker(frame_pointer).flat_map(|frame| frame.java_frames())
    }

    /// The compiled code that made the current runtime call.
    pub(crate) fn calling_code(&self) -> &'static Installed {
        match self.physical_frames().next() {
            Some(PhysicalFrame::Compiled { code, .. }) => code,
            _ => unreachable!("only compiled code makes runtime calls"),
        }
    }

    /// Makes every frame of invalidated code deoptimise when it is returned to. It is the calling thread, or the world is
    /// stopped.
    pub(crate) fn redirect_invalidated_frames(&self) {
        self.redirect_frames(0);
    }

    /// Likewise for the youngest frame, whose code stays in use. It forgets whatever it had loaded before a poll.
    pub(crate) fn redirect_youngest_frame(&self) {
        self.redirect_frames(1);
    }

    fn redirect_frames(&self, youngest: usize) {
        // SAFETY: the walker has read the slot.
        let is_redirected = |slot: *mut usize| unsafe { slot.read() } == vm().code.stubs.invalidated_return;
        let mut addresses = Vec::new();
        for (depth, frame) in self.physical_frames().enumerate() {
            // A frame with no scopes is already deoptimising.
            if let PhysicalFrame::Compiled { code, safepoint, return_slot } = frame
                && (code.is_invalidated() || depth < youngest || is_redirected(return_slot))
                && !safepoint.scopes.is_empty()
            {
                addresses.push(code.code.start + safepoint.offset as usize);
                // SAFETY: the walker has read the slot, and the stub returns to the address just kept.
                unsafe { return_slot.write(vm().code.stubs.invalidated_return) };
            }
        }
        addresses.reverse();
        self.redirect_top.set(addresses.as_ptr_range().end);
        self.redirects.set(addresses);
    }
}

//! Threads: one OS thread for each platform thread, and what the VM keeps for it. Virtual threads take turns on those.

mod activity;
pub(crate) mod bus_error;
pub(crate) mod census;
pub(crate) mod continuation;
mod control;
pub(crate) mod frame;
pub(crate) mod held_monitors;
pub(crate) mod holdings;
pub(crate) mod lifecycle;
pub(crate) mod monitor;
pub(crate) mod os;
pub(crate) mod safepoint;
mod scoped_values;
pub(crate) mod short_access;
pub(crate) mod signal_mask;
mod stacks;
pub(crate) mod survey;
pub(crate) mod walk;

use std::cell::Cell;
use std::marker::PhantomPinned;
use std::mem::offset_of;
use std::ops::{Deref, Range};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicUsize};
use std::time::Instant;
use std::{io, ptr};

use memmap2::{MmapMut, MmapOptions};
use stacks::StackSizes;

use self::frame::Frame;
use self::holdings::{Env, Holdings};
use super::class::Loader;
use super::jdk::Release;
use super::jdk::threads::second_thread_id;
use super::profiler::Sampling;
use super::vm;
use crate::base::fatal;
use crate::base::stats::{Count, Counts};
use crate::heap::{Handle, Mutator, Root};
use crate::layout::{Obj, RawRef, Slot};

pub(crate) use activity::Tally;
pub(crate) use control::{Control, Status};

pub(crate) const PENDING_EXCEPTION: u32 = 1;
pub(crate) const PENDING_INVALIDATED: u32 = 2;

/// A function that takes it mutably may collect, and so move every object. What compiled code uses comes early, where
/// an offset takes one byte. `'s` is the innermost [scope](Thread::scope), for which new handles last.
#[repr(C)]
pub struct Thread<'s> {
    /// First, so that the thread's address is its `JNIEnv *`.
    pub(crate) env: Env,
    /// `stack_limit`, or all ones to make compiled code stop.
    pub(crate) limit: AtomicUsize,
    pub(crate) pending: Cell<u32>,
    pub(super) exception: Cell<RawRef>,
    /// The lock word of an object that this thread holds once. A virtual thread may bring its own.
    pub(crate) lock_word: AtomicU32,
    /// What `Thread.currentThread` gives: `object`, or a virtual thread.
    current_object: Cell<RawRef>,
    pub(crate) result: u64,
    /// The C function that compiled code is about to call.
    pub(crate) foreign_function: usize,
    pub(crate) dice: u32,
    /// The `java.lang.Thread`.
    object: Cell<RawRef>,
    pub(crate) mutator: Mutator<'s>,
    /// The youngest frame that is not a compiled one, or an exit from compiled code.
    pub(crate) top: Cell<walk::Link>,
    /// The lowest address in use on the interpreter's stack, which grows down, as of the last time that Java code
    /// called the VM.
    pub(crate) frame_pointer: Cell<usize>,
    pub(crate) frame_limit: usize,
    /// Behind the last of `redirects` that has not yet been returned to.
    pub(crate) redirect_top: Cell<*const usize>,
    /// The real return addresses into invalidated code, outermost first.
    redirects: Cell<Vec<usize>>,
    /// Where to go on after a deoptimisation has handed a loop back to the interpreter frame that entered it.
    pub(crate) osr_exit: Option<*mut Frame>,
    /// The classes whose supertypes are being loaded.
    pub(crate) defining: Vec<(&'static Loader, &'static str)>,

    carrier: continuation::Carrier,
    pub(crate) jni: Holdings,
    pub(crate) activity: activity::Activity,
    pub(super) sampling: Sampling,
    /// `None` until its `java.lang.Thread` is complete, and once that has ended.
    role: Option<census::Role>,
    /// For a thread that was attached: the signals that it had blocked, and blocks again when it detaches.
    unblocked_by_attaching: Option<signal_mask::Signals>,
    os_id: i32,
    started: Instant,
    counts: Counts,
    stack_limit: usize,
    stack_reserve: usize,
    is_in_reserve: bool,
    has_bus_error: Cell<bool>,
    /// See [`Thread::abandon`].
    pub(super) has_abandoned_code: Cell<bool>,
    /// Whether it is blocked or in C code, and so cannot touch the heap.
    is_safe: AtomicBool,
    control: &'static Control,
    frames: MmapMut,
    /// Other threads read and write it at safepoints, so `&mut Thread` must not promise that nobody does.
    _shared: PhantomPinned,
}

/// What the VM keeps of its threads as a whole.
pub(crate) struct Threads {
    safepoints: safepoint::Safepoints,
    census: census::Register,
    controls: control::Controls,
    /// The first thread's group, which is the default from then on.
    main_group: OnceLock<Root>,
    /// The JDK takes its threads' ids from here.
    pub(crate) next_java_id: AtomicI64,
}

impl Threads {
    pub(super) fn new(release: Release) -> Threads {
        Threads {
            safepoints: Default::default(),
            census: Default::default(),
            controls: Default::default(),
            main_group: OnceLock::new(),
            next_java_id: second_thread_id(release).into(),
        }
    }
}

thread_local! {
    static CURRENT: Cell<*mut Thread<'static>> = const { Cell::new(ptr::null_mut()) };
}

impl<'s> Deref for Thread<'s> {
    type Target = Mutator<'s>;

    #[inline(always)]
    fn deref(&self) -> &Mutator<'s> {
        &self.mutator
    }
}

impl<'s> Thread<'s> {
    pub(crate) const EXCEPTION_OFFSET: usize = offset_of!(Thread, exception);
    pub(crate) const OBJECT_OFFSET: usize = offset_of!(Thread, object);
    pub(crate) const CURRENT_OBJECT_OFFSET: usize = offset_of!(Thread, current_object);

    /// For the calling OS thread, whose machine stack is measured from the caller. It starts safe.
    fn new(control: &'static Control, sizes: StackSizes) -> io::Result<Box<Thread<'s>>> {
        let frames = MmapOptions::new().len(sizes.frames + 2 * stacks::RESERVE).no_reserve_swap().map_anon()?;
        let stack_limit = stack_pointer() - sizes.machine;
        Ok(Box::new(Thread {
            env: Env::new(),
            carrier: Default::default(),
            jni: Holdings::default(),
            limit: AtomicUsize::new(stack_limit),
            pending: Cell::new(0),
            exception: Cell::default(),
            lock_word: monitor::thin_word(control.id).into(),
            current_object: Cell::default(),
            object: Cell::default(),
            result: 0,
            dice: 0,
            top: Cell::default(),
            frame_pointer: Cell::new(frames.as_ptr_range().end.expose_provenance() & !7),
            frame_limit: frames.as_ptr().addr() + 2 * stacks::RESERVE,
            redirect_top: Cell::new(ptr::null()),
            redirects: Cell::default(),
            osr_exit: None,
            defining: Vec::new(),
            // SAFETY: the caller joins the VM before all else, and becomes safe only through `&mut Thread`.
            mutator: unsafe { Mutator::new() },
            activity: activity::Activity::new(),
            sampling: Sampling::default(),
            role: None,
            unblocked_by_attaching: None,
            os_id: os::current_id(),
            started: Instant::now(),
            counts: Counts::new(),
            stack_limit,
            stack_reserve: sizes.machine_reserve,
            is_in_reserve: false,
            has_bus_error: Cell::new(false),
            has_abandoned_code: Cell::new(false),
            foreign_function: 0,
            is_safe: AtomicBool::new(true),
            control,
            frames,
            _shared: PhantomPinned,
        }))
    }

    /// The calling OS thread's, or null. For C entry points that are not told.
    pub(crate) fn current() -> *mut Thread<'static> {
        CURRENT.get()
    }

    /// Small, not zero, and reused after the thread ends.
    pub(crate) fn id(&self) -> u32 {
        self.control.id
    }

    /// Whether it was an OS thread before it was a Java thread.
    pub(crate) fn is_attached(&self) -> bool {
        self.unblocked_by_attaching.is_some()
    }

    /// What `Thread.currentThread` gives.
    pub(crate) fn current_object(&self) -> Handle<'s> {
        // SAFETY: the field is a root.
        unsafe { Handle::from_slot(Slot::new(self.current_object.as_ptr())) }
    }

    pub(crate) fn set_current_object(&self, object: Obj<'_>) {
        self.current_object.set(object.raw());
    }

    /// The `java.lang.Thread` of the platform thread, which has the status and the interrupt flag of any that it carries.
    pub(crate) fn object(&self) -> Handle<'s> {
        // SAFETY: the field is a root.
        unsafe { Handle::from_slot(Slot::new(self.object.as_ptr())) }
    }

    /// Runs `body`, and drops the handles that it made. One that gets out keeps the thread borrowed, and so cannot be
    /// read.
    #[inline]
    pub fn scope<'inner, T>(&'inner mut self, body: impl FnOnce(&mut Thread<'inner>) -> T) -> T {
        let mark = self.handles.mark();
        // SAFETY: only the lifetime of new handles differs, and the thread stores none.
        let inner = unsafe { &mut *ptr::from_mut(self).cast::<Thread<'inner>>() };
        let result = body(inner);
        // SAFETY: they last for `'inner`, during which nobody else can use the thread.
        unsafe { self.handles.release(mark) };
        result
    }

    #[inline(always)]
    pub(crate) fn count(&self, count: Count) {
        self.counts.increment(count);
    }

    pub(crate) fn flush_counts(&self) {
        self.counts.move_into(&vm().counts);
    }

    /// Whether the machine stack is at its limit.
    #[inline]
    pub(crate) fn is_out_of_stack(&self) -> bool {
        stack_pointer() < self.stack_limit
    }

    /// Whether the machine stack can take so many more bytes. Frames that were frozen near one thread's limit must fit on
    /// another, so a thaw may use half of the reserve.
    pub(crate) fn has_room_to_thaw(&self, bytes: usize) -> bool {
        stack_pointer().saturating_sub(bytes) >= self.stack_limit - self.stack_reserve / 2
    }

    /// Likewise for the interpreter's stack.
    pub(crate) fn frame_limit_for_thaw(&self) -> usize {
        self.frame_limit - stacks::RESERVE / 2
    }

    pub(crate) fn frame_stack_bottom(&self) -> usize {
        self.frames.as_ptr().addr()
    }

    pub(super) fn frame_stack(&self) -> Range<usize> {
        self.frame_stack_bottom()..self.frames.as_ptr_range().end.addr()
    }

    pub(super) fn is_safe(&self) -> bool {
        self.is_safe.load(Relaxed)
    }

    /// Runs `body` with both stacks' reserves.
    pub(crate) fn with_stack_reserve<T>(&mut self, body: impl FnOnce(&mut Thread<'s>) -> T) -> T {
        if std::mem::replace(&mut self.is_in_reserve, true) {
            fatal(format_args!("the stack overflowed while making a StackOverflowError"));
        }
        self.stack_limit -= self.stack_reserve;
        self.frame_limit -= stacks::RESERVE;
        self.poll();
        let result = body(self);
        self.stack_limit += self.stack_reserve;
        self.frame_limit += stacks::RESERVE;
        self.limit.fetch_max(self.stack_limit, Relaxed);
        self.is_in_reserve = false;
        result
    }

    /// Visits each slot of the thread that holds a reference or null.
    pub(crate) fn for_each_root(&self, visit: &mut impl FnMut(Slot)) {
        for field in [&self.exception, &self.object, &self.current_object, &self.activity.monitor] {
            visit(Slot::new(field.as_ptr()));
        }
        self.handles.for_each_slot(&mut *visit);
        self.physical_frames().for_each(|frame| frame.for_each_root(visit));
    }
}

#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: only reads a register.
    unsafe { std::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

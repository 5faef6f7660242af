//! Threads: one OS thread for each Java thread, and what the VM keeps for it.

mod activity;
pub(crate) mod bus_error;
pub(crate) mod census;
mod control;
pub(crate) mod lifecycle;
mod locks;
pub(crate) mod monitor;
pub(crate) mod os;
pub(crate) mod safepoint;
mod scoped_values;
pub(crate) mod signal_mask;
mod stacks;
pub(crate) mod survey;
pub(crate) mod walk;

use std::cell::Cell;
use std::marker::PhantomPinned;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Instant;
use std::{io, ptr};

pub(crate) use activity::Tally;
pub(crate) use control::{Control, Status};
use memmap2::{MmapMut, MmapOptions};
use stacks::StackSizes;

use crate::class::Loader;
use crate::error::fatal;
use crate::heap::{Buffer, Handle, HandleStack, Obj};
use crate::interpreter::Frame;
use crate::jni;
use crate::stats::{Count, Counts};

pub(crate) const PENDING_EXCEPTION: u32 = 1;
pub(crate) const PENDING_INVALIDATED: u32 = 2;

/// A function that takes it mutably may collect, and so move every object. What compiled code uses comes early, where
/// an offset takes one byte.
#[repr(C)]
pub(crate) struct Thread {
    /// First, so that the thread's address is its `JNIEnv *`.
    pub(crate) env: jni::Env,
    /// `stack_limit`, or all ones to make compiled code stop.
    pub(crate) limit: AtomicUsize,
    pub(crate) pending: Cell<u32>,
    pub(crate) exception: Cell<u32>,
    pub(crate) buffer: Buffer,
    /// The lock word of an object that this thread holds once.
    pub(crate) lock_word: u32,
    /// The `java.lang.Thread`.
    pub(crate) object: Cell<u32>,
    pub(crate) result: u64,
    pub(crate) dice: u32,
    /// The youngest frame, as of the last time that Java code called the VM.
    pub(crate) top: Cell<walk::Link>,
    /// The lowest address in use on the interpreter's stack, which grows down, as of the same time.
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
    pub(crate) handles: HandleStack,
    pub(crate) jni: jni::Holdings,
    pub(crate) activity: activity::Activity,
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
    /// Whether it is blocked or in C code, and so cannot touch the heap.
    is_safe: AtomicBool,
    control: &'static Control,
    frames: MmapMut,
    /// Other threads read and write it at safepoints, so `&mut Thread` must not promise that nobody does.
    _shared: PhantomPinned,
}

thread_local! {
    static CURRENT: Cell<*mut Thread> = const { Cell::new(ptr::null_mut()) };
}

impl Thread {
    /// For the calling OS thread, whose machine stack is measured from the caller. It starts safe.
    fn new(control: &'static Control, sizes: StackSizes) -> io::Result<Box<Thread>> {
        let frames = MmapOptions::new().len(sizes.frames + 2 * stacks::RESERVE).no_reserve_swap().map_anon()?;
        let stack_limit = stack_pointer() - sizes.machine;
        Ok(Box::new(Thread {
            env: jni::Env::new(),
            jni: jni::Holdings::default(),
            limit: AtomicUsize::new(stack_limit),
            pending: Cell::new(0),
            exception: Cell::new(0),
            buffer: Buffer::default(),
            lock_word: monitor::thin_word(control.id),
            object: Cell::new(0),
            result: 0,
            dice: 0,
            top: Cell::default(),
            frame_pointer: Cell::new(frames.as_ptr_range().end.expose_provenance() & !7),
            frame_limit: frames.as_ptr().addr() + 2 * stacks::RESERVE,
            redirect_top: Cell::new(ptr::null()),
            redirects: Cell::default(),
            osr_exit: None,
            defining: Vec::new(),
            handles: HandleStack::new(),
            activity: activity::Activity::new(),
            role: None,
            unblocked_by_attaching: None,
            os_id: os::current_id(),
            started: Instant::now(),
            counts: Counts::new(),
            stack_limit,
            stack_reserve: sizes.machine_reserve,
            is_in_reserve: false,
            has_bus_error: Cell::new(false),
            is_safe: AtomicBool::new(true),
            control,
            frames,
            _shared: PhantomPinned,
        }))
    }

    /// The calling OS thread's, or null. For C entry points that are not told.
    pub(crate) fn current() -> *mut Thread {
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

    /// The `java.lang.Thread`.
    pub(crate) fn object(&self) -> Handle {
        // SAFETY: the field is a root.
        unsafe { Handle::from_slot(self.object.as_ptr()) }
    }

    #[inline]
    pub(crate) fn handle(&self, object: Obj<'_>) -> Handle {
        self.handles.push(object)
    }

    /// Runs `body`, and drops the handles that it made.
    #[inline]
    pub(crate) fn scope<T>(&mut self, body: impl FnOnce(&mut Thread) -> T) -> T {
        let mark = self.handles.mark();
        let result = body(self);
        self.handles.release(mark);
        result
    }

    #[inline(always)]
    pub(crate) fn count(&self, count: Count) {
        self.counts.increment(count);
    }

    pub(crate) fn flush_counts(&self) {
        self.counts.flush();
    }

    /// Whether the machine stack is at its limit.
    #[inline]
    pub(crate) fn is_out_of_stack(&self) -> bool {
        stack_pointer() < self.stack_limit
    }

    pub(crate) fn frame_stack_bottom(&self) -> usize {
        self.frames.as_ptr().addr()
    }

    /// Runs `body` with both stacks' reserves.
    pub(crate) fn with_stack_reserve<T>(&mut self, body: impl FnOnce(&mut Thread) -> T) -> T {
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
    pub(crate) fn for_each_root(&self, visit: &mut impl FnMut(*mut u32)) {
        visit(self.exception.as_ptr());
        visit(self.object.as_ptr());
        visit(self.activity.monitor.as_ptr());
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

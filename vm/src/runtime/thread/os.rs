//! What the operating system knows of a thread.

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;
use std::time::Duration;

use super::{Thread, stack_pointer};
use crate::base::clock;

/// The calling thread's id, as `top` and `/proc` show it.
pub(crate) fn current_id() -> i32 {
    // SAFETY: it has no arguments.
    unsafe { libc::gettid() }
}

/// Names the calling thread. Linux keeps the first 15 bytes.
pub(crate) fn set_current_name(name: &str) {
    let name = CString::new(name.replace('\0', "")).expect("it has no NUL");
    // SAFETY: it takes a C string.
    unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
}

/// How many bytes of the machine stack lie below the caller.
pub(super) fn stack_left() -> Option<usize> {
    stack_pointer().checked_sub(stack_extent()?.start)
}

/// The calling thread's machine stack.
pub(crate) fn stack_extent() -> Option<Range<usize>> {
    let mut attributes = MaybeUninit::uninit();
    let mut lowest = ptr::null_mut();
    let mut size = 0;
    // SAFETY: the attributes are used only once they have been filled in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut lowest, &raw mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Some(lowest.addr()..lowest.addr() + size)
}

impl Thread<'_> {
    /// `None` for a thread that C has ended without detaching it.
    pub(crate) fn cpu_time(&self) -> Option<Duration> {
        clock::read(self.activity.clock)
    }

    /// The part of [`Thread::cpu_time`] that was spent outside the kernel.
    pub(crate) fn user_time(&self) -> Option<Duration> {
        // The low two bits of a thread's clock tell Linux what to count.
        const USER_ONLY: libc::clockid_t = 1;
        clock::read(self.activity.clock & !3 | USER_ONLY)
    }
}

//! What the JDK asks of the VM each time that it schedules or mounts a virtual thread.

use super::or_decline;
use crate::layout::Obj;
use crate::runtime::thread::Thread;

/// # Safety
/// Compiled code is the caller, so nothing else has the thread.
unsafe fn current<'t>() -> &'t mut Thread<'static> {
    // SAFETY: by the contract.
    unsafe { &mut *Thread::current() }
}

/// `Continuation.pin`, or with a step of -1, `unpin`.
pub(super) unsafe extern "C" fn change_pins<const STEP: i32>() -> i32 {
    // SAFETY: it is a leaf.
    or_decline(unsafe { current() }.try_to_change_pins(STEP).then_some(0))
}

pub(super) unsafe extern "C" fn set_current(_carrier: Obj<'_>, object: Obj<'_>) {
    // SAFETY: it is a leaf.
    unsafe { current() }.set_current_object(object);
}

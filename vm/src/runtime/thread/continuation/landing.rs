//! Jumping out of a continuation's frames, to where it was mounted.

use std::arch::naked_asm;
use std::ptr;

use super::Departure;
use crate::runtime::thread::Thread;

/// The stack pointer of a [`with_landing`] that is under way.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Landing(usize);

struct Call<'t, 's, F, T> {
    thread: &'t mut Thread<'s>,
    body: F,
    result: Option<T>,
}

/// Runs `body`, which either returns or jumps to the landing. Being `Copy`, it has nothing to drop then.
#[inline(always)]
pub(super) fn with_landing<T, F>(thread: &mut Thread, body: F) -> Result<T, Departure>
where
    F: Fn(&mut Thread, Landing) -> T + Copy,
{
    extern "C" fn run<T, F: Fn(&mut Thread, Landing) -> T>(call: &mut Call<F, T>, landing: Landing) {
        call.result = Some((call.body)(call.thread, landing));
    }
    let mut call = Call { thread, body, result: None };
    // SAFETY: `run` takes just such a call.
    let departure = unsafe { save_and_call(ptr::from_mut(&mut call).cast(), run::<T, F> as *const ()) };
    call.result.ok_or(if departure == Departure::Yielded as u8 { Departure::Yielded } else { Departure::OutOfStack })
}

impl Landing {
    pub(super) const UNSET: Landing = Landing(0);

    /// # Safety
    /// The landing is the calling thread's. No frame that is younger owns anything, or is linked to the thread.
    pub(super) unsafe fn jump(self, departure: Departure) -> ! {
        // SAFETY: by the contract.
        unsafe { restore_and_return(self, departure as u8) }
    }
}

/// Calls `function(argument, landing)`.
#[unsafe(naked)]
unsafe extern "C" fn save_and_call(argument: *mut (), function: *const ()) -> u8 {
    naked_asm!(
        "push rbp", "push rbx", "push r12", "push r13", "push r14", "push r15", "push rax",
        "mov rax, rsi", "mov rsi, rsp", "call rax",
        "mov rdi, rsp", "jmp {finish}",
        finish = sym restore_and_return,
    )
}

/// Returns from the [`save_and_call`] of that landing.
#[unsafe(naked)]
unsafe extern "C" fn restore_and_return(landing: Landing, result: u8) -> ! {
    naked_asm!(
        "lea rsp, [rdi + 8]",
        "mov eax, esi",
        "pop r15",
        "pop r14",
        "pop r13",
        "pop r12",
        "pop rbx",
        "pop rbp",
        "ret",
    )
}

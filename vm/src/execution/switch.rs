//! The two natives by which a continuation is entered and yields.
//!
//! They have entries of their own. The processor mispredicts each return that follows a yield or a thaw, so there should
//! be few frames between Java and these.

use std::arch::naked_asm;

use super::call::call_raw;
use super::compiler::stubs::call_runtime;
use super::{native, thaw};
use crate::layout::Obj;
use crate::runtime::Result;
use crate::runtime::class::Method;
use crate::runtime::jdk::continuations::CONTINUATION_ENTER;
use crate::runtime::thread::{Thread, continuation};

pub(super) fn entry_of(method: &str) -> Option<usize> {
    match method {
        "enterSpecial" => Some(enter_entry as *const () as usize),
        "doYield" => Some(yield_entry as *const () as usize),
        _ => None,
    }
}

/// Passes the method in place of the second argument, which says no more than the continuation does.
#[unsafe(naked)]
unsafe extern "C" fn enter_entry() {
    naked_asm!("mov edx, edi", "lea rdi, [rip + {enter}]", "jmp {call}", enter = sym enter, call = sym call_runtime)
}

#[unsafe(naked)]
unsafe extern "C" fn yield_entry() {
    naked_asm!("lea rdi, [rip + {leave}]", "jmp {call}", leave = sym leave, call = sym call_runtime)
}

/// `Continuation.enterSpecial`.
///
/// # Safety
/// Only its entry calls it.
unsafe extern "C" fn enter(thread: &mut Thread, continuation: u64, method: u32, is_virtual_thread: u32) {
    thread.scope(|thread| {
        // SAFETY: by the contract.
        let (method, continuation) = unsafe { (Method::at(method), Obj::from_bits(continuation)) };
        let continuation = thread.handle(continuation.expect("the JDK passes itself"));
        _ = native::in_frame(thread, method, |thread| {
            let start = CONTINUATION_ENTER.load(thread)?;
            continuation::run(thread, continuation, is_virtual_thread != 0, move |thread, frozen| match frozen {
                // SAFETY: it takes the continuation and a flag.
                None => unsafe { call_raw(thread, start, &[continuation.get(thread).bits(), 0]) },
                Some(pieces) => thaw::run(thread, pieces),
            })
        });
    });
}

/// `Continuation.doYield`. It gives the reason why it has failed, and a thaw gives 0 in its place.
///
/// # Safety
/// Only its entry calls it.
unsafe extern "C" fn leave(thread: &mut Thread) -> u64 {
    let try_to_yield = |thread: &mut Thread| -> Result<u64> {
        thread.check_bus_error()?;
        // SAFETY: these frames own nothing but handles.
        unsafe { continuation::yield_now(thread) }.map(|reason| reason as u64)
    };
    thread.scope(try_to_yield).unwrap_or(0)
}

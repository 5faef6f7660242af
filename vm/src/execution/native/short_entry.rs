//! The entry of a JNI method whose arguments stay in registers all the way from compiled code to C.

use std::arch::naked_asm;
use std::mem::{offset_of, transmute};
use std::sync::atomic::Ordering::{Acquire, Release};

use super::outgoing::Returned;
use super::{in_frame, is_synchronized, jni};
use crate::execution::call::call_uncompiled;
use crate::layout::code::Kind;
use crate::runtime::class::{Binding, Method};
use crate::runtime::thread::Thread;

/// For the receiver or the class, and the rest.
const WORDS: usize = 5;

type Function = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64) -> Returned;

/// Gives the entry to a method that is written in C, if it fits.
pub(super) fn offer(method: &Method) {
    let parameters = method.parameters();
    let fits = parameters.len() + usize::from(method.is_static()) <= WORDS
        && !parameters.iter().any(|kind| matches!(kind, Kind::Float | Kind::Double));
    if fits && !is_synchronized(method) {
        method.entry.store(entry as *const () as usize, Release);
    }
}

/// Links an exit, and calls [`call`] with the thread in the method's place, and the method on the stack.
#[unsafe(naked)]
unsafe extern "C" fn entry() {
    naked_asm!(
        "push rbp", "mov rbp, rsp", "push qword ptr [r15 + {top}]", "push rdi",
        "lea rax, [rbp + 1]", "mov [r15 + {top}], rax",
        "mov rdi, r15", "call {call}",
        "mov rcx, [rbp - 8]", "mov [r15 + {top}], rcx", "leave", "ret",
        top = const offset_of!(Thread, top),
        call = sym call,
    )
}

/// # Safety
/// `method` has been given [`entry`], and the words start with its arguments.
unsafe extern "C" fn call(thread: &mut Thread, a: u64, b: u64, c: u64, d: u64, e: u64, method: u32) -> u64 {
    // SAFETY: by the contract.
    let method = unsafe { Method::at(method) };
    let address = if let Some(Binding::C(address)) = method.native.get() { address.load(Acquire) } else { 0 };
    if address == 0 || thread.is_out_of_stack() {
        // SAFETY: by the contract.
        return unsafe { call_slowly(thread, a, b, c, d, e, method) };
    }
    let run = |thread: &mut Thread| {
        let kinds = method.parameters();
        // SAFETY: by the contract.
        let word =
            |position: usize, bits| kinds.get(position).map_or(0, |&kind| unsafe { jni::word(thread, kind, bits) });
        let [a, b, c, d] = [word(0, a), word(1, b), word(2, c), word(3, d)];
        let [a, b, c, d, e] =
            if method.is_static() { [jni::class(thread, method), a, b, c, d] } else { [a, b, c, d, word(4, e)] };
        let env = jni::env(thread);
        // SAFETY: it has the signature that JNI prescribes, and ignores the registers that it has no use for.
        thread.blocking(|| unsafe { transmute::<usize, Function>(address)(env, a, b, c, d, e) })
    };
    // SAFETY: it is the method's own function.
    in_frame(thread, method, |thread| unsafe { jni::with_local_references(thread, method, run) }).unwrap_or(0)
}

/// # Safety
/// As for [`call`].
#[cold]
#[inline(never)]
unsafe fn call_slowly(thread: &mut Thread, a: u64, b: u64, c: u64, d: u64, e: u64, method: &'static Method) -> u64 {
    // SAFETY: by the contract.
    unsafe { call_uncompiled(thread, method, &[a, b, c, d, e][..method.parameters().len()]) }.unwrap_or(0)
}

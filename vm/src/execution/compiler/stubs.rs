//! The crossings between Rust and compiled code, for x86-64.

use std::arch::naked_asm;
use std::mem::offset_of;
use std::ptr;

use crate::execution::call::{call_uncompiled, with_arguments};
use crate::runtime::class::Method;
use crate::runtime::thread::walk::EXIT_WORDS;
use crate::runtime::thread::{PENDING_INVALIDATED, Thread};
use crate::runtime::{Result, Stubs};

/// How many Java arguments travel in registers, behind the method.
const REGISTER_ARGUMENTS: usize = 5;
const FEW_ON_STACK: usize = 7;

pub(super) type RuntimeFunction = unsafe extern "C" fn(&mut Thread, u64, u64, u64) -> u64;

/// What compiled code calls to make a [`super::RuntimeCall`].
pub fn call_runtime_address() -> usize {
    call_runtime as *const () as usize
}

/// The entry of every method that has no compiled code.
#[inline]
pub(crate) fn interpreter_entry_address() -> usize {
    interpreter_entry as *const () as usize
}

pub(in crate::execution) fn addresses() -> Stubs {
    Stubs {
        interpreter_entry: interpreter_entry_address(),
        return_to_rust: &raw const crease_return_to_rust as usize,
        invalidated_return: invalidated_return as *const () as usize,
    }
}

/// # Safety
/// `entry` is compiled code for `method` that was valid at the last safepoint, and `args` are what it takes.
#[inline]
pub(crate) unsafe fn call_compiled(thread: &mut Thread, entry: usize, method: &Method, args: &[u64]) -> Result<u64> {
    // SAFETY: by the contract.
    let result = unsafe { enter_compiled(thread, entry, method.address(), args.as_ptr(), args.len()) };
    outcome(thread, result)
}

/// Fills the room for a run of compiled frames, whose start it is given, and links their exit. Gives what that returns.
type Thawing<'a> = dyn FnMut(&mut Thread, *mut u64) -> u64 + 'a;

/// Makes room for a run of so many bytes, and returns into it once `callee` is done. Gives the result of its oldest frame.
///
/// # Safety
/// `callee` is as [`Thawing`] says.
#[inline(always)]
pub(in crate::execution) unsafe fn resume_compiled(
    thread: &mut Thread,
    size: usize,
    mut callee: &mut Thawing,
) -> Result<u64> {
    // SAFETY: by the contract.
    let result = unsafe { reenter_compiled(thread, size, &mut callee) };
    outcome(thread, result)
}

/// Compiled code has returned `result`.
#[inline(always)]
fn outcome(thread: &mut Thread, result: u64) -> Result<u64> {
    if thread.pending.get() == 0 {
        return Ok(result);
    }
    // A loop that has handed its frame back to the interpreter is in no state to throw.
    if thread.osr_exit.is_none() {
        thread.check_bus_error()?;
    }
    thread.check_exception().map(|()| result)
}

unsafe extern "C" {
    static crease_return_to_rust: u8;
}

#[unsafe(naked)]
unsafe extern "C" fn enter_compiled(
    thread: &mut Thread,
    entry: usize,
    method: u32,
    args: *const u64,
    count: usize,
) -> u64 {
    naked_asm!(
        "push rbp", "mov rbp, rsp", "push r15", "push r15",
        "mov r15, rdi", "mov rax, rsi", "mov edi, edx", "mov r10, rcx", "mov r11, r8",
        "cmp r11, {in_registers}", "jbe 3f",
        // An even count leaves an odd number for the stack, which must stay aligned.
        "test r11b, 1", "jnz 2f", "push rax",
        "2:", "push qword ptr [r10 + 8*r11 - 8]", "dec r11", "cmp r11, {in_registers}", "ja 2b",
        "3:", "cmp r11, 1", "jb 4f", "mov rsi, [r10]", "je 4f", "mov rdx, [r10 + 8]",
        "cmp r11, 3", "jb 4f", "mov rcx, [r10 + 16]", "je 4f", "mov r8, [r10 + 24]",
        "cmp r11, 5", "jb 4f", "mov r9, [r10 + 32]",
        "4:", "call rax",
        ".globl crease_return_to_rust", ".hidden crease_return_to_rust", "crease_return_to_rust:",
        "mov r15, [rbp - 8]", "leave", "ret",
        in_registers = const REGISTER_ARGUMENTS,
    )
}

/// Builds the frames of [`enter_compiled`] and of an exit around the room for a run. The run restores the registers of the
/// Rust code that first called it, so this caller's are saved apart.
#[unsafe(naked)]
unsafe extern "C" fn reenter_compiled(thread: &mut Thread, size: usize, callee: &mut &mut Thawing) -> u64 {
    extern "C" fn fill(thread: &mut Thread, start: *mut u64, callee: &mut &mut Thawing) -> u64 {
        callee(thread, start)
    }
    naked_asm!(
        "push rbx", "push r12", "push r13", "push r14", "push rax", "call 2f",
        "pop rcx", "pop r14", "pop r13", "pop r12", "pop rbx", "ret",
        "2:", "push rbp", "mov rbp, rsp", "push r15", "push r15", "mov r15, rdi",
        // A run has an odd number of words.
        "sub rsp, rsi", "mov rsi, rsp", "push rax", "call {fill}",
        "lea rbp, [rsp + 8 + 8 * {exit_words}]",
        "mov rbx, [rbp - 16]", "mov r12, [rbp - 24]", "mov r13, [rbp - 32]", "mov r14, [rbp - 40]",
        "mov rcx, [rbp - 8]", "mov [r15 + {top}], rcx", "leave", "ret",
        fill = sym fill,
        exit_words = const EXIT_WORDS,
        top = const offset_of!(Thread, top),
    )
}

/// Links an exit for the walker, and calls the function in `rdi` with the thread in its place. Rust keeps the registers
/// that an exit saves, which only a continuation that yields has to find.
#[unsafe(naked)]
pub(in crate::execution) unsafe extern "C" fn call_runtime() {
    naked_asm!(
        "push rbp", "mov rbp, rsp", "push qword ptr [r15 + {top}]",
        "push rbx", "push r12", "push r13", "push r14", "push rax",
        "lea rax, [rbp + 1]", "mov [r15 + {top}], rax",
        "mov rax, rdi", "mov rdi, r15", "call rax",
        "mov rcx, [rbp - 8]", "mov [r15 + {top}], rcx", "leave", "ret",
        top = const offset_of!(Thread, top),
    )
}

/// The entry of `Object.hashCode`, which a call through a table reaches. Most objects have their hash already.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn identity_hash_entry() {
    naked_asm!(
        "mov eax, esi", "ror eax, 3", "mov eax, [8*rax + {lock}]", "test eax, {tag}", "jnz {slow}",
        "shr eax, {tag_bits}", "jz {slow}", "ret",
        lock = const super::layout::OBJECT_LOCK,
        tag = const super::layout::LOCK_TAG,
        tag_bits = const super::layout::LOCK_TAG_BITS,
        slow = sym interpreter_entry,
    )
}

/// Links an exit, and passes a Java call to [`call_from_compiled`].
#[unsafe(naked)]
unsafe extern "C" fn interpreter_entry() {
    naked_asm!(
        "push rbp", "mov rbp, rsp", "push qword ptr [r15 + {top}]",
        "push rbx", "push r12", "push r13", "push r14",
        "push r9", "push r8", "push rcx", "push rdx", "push rsi",
        "lea rax, [rbp + 1]", "mov [r15 + {top}], rax",
        "mov esi, edi", "mov rdi, r15", "mov rdx, rsp", "lea rcx, [rbp + 16]", "call {call}",
        "mov rcx, [rbp - 8]", "mov [r15 + {top}], rcx", "leave", "ret",
        top = const offset_of!(Thread, top),
        call = sym call_from_compiled,
    )
}

unsafe extern "C" fn call_from_compiled(
    thread: &mut Thread,
    method: u32,
    in_registers: &[u64; REGISTER_ARGUMENTS],
    on_stack: *const u64,
) -> u64 {
    // SAFETY: compiled code has passed a method and its arguments, by the calling convention.
    unsafe {
        let method = Method::at(method);
        let count = method.parameters().len();
        let result = match count.checked_sub(REGISTER_ARGUMENTS) {
            None | Some(0) => call_uncompiled(thread, method, &in_registers[..count]),
            Some(rest @ ..=FEW_ON_STACK) => {
                // One word at a time: a wider load would have to wait for the stores that it spans.
                let mut args = [0; REGISTER_ARGUMENTS + FEW_ON_STACK];
                for (position, arg) in args[..count].iter_mut().enumerate() {
                    let from_stack = || on_stack.add(position - REGISTER_ARGUMENTS);
                    *arg = in_registers.get(position).map_or_else(from_stack, ptr::from_ref).read_volatile();
                }
                call_uncompiled(thread, method, &args[..REGISTER_ARGUMENTS + rest])
            }
            Some(rest) => with_arguments(count, |args| {
                args[..REGISTER_ARGUMENTS].copy_from_slice(in_registers);
                args[REGISTER_ARGUMENTS..].copy_from_slice(std::slice::from_raw_parts(on_stack, rest));
                call_uncompiled(thread, method, args)
            }),
        };
        result.unwrap_or(0)
    }
}

/// Returns to the real address with every register intact, and tells the frame there to deoptimise.
#[unsafe(naked)]
unsafe extern "C" fn invalidated_return() {
    naked_asm!(
        "push rax", "push rax",
        "sub qword ptr [r15 + {redirects}], 8", "mov rax, [r15 + {redirects}]", "mov rax, [rax]", "mov [rsp + 8], rax",
        "or dword ptr [r15 + {pending}], {invalidated}",
        "pop rax", "ret",
        redirects = const offset_of!(Thread, redirect_top),
        pending = const offset_of!(Thread, pending),
        invalidated = const PENDING_INVALIDATED,
    )
}

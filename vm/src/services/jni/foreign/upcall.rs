//! From a C function pointer to a method handle.
//!
//! The pointers come from a fixed table of thunks in the executable, so no code is generated. Each thunk passes its
//! number to one common entry.

use std::arch::naked_asm;
use std::mem::offset_of;

use smallvec::SmallVec;

use super::{RegisterFile, buffered};
use crate::base::fatal;
use crate::base::locks::{SharedLock, rank};
use crate::heap::{Handle, OwnedRoot, Value};
use crate::runtime::jdk::known_foreign::{Place, UPCALL_ARGUMENTS, UPCALL_RESULTS, places};
use crate::runtime::jdk::known_invoke::{FORM_ENTRY, HANDLE_FORM};
use crate::runtime::thread::{Thread, lifecycle};
use crate::runtime::{Error, Result, invoke, vm};
use crate::services::jni::float_mode::in_java_mode;
use crate::services::{jni, services};

const THUNKS: usize = 4096;
const THUNK_SIZE: usize = 16;

struct Upcall {
    target: OwnedRoot,
    /// Where C puts them.
    arguments: Vec<Place>,
    /// Where C expects them.
    results: Vec<Place>,
}

/// By the numbers of their thunks.
#[derive(Default)]
pub(in crate::services) struct Upcalls(SharedLock<rank::Upcalls, Vec<Option<Upcall>>>);

/// Returns the function pointer.
pub(crate) fn new_upcall(thread: &mut Thread, target: Handle, convention: Handle) -> Result<i64> {
    let mut upcalls = services().upcalls.0.write();
    let number = upcalls.iter().position(Option::is_none).unwrap_or(upcalls.len());
    if number == THUNKS {
        drop(upcalls);
        return Err(
            thread.throw(Error::OutOfMemory, format_args!("Crease has room for {THUNKS} upcall stubs at a time"))
        );
    }
    if number == upcalls.len() {
        upcalls.push(None);
    }
    let [arguments, results] = [&UPCALL_ARGUMENTS, &UPCALL_RESULTS]
        .map(|field| places(field.get(convention.get(thread)).expect("set by the constructor")));
    upcalls[number] = Some(Upcall { target: vm().heap.keep(target.get(thread)), arguments, results });
    Ok((first_thunk() + number * THUNK_SIZE) as i64)
}

pub(crate) fn free_upcall(thread: &Thread, address: i64) -> bool {
    let freed = services().upcalls.0.write()[(address as usize - first_thunk()) / THUNK_SIZE].take();
    let Some(upcall) = freed else { return false };
    vm().heap.release(thread, upcall.target);
    true
}

fn first_thunk() -> usize {
    (thunks as *const ()).expose_provenance().next_multiple_of(THUNK_SIZE)
}

#[unsafe(naked)]
unsafe extern "C" fn thunks() {
    naked_asm!(
        ".set .Lupcall_number, 0",
        ".rept {count}",
        ".balign {size}",
        "mov r11d, offset .Lupcall_number",
        "jmp {entry}",
        ".set .Lupcall_number, .Lupcall_number + 1",
        ".endr",
        count = const THUNKS,
        size = const THUNK_SIZE,
        entry = sym entry,
    )
}

/// Calls [`dispatch`] with the registers in a file on the stack, and loads the results from there.
#[unsafe(naked)]
unsafe extern "C" fn entry() {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "sub rsp, {size}",
        "mov [rsp + 8 * 1], rcx",
        "mov [rsp + 8 * 2], rdx",
        "mov [rsp + 8 * 6], rsi",
        "mov [rsp + 8 * 7], rdi",
        "mov [rsp + 8 * 8], r8",
        "mov [rsp + 8 * 9], r9",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movq qword ptr [rsp + {vectors} + 8 * \\n], xmm\\n",
        ".endr",
        "mov edi, r11d",
        "mov rsi, rsp",
        "lea rdx, [rbp + 16]",
        "call {dispatch}",
        "mov rax, [rsp]",
        "mov rdx, [rsp + 8 * 2]",
        "movq xmm0, qword ptr [rsp + {vectors}]",
        "movq xmm1, qword ptr [rsp + {vectors} + 8]",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        size = const size_of::<RegisterFile>().next_multiple_of(16),
        vectors = const offset_of!(RegisterFile, vectors),
        dispatch = sym dispatch,
    )
}

/// Keeps a thread that C started attached until it ends.
struct Attachment;

impl Drop for Attachment {
    fn drop(&mut self) {
        jni::invocation::detach_current();
    }
}

thread_local! {
    static ATTACHMENT: Attachment = const { Attachment };
}

/// # Safety
/// C has called thunk `number` with the arguments that its upcall expects, and `stack` points to those in memory.
unsafe extern "C" fn dispatch(number: usize, registers: &mut RegisterFile, stack: *const u64) {
    if jni::exit::is_exiting_thread() {
        fatal(format_args!("an exit handler called an upcall stub, after Java had stopped"));
    }
    if Thread::current().is_null() {
        lifecycle::attach(None, true, |_| None);
        ATTACHMENT.with(|_| ());
    }
    // SAFETY: by the contract.
    let call = |thread: &mut Thread| in_java_mode(|| unsafe { run_upcall(thread, number, registers, stack) });
    let run = |thread: &mut Thread| thread.scope(call).map(|()| true);
    // SAFETY: the thread is in C code.
    if Thread::current().is_null() || !unsafe { jni::enter(Thread::current().cast(), run) } {
        // The JDK catches what the target throws, so only a lack of memory or stack leads here.
        fatal(format_args!("an upcall could not run, and C cannot be told"));
    }
}

/// # Safety
/// As for [`dispatch`].
unsafe fn run_upcall(
    thread: &mut Thread,
    number: usize,
    registers: &mut RegisterFile,
    stack: *const u64,
) -> Result<()> {
    let upcalls = services().upcalls.0.read();
    let Some(Some(upcall)) = upcalls.get(number) else {
        fatal(format_args!("C called an upcall stub whose arena is closed"))
    };
    let target = upcall.target.handle().get(thread);
    let entry = HANDLE_FORM.get(target).and_then(|form| FORM_ENTRY.get(form));
    let method = entry.and_then(invoke::method_of).expect("a method handle's form has an entry");
    let mut buffer = [0_u64; 4];
    let mut args = SmallVec::<[u64; 16]>::new();
    args.push(target.bits());
    args.extend(upcall.arguments.iter().map(|&place| {
        if let Place::Stack(index) = place {
            // SAFETY: by the contract.
            unsafe { stack.add(index).read() }
        } else if place == Place::ResultBuffer {
            buffer.as_mut_ptr().expose_provenance() as u64
        } else {
            *registers.at(place)
        }
    }));
    // The target may close its own arena.
    let results: SmallVec<[Place; 4]> = upcall.results.iter().copied().collect();
    drop(upcalls);
    assert_eq!(args.len(), method.parameters().len(), "wrong arguments for {method}");
    // SAFETY: the target was just read, and the JDK has checked that the other parameters and the result are numbers.
    let result = unsafe {
        let bits = vm().engine.call(thread, method, &args)?;
        Value::from_bits(thread, method.return_kind(), bits)
    };
    match results[..] {
        [only] => *registers.at(only) = result.bits(thread),
        _ => buffered(&results).for_each(|(index, place)| *registers.at(place) = buffer[index]),
    }
    Ok(())
}

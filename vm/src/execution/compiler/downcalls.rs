//! Calls from compiled code straight to the C function of a downcall handle.

use std::arch::naked_asm;
use std::mem::offset_of;

use super::ObjectConstant;
use crate::layout::code::Kind;
use crate::runtime::class::Method;
use crate::runtime::jdk::known_foreign::{ARGUMENT_REGISTERS, Downcall, Place};
use crate::runtime::thread::Thread;

/// The most words that a direct downcall passes on the stack. It is even, which keeps the stack aligned.
const STACK_WORDS: usize = 8;
const VECTOR_REGISTERS: usize = 8;

/// A downcall that passes numbers and addresses, and gets at most one number back.
#[derive(Clone)]
pub struct DirectDowncall {
    /// Which of the linker's arguments is the function's address.
    pub function: usize,
    /// Which are the function's own, in an order that System V puts in the right places. A reference stands for its
    /// address plus the argument after it.
    pub arguments: Vec<usize>,
    /// What to call in the function's place, with its address in [`super::layout::THREAD_FOREIGN_FUNCTION`].
    /// The call is a safepoint.
    pub stub: usize,
}

impl DirectDowncall {
    /// For a call of `linker`, which is a `linkToNative`, with this `NativeEntryPoint` as its last argument.
    pub fn of(linker: &Method, entry_point: ObjectConstant) -> Option<DirectDowncall> {
        // SAFETY: a constant stays reachable.
        let downcall = entry_point.read(|entry_point, _| unsafe { Downcall::of(entry_point) });
        let position_of = |place: Place| downcall.arguments.iter().position(|&other| other == place);
        let integers: Vec<_> = ARGUMENT_REGISTERS.map(Place::Integer).into_iter().map_while(position_of).collect();
        let vectors: Vec<_> = (0..).map(Place::Vector).map_while(position_of).collect();
        let stack: Vec<_> = (0..STACK_WORDS).map(Place::Stack).map_while(position_of).collect();
        let arguments = [&integers[..], &vectors, &stack].concat();

        let is_float = |kind: Kind| matches!(kind, Kind::Float | Kind::Double);
        let fits = |kind: Kind, place: Place| match place {
            _ if kind == Kind::Ref && !downcall.is_critical => false,
            // The parts of a struct may be on the stack while registers are free.
            Place::Stack(_) if is_float(kind) => vectors.len() == VECTOR_REGISTERS,
            Place::Stack(_) => integers.len() == ARGUMENT_REGISTERS.len(),
            _ => is_float(kind) == matches!(place, Place::Vector(_)),
        };
        let places = downcall.arguments.iter().filter(|&&place| !matches!(place, Place::Function | Place::Nowhere));
        let all_are_passed = arguments.len() == places.count()
            && arguments.iter().all(|&position| fits(linker.parameters()[position], downcall.arguments[position]));
        let is_result_plain = match (downcall.result_kind, &downcall.results[..]) {
            (Some(kind), &[place]) => fits(kind, place),
            (kind, results) => kind.is_none() && results.is_empty(),
        };
        let stub = match stack.len() {
            _ if downcall.is_critical => call_critical as *const (),
            0 => call_while_safe::<0> as *const (),
            _ => call_while_safe::<STACK_WORDS> as *const (),
        };
        let function = position_of(Place::Function).filter(|_| all_are_passed && is_result_plain)?;
        Some(DirectDowncall { function, arguments, stub: stub as usize })
    }
}

#[unsafe(naked)]
unsafe extern "C" fn call_critical() {
    naked_asm!("mov eax, 8", "jmp qword ptr [r15 + {function}]", function = const offset_of!(Thread, foreign_function))
}

/// Links an exit, and lets the collector run during the call. Whoever stops the world trips the thread's limit before
/// it looks whether the thread is safe, so an untouched limit shows that the thread may go on. It passes on so
/// many words of the stack.
#[unsafe(naked)]
unsafe extern "C" fn call_while_safe<const WORDS: usize>() {
    naked_asm!(
        "push rbp", "mov rbp, rsp", "push qword ptr [r15 + {top}]", "sub rsp, 24",
        "lea rax, [rbp + 1]", "mov [r15 + {top}], rax",
        "mov r11, [r15 + {function}]", "mov byte ptr [r15 + {is_safe}], 1",
        ".set .Lword, {words}", ".rept {words}", "push qword ptr [rbp + 8 + 8 * .Lword]", ".set .Lword, .Lword - 1", ".endr",
        // A variadic function needs a bound on the vector registers in use.
        "mov eax, 8", "call r11", "lea rsp, [rbp - 32]",
        "mov byte ptr [r15 + {is_safe}], 0", "lock add dword ptr [rsp + 16], 0",
        "cmp rsp, [r15 + {limit}]", "jb 3f",
        "2:", "mov rcx, [rbp - 8]", "mov [r15 + {top}], rcx", "leave", "ret",
        "3:", "mov [rsp], rax", "movq qword ptr [rsp + 8], xmm0", "mov rdi, r15", "call {resume}",
        "mov rax, [rsp]", "movq xmm0, qword ptr [rsp + 8]", "jmp 2b",
        top = const offset_of!(Thread, top),
        function = const offset_of!(Thread, foreign_function),
        is_safe = const Thread::IS_SAFE_OFFSET,
        limit = const offset_of!(Thread, limit),
        words = const WORDS,
        resume = sym resume,
    )
}

extern "C" fn resume(thread: &mut Thread) {
    thread.resume_running();
}

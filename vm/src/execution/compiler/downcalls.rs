//! Calls from compiled code straight to the C function of a downcall handle.

use std::arch::naked_asm;
use std::mem::offset_of;

use super::ObjectConstant;
use crate::layout::code::Kind;
use crate::runtime::class::Method;
use crate::runtime::jdk::known_foreign::{ARGUMENT_REGISTERS, Downcall, Place};
use crate::runtime::thread::Thread;

/// A downcall that passes only numbers, all in registers, and gets at most one back.
#[derive(Clone)]
pub struct DirectDowncall {
    /// Which of the linker's arguments is the function's address.
    pub function: usize,
    /// Which are the function's own, in an order that System V puts in the right registers.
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
        let integers = ARGUMENT_REGISTERS.map(Place::Integer).into_iter().map_while(position_of);
        let vectors = (0..).map(Place::Vector).map_while(position_of);
        let arguments: Vec<usize> = integers.chain(vectors).collect();

        let is_float = |kind: Kind| matches!(kind, Kind::Float | Kind::Double);
        let fits = |kind: Kind, place: Place| kind != Kind::Ref && is_float(kind) == matches!(place, Place::Vector(_));
        let all_are_passed = arguments.len() + 1 == downcall.arguments.len()
            && arguments.iter().all(|&position| fits(linker.parameters()[position], downcall.arguments[position]));
        let is_result_plain = match (downcall.result_kind, &downcall.results[..]) {
            (Some(kind), &[place]) => fits(kind, place),
            (kind, results) => kind.is_none() && results.is_empty(),
        };
        let stub = if downcall.is_critical { call_critical as *const () } else { call_while_safe as *const () };
        let function = position_of(Place::Function).filter(|_| all_are_passed && is_result_plain)?;
        Some(DirectDowncall { function, arguments, stub: stub as usize })
    }
}

#[unsafe(naked)]
unsafe extern "C" fn call_critical() {
    naked_asm!("mov eax, 8", "jmp qword ptr [r15 + {function}]", function = const offset_of!(Thread, foreign_function))
}

/// Links an exit, and lets the collector run during the call. Whoever stops the world trips the thread's limit before
/// it looks whether the thread is safe, so an untouched limit shows that the thread may go on.
#[unsafe(naked)]
unsafe extern "C" fn call_while_safe() {
    naked_asm!(
        "push rbp", "mov rbp, rsp", "push qword ptr [r15 + {top}]", "sub rsp, 24",
        "lea rax, [rbp + 1]", "mov [r15 + {top}], rax",
        "mov r11, [r15 + {function}]", "mov byte ptr [r15 + {is_safe}], 1",
        // A variadic function needs a bound on the vector registers in use.
        "mov eax, 8", "call r11",
        "mov byte ptr [r15 + {is_safe}], 0", "lock add dword ptr [rsp + 16], 0",
        "cmp rsp, [r15 + {limit}]", "jb 3f",
        "2:", "mov rcx, [rbp - 8]", "mov [r15 + {top}], rcx", "leave", "ret",
        "3:", "mov [rsp], rax", "movq qword ptr [rsp + 8], xmm0", "mov rdi, r15", "call {resume}",
        "mov rax, [rsp]", "movq xmm0, qword ptr [rsp + 8]", "jmp 2b",
        top = const offset_of!(Thread, top),
        function = const offset_of!(Thread, foreign_function),
        is_safe = const Thread::IS_SAFE_OFFSET,
        limit = const offset_of!(Thread, limit),
        resume = sym resume,
    )
}

extern "C" fn resume(thread: &mut Thread) {
    thread.resume_running();
}

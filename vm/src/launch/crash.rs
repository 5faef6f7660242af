//! Faults. One in compiled code may be a null check, which costs nothing until it fails. Any other goes to a library's
//! handler if there is one. Failing that, it is reported with the Java stack and ends the process, as does a panic in a
//! Java thread.

use std::fmt::Display;
use std::panic;

use crate::execution::compiler::layout::UNMAPPED_BYTES;
use crate::runtime::compiled::Installed;
use crate::runtime::thread::{Thread, bus_error};
use crate::runtime::vm;
use crate::services::jni::signal_chain;
use crate::services::natives::thread_dump::describe_frame;

const MAX_FRAMES: usize = 40;
const SIGNALS: [(i32, &str); 4] =
    [(libc::SIGSEGV, "SIGSEGV"), (libc::SIGBUS, "SIGBUS"), (libc::SIGILL, "SIGILL"), (libc::SIGFPE, "SIGFPE")];

pub(crate) fn install() {
    signal_chain::install(&SIGNALS.map(|(signal, _)| signal), handle);
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match Thread::current().is_null() {
        // The compiler's failure only leaves a method interpreted.
        true if !vm().options.strict && std::thread::current().name() == Some("compiler") => {}
        true => usual(panic),
        false => report(panic, None),
    }));
}

unsafe extern "C" fn handle(signal: i32, info: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
    // SAFETY: the kernel passes both records.
    let (address, registers) = unsafe { ((*info).si_addr().addr(), &mut (*context).uc_mcontext.gregs) };
    // SAFETY: they are those of this fault.
    if signal == libc::SIGBUS && unsafe { bus_error::recover(registers) } {
        return;
    }
    let [pc, stack, frame] =
        [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP].map(|register| registers[register as usize] as usize);
    // A thread in compiled code holds no lock that the search takes.
    match vm().code.exit_for_fault(pc).filter(|_| address < UNMAPPED_BYTES as usize) {
        Some(exit) => registers[libc::REG_RIP as usize] = exit as i64,
        // SAFETY: they are passed on as they came.
        None if unsafe { signal_chain::forward(signal, info, context) } => {}
        None => {
            let name = SIGNALS.iter().find(|known| known.0 == signal).map_or("a signal", |known| known.1);
            // SAFETY: they are the registers of compiled code that does not go on.
            let compiled = vm().code.containing(pc).map(|code| (code, pc, unsafe { frame_pointer(stack, frame) }));
            report(format_args!("{name} at address {address:#x}"), compiled);
        }
    }
}

/// Where the walker finds the return address of compiled code, which may have made no frame.
///
/// # Safety
/// `stack` is the stack pointer of a thread that does not go on.
unsafe fn frame_pointer(stack: usize, frame: usize) -> usize {
    let top = std::ptr::with_exposed_provenance_mut::<usize>(stack);
    // SAFETY: by the contract, both words are on its stack.
    unsafe {
        if top.read() != vm().code.stubs.return_to_rust && vm().code.containing(top.read()).is_none() {
            return frame;
        }
        top.sub(1).write(frame);
        top.sub(1).addr()
    }
}

/// The stack comes last, since reading it may fault again, which ends the process at once.
fn report(cause: impl Display, compiled: Option<(&Installed, usize, usize)>) -> ! {
    eprintln!("crease: internal fault: {cause}");
    eprintln!(
        "Unless the program misused Unsafe or JNI, this is a bug in Crease {}. Please report it to the project with this\n\
         output, the command, the JDK's version, and whether it also happens with -Xint.",
        env!("CARGO_PKG_VERSION")
    );

    if let Some((installed, pc, _)) = compiled {
        eprintln!("In the compiled code of '{}', at offset {:#x}", installed.request.method, pc - installed.code.start);
    }
    // SAFETY: it is this thread's own, and whatever was using it does not go on.
    if let Some(thread) = unsafe { Thread::current().as_ref() } {
        eprintln!("Java stack:");
        // SAFETY: only the handler passes a frame, which it has found from the registers.
        let frames = unsafe { thread.frames_from(compiled.map_or(0, |(_, _, frame)| frame)) };
        frames.take(MAX_FRAMES).for_each(|frame| eprintln!("{}", describe_frame(&frame)));
    }
    std::process::abort()
}

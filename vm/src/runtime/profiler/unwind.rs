//! Steps out of Rust and C frames, which keep no frame pointer, by the tables that the linker made for them.

use std::ffi::{c_int, c_void};

/// Compiled code calls nothing that goes deeper without linking an exit.
const MOST_FRAMES: usize = 32;
/// The number that the tables give to `rbp`.
const FRAME_POINTER: c_int = 6;
const GO_ON: c_int = 0;
const STOP: c_int = 4;

// The system's unwinder, which panics use too.
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int, search: *mut c_void) -> c_int;
    fn _Unwind_GetIP(context: *mut c_void) -> usize;
    fn _Unwind_GetGR(context: *mut c_void, register: c_int) -> usize;
}

/// A frame, by where it is to go on and by its `rbp`.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub(super) pc: usize,
    pub(super) frame: usize,
}

struct Search {
    /// The frames before the one at this address are the signal handler's.
    interrupted: usize,
    depth: usize,
    last: Option<Caller>,
}

/// The first use sets the unwinder up, which a signal handler must not do.
pub(super) fn prepare() {
    // SAFETY: no signal has interrupted this thread.
    unsafe { first_without_table(0) };
}

/// The youngest frame that the tables do not cover, from the one that a signal interrupted at `pc`. That is compiled
/// code, a stub, or the start of the thread.
///
/// # Safety
/// The thread was not interrupted in the dynamic linker, whose lock an old C library takes here.
pub(super) unsafe fn first_without_table(pc: usize) -> Option<Caller> {
    let mut search = Search { interrupted: pc, depth: 0, last: None };
    // SAFETY: `visit` is given the search, which outlives the call.
    unsafe { _Unwind_Backtrace(visit, (&raw mut search).cast()) };
    search.last
}

/// # Safety
/// The unwinder calls it, with a [`Search`].
unsafe extern "C" fn visit(context: *mut c_void, search: *mut c_void) -> c_int {
    // SAFETY: by the contract. Above a signal's frame, every register has a place to be read from.
    unsafe {
        let search = &mut *search.cast::<Search>();
        let pc = _Unwind_GetIP(context);
        if search.depth == 0 && (pc != search.interrupted || pc == 0) {
            return GO_ON;
        }
        search.depth += 1;
        search.last = Some(Caller { pc, frame: _Unwind_GetGR(context, FRAME_POINTER) });
        if search.depth < MOST_FRAMES { GO_ON } else { STOP }
    }
}

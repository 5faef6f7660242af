//! Leaving compiled code for the interpreter, and learning from it.

use std::borrow::Cow;

use super::{broker, removed, sampling};
use crate::base::stats::Count;
use crate::execution::interpreter::resume;
use crate::runtime::compiled::{DeoptPoint, Installed, Resume, Trap};
use crate::runtime::thread::{PENDING_INVALIDATED, Thread};
use crate::runtime::vm;

/// How many values compiled code passes.
pub(super) fn value_count(point: &DeoptPoint) -> usize {
    let last = point.frames.last().expect("a deopt point has a frame").scope;
    let has_result =
        point.resume == Resume::After && last.method.code().is_some_and(|code| code.inst(last.pc).dst().is_some());
    point.frames.iter().map(|frame| frame.registers.len() + frame.extra).sum::<usize>() + usize::from(has_result)
}

/// Returns what `code` is to return.
///
/// # Safety
/// `values` are laid out as `point` says, and were written since the last safepoint by `code`, which is the caller.
pub(super) unsafe fn resume(thread: &mut Thread, code: &'static Installed, point: &DeoptPoint, values: &[u64]) -> u64 {
    vm().counts.add(Count::Deoptimisations, 1);
    thread.pending.set(thread.pending.get() & !PENDING_INVALIDATED);
    if let Some(trap) = point
        .trap
        .filter(|trap| *trap != Trap::Exception || point.resume == Resume::Before || thread.exception().is_some())
    {
        let scope = point.frames[point.frames.len() - 1].scope;
        scope.method.record_trap(scope.pc, trap);
        if trap == Trap::TypeProfile {
            sampling::note_failed_guard(&Vec::from_iter(point.frames.iter().rev().map(|frame| frame.scope)));
        }
        broker::retire(code, Some(point));
    }
    // SAFETY: by the contract.
    unsafe {
        let restored = (!point.objects.is_empty()).then(|| removed::restore(thread, point, values));
        let Ok(restored) = restored.transpose() else { return 0 };
        let values = restored.map_or(Cow::Borrowed(values), Cow::Owned);
        if code.request.osr.is_some() {
            resume::return_to_frame(thread, point, &values);
            return 0;
        }
        let result = resume::finish_method(thread, point, values);
        thread.check_bus_error().and(result).unwrap_or(0)
    }
}

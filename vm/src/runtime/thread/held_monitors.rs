//! Finding the monitors that a stopped thread has entered, and the frame that entered each.

use super::Thread;
use super::walk::{JavaFrame, PhysicalFrame};
use crate::layout::Obj;

/// Youngest first, each with the depth of its frame, or `None` if JNI's `MonitorEnter` took it. A frame that is
/// entering or leaving a monitor may name it too, so only those that pass `is_own` count.
pub(super) fn entered_by<'t>(
    thread: &'t Thread,
    frames: impl Iterator<Item = PhysicalFrame<'t>>,
    is_own: impl Fn(Obj<'t>) -> bool,
) -> Vec<(Obj<'t>, Option<usize>)> {
    let mut locked = in_frames(thread, frames);
    for object in thread.jni.monitors.iter().map(|root| root.handle().get(thread)) {
        if locked.iter().all(|(known, _)| *known != object) {
            locked.push((object, None));
        }
    }
    locked.retain(|(object, _)| is_own(*object));
    locked
}

/// Those that the frames name, which are the thread's or frozen ones.
pub(crate) fn in_frames<'t>(
    thread: &'t Thread,
    frames: impl Iterator<Item = PhysicalFrame<'t>>,
) -> Vec<(Obj<'t>, Option<usize>)> {
    let mut synchronized_calls = thread.jni.synchronized_calls.iter().rev().peekable();
    let mut locked = Vec::new();
    let mut depth = 0;
    for frame in frames {
        match frame {
            PhysicalFrame::Linked(linked) => {
                let Some(JavaFrame { method, pc }) = linked.java_frame() else { continue };
                let own_lock = synchronized_calls.next_if(|(called, _)| *called == method);
                let registers = pc.zip(method.code()).into_iter().flat_map(|(pc, code)| code.locks_before(pc));
                let in_registers = registers.filter_map(|register| linked.reference_in(register));
                // SAFETY: the handle lasts as long as its call.
                let own_lock = own_lock.and_then(|(_, slot)| unsafe { Obj::new(slot.read()) });
                let objects = in_registers.chain(own_lock);
                locked.extend(objects.map(|object| (object, Some(depth))));
                depth += 1;
            }
            PhysicalFrame::Compiled { safepoint, .. } => {
                depth += safepoint.scopes.len();
                for lock in &safepoint.locks {
                    // SAFETY: the frame's own safepoint has said where the object is.
                    let object = unsafe { frame.kept_object(thread, lock.object) };
                    locked.extend(object.map(|object| (object, Some(depth - 1 - lock.scope))));
                }
            }
        }
    }
    locked
}

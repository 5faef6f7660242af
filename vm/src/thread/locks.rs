//! Finding the monitors that a stopped thread has entered, and the frame that entered each.

use super::Thread;
use super::walk::{JavaFrame, PhysicalFrame};
use crate::code::Inst;
use crate::heap::Obj;

/// Youngest first, each with the depth of its frame, or `None` if JNI's `MonitorEnter` took it. A frame that is
/// entering or leaving a monitor may name it too, so only those that pass `is_own` count.
pub(super) fn entered_by<'t>(thread: &'t Thread, is_own: impl Fn(Obj<'t>) -> bool) -> Vec<(Obj<'t>, Option<usize>)> {
    let physical: Vec<_> = thread.physical_frames().collect();
    let mut synchronized_calls = thread.jni.synchronized_calls.iter().peekable();
    let mut depth = thread.frames().count();
    let mut locked: Vec<(Obj<'t>, Option<usize>)> = Vec::new();
    for frame in physical.iter().rev() {
        let scopes: Vec<_> = frame.java_frames().collect();
        for java in scopes.iter().rev() {
            depth -= 1;
            if let Some((_, lock)) = synchronized_calls.next_if(|(method, _)| *method == java.method) {
                locked.push((lock.get(thread), Some(depth)));
            }
            for register in lock_registers(java).into_iter().rev() {
                let mut candidates = Vec::new();
                match frame {
                    PhysicalFrame::Linked(frame) => candidates.extend(frame.reference_in(register)),
                    // Compiled code does not say which root it is, so one that no older frame accounts for stands in.
                    PhysicalFrame::Compiled { .. } => {
                        // SAFETY: a root holds a reference.
                        let read = |root: *mut u32| unsafe { Obj::from_bits(root.read().into()) };
                        frame.for_each_root(&mut |root| candidates.extend(read(root)));
                        candidates.sort_by_key(|candidate| locked.iter().any(|(known, _)| known == candidate));
                    }
                }
                let held = candidates.into_iter().find(|object| is_own(*object));
                locked.extend(held.map(|object| (object, Some(depth))));
            }
        }
    }
    locked.reverse();
    for object in thread.jni.monitors.iter().map(|root| root.handle().get(thread)) {
        if is_own(object) && locked.iter().all(|(known, _)| *known != object) {
            locked.push((object, None));
        }
    }
    locked
}

/// The registers that the frame's catch-all handlers would unlock, innermost first.
fn lock_registers(frame: &JavaFrame) -> Vec<u16> {
    let Some((code, pc)) = frame.method.code().zip(frame.pc) else { return Vec::new() };
    let unlocked =
        code.handlers_at(pc).filter(|handler| handler.catch_type.is_none()).filter_map(|handler| {
            match code.insts[handler.target as usize..].iter().find(|inst| !matches!(inst, Inst::Move { .. }))? {
                Inst::MonitorExit { object } => Some(object.index),
                _ => None,
            }
        });
    unlocked.collect()
}

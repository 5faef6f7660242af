//! `ThreadSnapshot`, from which JDK 25 writes the dumps of `HotSpotDiagnosticMXBean.dumpThreads`.

use super::convert::exports;
use super::{arrays, stack_traces};
use crate::heap::Handle;
use crate::runtime::Result;
use crate::runtime::class::Hints;
use crate::runtime::jdk::known_jni::THREAD_NAME;
use crate::runtime::jdk::known_management::{
    FORMAT_TRACE, LOCK_DEPTH, LOCK_OBJECT, SNAPSHOT_BLOCKER, SNAPSHOT_BLOCKER_TYPE, SNAPSHOT_CARRIER, SNAPSHOT_LOCKS,
    SNAPSHOT_NAME, SNAPSHOT_STATUS, SNAPSHOT_TRACE, THREAD_LOCK, THREAD_SNAPSHOT, set_park_blocker_owner,
};
use crate::runtime::thread::survey::{Snapshot, survey};
use crate::runtime::thread::walk::JavaFrame;
use crate::runtime::thread::{Status, Thread};

/// The ordinals of `ThreadSnapshot.BlockerLockType`.
const PARK_BLOCKER: i32 = 0;
const WAITING_TO_LOCK: i32 = 1;
const WAITING_ON: i32 = 2;

exports! {
    JVM_CreateThreadSnapshot(target) = create;
}

/// Null for a thread that is not alive.
fn create<'s>(thread: &mut Thread<'s>, target: Handle) -> Result<Option<Handle<'s>>> {
    let snapshot = survey(thread, |survey| survey.snapshot_of(target));
    let Some(snapshot) = snapshot else { return Ok(None) };
    let frames: Vec<_> = snapshot.frames.iter().copied().filter(is_shown).collect();
    let trace = stack_traces::new_trace(thread, &frames)?;
    FORMAT_TRACE.call(thread, &[trace.into()])?;
    let locks = new_locks(thread, &snapshot)?;
    let class = THREAD_SNAPSHOT.load(thread)?;
    let result = thread.construct(class, "()V", &[])?;
    let blocker_type = match snapshot.status {
        Status::Parked | Status::ParkedTimed => PARK_BLOCKER,
        Status::Blocked => WAITING_TO_LOCK,
        _ => WAITING_ON,
    };
    let object = result.get(thread);
    SNAPSHOT_NAME.set(object, THREAD_NAME.get(target.get(thread)));
    SNAPSHOT_STATUS.set(object, snapshot.status as i32);
    SNAPSHOT_TRACE.set(object, Some(trace.get(thread)));
    SNAPSHOT_LOCKS.set(object, Some(locks.get(thread)));
    SNAPSHOT_CARRIER.set(object, snapshot.carrier.map(|carrier| carrier.get(thread)));
    let blocker = snapshot.blocker.filter(|_| snapshot.carried.is_none());
    SNAPSHOT_BLOCKER.set(object, blocker.map(|blocker| blocker.get(thread)));
    SNAPSHOT_BLOCKER_TYPE.set(object, blocker_type);
    if blocker.is_some() && blocker_type == PARK_BLOCKER {
        set_park_blocker_owner(object, snapshot.blocker_owner.map(|owner| owner.get(thread)));
    }
    Ok(Some(result))
}

fn is_shown(frame: &JavaFrame) -> bool {
    !frame.method.hints().contains(Hints::HIDDEN)
}

fn new_locks<'s>(thread: &mut Thread<'s>, snapshot: &Snapshot) -> Result<Handle<'s>> {
    let in_frames: Vec<_> = snapshot.locks.iter().filter_map(|lock| Some((lock.object, lock.depth?))).collect();
    let class = THREAD_LOCK.load(thread)?;
    arrays::of(thread, class, &in_frames, |thread, &(object, depth)| {
        let lock = thread.construct(class, "()V", &[])?;
        let shown_depth = snapshot.frames[..depth].iter().filter(|frame| is_shown(frame)).count();
        LOCK_DEPTH.set(lock.get(thread), shown_depth as i32);
        LOCK_OBJECT.set(lock.get(thread), Some(object.get(thread)));
        Ok(lock)
    })
}

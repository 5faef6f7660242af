//! Looking at every thread at one instant: for stack dumps, the thread bean and finding deadlocks.

use std::ptr;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::activity::Tally;
use super::continuation::chunk::Chunk;
use super::safepoint::{self, World};
use super::walk::{JavaFrame, PhysicalFrame};
use super::{Status, Thread, held_monitors, monitor};
use crate::heap::Handle;
use crate::layout::Obj;
use crate::runtime::jdk::continuations::{CHUNK_MONITOR, VIRTUAL_CONTINUATION, is_virtual, unmounted_status};
use crate::runtime::jdk::known_management::{THREAD_PARK_BLOCKER, synchronizer_owner};
use crate::runtime::jdk::threads::THREAD_STATUS;
use crate::runtime::vm;

/// The stopped world.
pub(crate) struct Survey<'w, 's> {
    world: &'w World,
    /// The thread that stopped it, and that owns the handles.
    own: &'w Thread<'s>,
}

/// A thread's state.
pub(crate) struct Snapshot<'s> {
    pub(crate) object: Handle<'s>,
    pub(crate) status: Status,
    pub(crate) frames: Vec<JavaFrame>,
    /// The monitor or synchronizer that it waits for.
    pub(crate) blocker: Option<Handle<'s>>,
    /// The thread that holds that.
    pub(crate) blocker_owner: Option<Handle<'s>>,
    /// Youngest first.
    pub(crate) locks: Vec<EnteredMonitor<'s>>,
    /// The virtual thread that this one carries. The status and the blocker are then that one's.
    pub(crate) carried: Option<Handle<'s>>,
    /// For a virtual thread that is mounted.
    pub(crate) carrier: Option<Handle<'s>>,
    pub(crate) vitals: Vitals,
}

/// What is known of an OS thread. A virtual thread has its carrier's, or none.
#[derive(Default)]
pub(crate) struct Vitals {
    pub(crate) blocked: Tally,
    pub(crate) waited: Tally,
    pub(crate) cpu_time: Option<Duration>,
    pub(crate) age: Duration,
    pub(crate) os_id: i32,
    /// Of the VM's record, which is also its `JNIEnv *`.
    pub(crate) address: usize,
}

/// A monitor that a thread has entered.
pub(crate) struct EnteredMonitor<'s> {
    pub(crate) object: Handle<'s>,
    /// Of the frame that entered it; `None` for JNI's `MonitorEnter`.
    pub(crate) depth: Option<usize>,
    /// Not so while the thread is in its `wait`.
    pub(crate) is_held: bool,
}

pub(crate) fn survey<'s, T>(thread: &mut Thread<'s>, read: impl FnOnce(&Survey<'_, 's>) -> T) -> T {
    safepoint::stop_the_world_as(thread, |world, own| read(&Survey { world, own }))
}

impl<'w, 's> Survey<'w, 's> {
    /// Each live platform thread, oldest first, with its `java.lang.Thread`.
    pub(crate) fn threads(&self) -> impl Iterator<Item = (&'w Thread<'w>, Obj<'w>)> {
        self.world.threads().filter(|other| other.role.is_some()).map(|other| (other, other.object().get(other)))
    }

    /// The thread of a `java.lang.Thread`, if that is a platform thread and alive.
    fn find(&self, target: Obj<'_>) -> Option<&'w Thread<'w>> {
        self.threads().find(|(_, object)| *object == target).map(|(other, _)| other)
    }

    fn carrier_of(&self, target: Obj<'_>) -> Option<&'w Thread<'w>> {
        self.threads().map(|(other, _)| other).find(|other| other.carried() == Some(target))
    }

    /// The frames of a platform thread that is alive, or of a virtual thread that is mounted.
    pub(crate) fn running_frames(&self, target: Handle) -> Option<Vec<JavaFrame>> {
        let target = self.get(target);
        match self.find(target) {
            Some(other) => Some(self.keep_frames(other.platform_frames())),
            None => Some(self.keep_frames(self.carrier_of(target)?.own_frames())),
        }
    }

    /// The frames of a continuation, unless it is running.
    pub(crate) fn frozen_frames(&self, continuation: Handle) -> Vec<JavaFrame> {
        let Some(chunk) = Chunk::of(self.get(continuation)) else { return Vec::new() };
        chunk.unpack(&mut Vec::new()).inspect(|frames| self.keep_frames(frames.iter().copied()))
    }

    pub(crate) fn get(&self, handle: Handle) -> Obj<'w> {
        handle.get(self.own)
    }

    /// A handle that outlasts the survey.
    pub(crate) fn keep(&self, object: Obj<'_>) -> Handle<'s> {
        self.own.handle(object)
    }

    /// The Java frames of these, whose classes stay loaded after the survey.
    pub(crate) fn keep_frames<'t>(&self, frames: impl Iterator<Item = PhysicalFrame<'t>>) -> Vec<JavaFrame> {
        let frames = frames.flat_map(|frame| frame.java_frames());
        frames.inspect(|frame| self.own.keep_loaded(frame.method.class())).collect()
    }

    /// Of any `java.lang.Thread`, if it is alive.
    pub(crate) fn snapshot_of(&self, target: Handle) -> Option<Snapshot<'s>> {
        let target = self.get(target);
        if !is_virtual(target) {
            return self.find(target).map(|other| self.snapshot(other));
        }
        match self.carrier_of(target) {
            Some(carrier) => self.carried_snapshot(carrier),
            None => self.unmounted_snapshot(target),
        }
    }

    /// Of the platform thread.
    pub(crate) fn snapshot(&self, other: &'w Thread<'w>) -> Snapshot<'s> {
        let carried = other.carried().map(|carried| self.keep(carried));
        let frames = Vec::from_iter(other.platform_frames());
        let mut snapshot = self.running_snapshot(other, other.object().get(other), other.id(), &frames);
        snapshot.locks.retain(|lock| carried.is_none() || lock.depth.is_some());
        Snapshot { carried, ..snapshot }
    }

    /// Of the virtual thread that it carries.
    pub(crate) fn carried_snapshot(&self, other: &'w Thread<'w>) -> Option<Snapshot<'s>> {
        let frames = Vec::from_iter(other.own_frames());
        let snapshot = self.running_snapshot(other, other.carried()?, other.lock_id(), &frames);
        Some(Snapshot { carrier: Some(self.keep(other.object().get(other))), ..snapshot })
    }

    fn running_snapshot(
        &self,
        other: &'w Thread<'w>,
        object: Obj<'_>,
        lock_id: u32,
        frames: &[PhysicalFrame<'w>],
    ) -> Snapshot<'s> {
        let (status, blocker) = match (status(other), blocker(other)) {
            // The monitor has been released, and the thread has yet to notice.
            (Status::Blocked, blocker) if blocker.and_then(monitor::owner_id).is_none() => (Status::Runnable, None),
            held_up => held_up,
        };
        let is_held = |object| monitor::owner_id(object) == Some(lock_id);
        let is_own = |object| is_held(object) || Some(object) == blocker;
        let lock = |(object, depth)| EnteredMonitor { object: self.keep(object), depth, is_held: is_held(object) };
        Snapshot {
            object: self.keep(object),
            status,
            frames: self.keep_frames(frames.iter().copied()),
            blocker: blocker.map(|blocker| self.keep(blocker)),
            blocker_owner: self.blocker_owner(other).map(|owner| self.keep(owner)),
            locks: held_monitors::entered_by(other, frames.iter().copied(), is_own).into_iter().map(lock).collect(),
            carried: None,
            carrier: None,
            vitals: Vitals {
                blocked: other.activity.blocked.get(),
                waited: other.activity.waited.get(),
                cpu_time: other.cpu_time(),
                age: other.started.elapsed(),
                os_id: other.os_id,
                address: ptr::from_ref(other).addr(),
            },
        }
    }

    /// Of a virtual thread that has no carrier, unless it has ended.
    fn unmounted_snapshot(&self, target: Obj<'w>) -> Option<Snapshot<'s>> {
        let status = unmounted_status(target);
        let chunk = VIRTUAL_CONTINUATION.get(target).and_then(Chunk::of);
        let blocker = match status {
            Status::Terminated => return None,
            Status::Runnable => None,
            Status::Parked | Status::ParkedTimed => THREAD_PARK_BLOCKER.get(target),
            _ => chunk.and_then(|chunk| chunk.reference(&CHUNK_MONITOR)),
        };
        let mut snapshot = Snapshot {
            object: self.keep(target),
            status,
            frames: Vec::new(),
            blocker: blocker.map(|blocker| self.keep(blocker)),
            blocker_owner: blocker.and_then(|blocker| self.owner(status, blocker)).map(|owner| self.keep(owner)),
            locks: Vec::new(),
            carried: None,
            carrier: None,
            vitals: Vitals::default(),
        };
        let Some(chunk) = chunk else { return Some(snapshot) };
        chunk.unpack(&mut Vec::new()).inspect(|frames| {
            snapshot.frames = self.keep_frames(frames.iter().copied());
            let is_in_wait = snapshot.frames.first().is_some_and(|frame| frame.method.is_native());
            for (object, depth) in held_monitors::in_frames(self.own, frames.iter().copied()) {
                let is_held = chunk.lock_id().is_some_and(|id| monitor::owner_id(object) == Some(id));
                if is_held || is_in_wait {
                    snapshot.locks.push(EnteredMonitor { object: self.keep(object), depth, is_held });
                }
            }
        });
        Some(snapshot)
    }

    /// The rings of platform threads that wait for one another: for monitors, and perhaps for synchronizers too. As on
    /// HotSpot, a ring starts with the chain of waiting threads by which it was first reached.
    pub(crate) fn deadlocks(&self, with_synchronizers: bool) -> Vec<Vec<&'w Thread<'w>>> {
        let awaited = |other: &'w Thread<'w>| {
            let is_stuck = matches!(status(other), Status::Blocked) || with_synchronizers && is_parked(other);
            if !is_stuck {
                return None;
            }
            let owning_object = self.blocker_owner(other)?;
            let (owner, _) = self.threads().find(|(_, object)| *object == owning_object)?;
            (owner.id() != other.id()).then_some(owner)
        };
        let mut seen = FxHashSet::default();
        let mut deadlocks = Vec::new();
        for (start, _) in self.threads() {
            let mut chain: Vec<&Thread> = Vec::new();
            let mut next = Some(start);
            while let Some(other) = next
                && seen.insert(other.id())
            {
                chain.push(other);
                next = awaited(other);
            }
            if next.is_some_and(|last| chain.iter().any(|member| member.id() == last.id())) {
                deadlocks.push(chain);
            }
        }
        deadlocks
    }

    /// Each synchronizer of `java.util.concurrent` that a thread owns, with that thread. This reads the whole heap.
    pub(crate) fn owned_synchronizers(&self) -> Vec<(Handle<'s>, Handle<'s>)> {
        let mut owned = Vec::new();
        vm().heap.for_each_reachable(self.world, |object| {
            owned.extend(synchronizer_owner(object).map(|owner| (self.keep(object), self.keep(owner))));
        });
        owned
    }

    /// The `java.lang.Thread` that holds what `other` waits for.
    fn blocker_owner(&self, other: &'w Thread<'w>) -> Option<Obj<'w>> {
        self.owner(status(other), blocker(other)?)
    }

    /// A synchronizer's owner may have ended. A virtual thread's monitors count as its carrier's, or else as nobody's.
    fn owner(&self, status: Status, blocker: Obj<'w>) -> Option<Obj<'w>> {
        if matches!(status, Status::Parked | Status::ParkedTimed) {
            return synchronizer_owner(blocker);
        }
        let id = monitor::owner_id(blocker)?;
        self.threads().find(|(owner, _)| owner.locks_under(id)).map(|(_, object)| object)
    }
}

/// Of a live thread.
fn status(thread: &Thread) -> Status {
    use Status::{Blocked, Parked, ParkedTimed, Runnable, Sleeping, Waiting, WaitingTimed};
    let number = THREAD_STATUS.get(thread.object().get(thread));
    let held_up = [Blocked, Parked, ParkedTimed, Sleeping, Waiting, WaitingTimed];
    held_up.into_iter().find(|status| *status as i32 == number).unwrap_or(Runnable)
}

fn is_parked(thread: &Thread) -> bool {
    matches!(status(thread), Status::Parked | Status::ParkedTimed)
}

fn blocker<'t>(thread: &'t Thread) -> Option<Obj<'t>> {
    match status(thread) {
        Status::Parked | Status::ParkedTimed => THREAD_PARK_BLOCKER.get(thread.current_object().get(thread)),
        // SAFETY: the field is a root.
        Status::Blocked | Status::Waiting | Status::WaitingTimed => unsafe { Obj::new(thread.activity.monitor.get()) },
        _ => None,
    }
}

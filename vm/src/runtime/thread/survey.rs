//! Looking at every thread at one instant: for stack dumps, the thread bean and finding deadlocks.

use std::ptr;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::activity::Tally;
use super::census::Role;
use super::safepoint::{self, World};
use super::walk::JavaFrame;
use super::{Status, Thread, held_monitors, monitor};
use crate::heap::Handle;
use crate::layout::Obj;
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
    /// Each live Java thread, oldest first, with its `java.lang.Thread`.
    pub(crate) fn threads(&self) -> impl Iterator<Item = (&'w Thread<'w>, Obj<'w>)> {
        self.world.threads().filter(|other| other.role.is_some()).map(|other| (other, other.object().get(other)))
    }

    /// Those that are not virtual, which are all that the JDK's lists of threads show.
    pub(crate) fn platform_threads(&self) -> impl Iterator<Item = (&'w Thread<'w>, Obj<'w>)> {
        self.threads().filter(|(other, _)| other.role != Some(Role::Virtual))
    }

    /// The thread of a `java.lang.Thread`, if it is alive.
    pub(crate) fn find(&self, target: Handle) -> Option<&'w Thread<'w>> {
        self.threads().find(|(_, object)| *object == self.get(target)).map(|(other, _)| other)
    }

    pub(crate) fn get(&self, handle: Handle) -> Obj<'w> {
        handle.get(self.own)
    }

    /// A handle that outlasts the survey.
    pub(crate) fn keep(&self, object: Obj<'_>) -> Handle<'s> {
        self.own.handle(object)
    }

    /// Frames whose classes stay loaded after the survey.
    pub(crate) fn keep_frames(&self, frames: impl IntoIterator<Item = JavaFrame>) -> Vec<JavaFrame> {
        frames.into_iter().inspect(|frame| self.own.keep_loaded(frame.method.class())).collect()
    }

    pub(crate) fn snapshot(&self, other: &'w Thread<'w>) -> Snapshot<'s> {
        let owner = self.blocker_owner(other);
        let (status, blocker) = match status(other) {
            // The monitor has been released, and the thread has yet to notice.
            Status::Blocked if owner.is_none() => (Status::Runnable, None),
            status => (status, blocker(other)),
        };
        let is_own = |object| monitor::is_held(other, object) || Some(object) == blocker;
        let lock = |(object, depth)| EnteredMonitor {
            object: self.keep(object),
            depth,
            is_held: monitor::is_held(other, object),
        };
        Snapshot {
            object: self.keep(other.object().get(other)),
            status,
            frames: self.keep_frames(other.frames()),
            blocker: blocker.map(|blocker| self.keep(blocker)),
            blocker_owner: owner.map(|owner| self.keep(owner)),
            locks: held_monitors::entered_by(other, is_own).into_iter().map(lock).collect(),
            blocked: other.activity.blocked.get(),
            waited: other.activity.waited.get(),
            cpu_time: other.cpu_time(),
            age: other.started.elapsed(),
            os_id: other.os_id,
            address: ptr::from_ref(other).addr(),
        }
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
            let (owner, _) = self.platform_threads().find(|(_, object)| *object == owning_object)?;
            (owner.id() != other.id()).then_some(owner)
        };
        let mut seen = FxHashSet::default();
        let mut deadlocks = Vec::new();
        for (start, _) in self.platform_threads() {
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

    /// The `java.lang.Thread` that holds what `other` waits for. A synchronizer's owner may have ended.
    fn blocker_owner(&self, other: &'w Thread<'w>) -> Option<Obj<'w>> {
        let blocker = blocker(other)?;
        if is_parked(other) {
            return synchronizer_owner(blocker);
        }
        self.threads().find(|(owner, _)| monitor::is_held(owner, blocker)).map(|(_, object)| object)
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
        Status::Parked | Status::ParkedTimed => THREAD_PARK_BLOCKER.get(thread.object().get(thread)),
        // SAFETY: the field is a root.
        Status::Blocked | Status::Waiting | Status::WaitingTimed => unsafe { Obj::new(thread.activity.monitor.get()) },
        _ => None,
    }
}

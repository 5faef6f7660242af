//! Looking at every thread at one instant: for stack dumps, the thread bean and finding deadlocks.

use std::iter;

use super::activity::Tally;
use super::safepoint::{self, World};
use super::walk::{JavaFrame, PhysicalFrame};
use super::{Control, Status, Thread, monitor};
use crate::code::Inst;
use crate::heap::{self, Handle, Obj};
use crate::jdk::known_management::{THREAD_PARK_BLOCKER, synchronizer_owner};
use crate::jdk::threads::{THREAD_STATUS, is_virtual};

/// The stopped world.
pub(crate) struct Survey<'w> {
    world: &'w World,
    /// The thread that stopped it, and that owns the handles.
    own: &'w Thread,
}

/// A thread's state.
pub(crate) struct Snapshot {
    pub(crate) object: Handle,
    /// A [`Status`].
    pub(crate) status: i32,
    pub(crate) frames: Vec<JavaFrame>,
    /// The monitor or synchronizer that it waits for.
    pub(crate) blocker: Option<Handle>,
    /// The thread that holds that.
    pub(crate) blocker_owner: Option<Handle>,
    /// The objects that it has locked, each with the depth of the frame that did.
    pub(crate) monitors: Vec<(Handle, usize)>,
    pub(crate) blocked: Tally,
    pub(crate) waited: Tally,
}

pub(crate) fn survey<T>(thread: &mut Thread, read: impl FnOnce(&Survey<'_>) -> T) -> T {
    let id = thread.id();
    safepoint::stop_the_world(thread, |world| {
        read(&Survey { world, own: world.threads().find(|other| other.id() == id).expect("it is attached") })
    })
}

impl<'w> Survey<'w> {
    /// Each live Java thread, with its `java.lang.Thread`.
    pub(crate) fn threads(&self) -> impl Iterator<Item = (&'w Thread, Obj<'w>)> {
        let objects = self.world.threads().filter_map(|other| Some((other, other.object().try_get(other)?)));
        objects.filter(|(_, object)| Control::of(*object).is_some())
    }

    /// Those that are not virtual, which are all that the JDK's lists and counts of threads show.
    pub(crate) fn platform_threads(&self) -> impl Iterator<Item = (&'w Thread, Obj<'w>)> {
        self.threads().filter(|(_, object)| !is_virtual(*object))
    }

    /// A handle that outlasts the survey.
    pub(crate) fn keep(&self, object: Obj<'_>) -> Handle {
        self.own.handle(object)
    }

    pub(crate) fn snapshot(&self, other: &'w Thread) -> Snapshot {
        let object = other.object().get(other);
        let blocker = blocker(other);
        Snapshot {
            object: self.keep(object),
            status: THREAD_STATUS.get(object),
            frames: other.frames().collect(),
            blocker: blocker.map(|blocker| self.keep(blocker)),
            blocker_owner: self.awaited_thread(other).map(|(_, owner)| self.keep(owner)),
            monitors: locked_monitors(other).into_iter().map(|(locked, depth)| (self.keep(locked), depth)).collect(),
            blocked: other.activity.blocked.get(),
            waited: other.activity.waited.get(),
        }
    }

    /// The threads that wait for one another in a ring: for monitors, and perhaps for synchronizers too.
    pub(crate) fn deadlocked(&self, with_synchronizers: bool) -> Vec<Handle> {
        let awaited = |other: &&'w Thread| {
            let is_stuck = status(other) == Status::Blocked as i32 || with_synchronizers && is_parked(other);
            self.awaited_thread(other).filter(|_| is_stuck).map(|(owner, _)| owner)
        };
        let count = self.threads().count();
        let is_in_ring = |start: &'w Thread| {
            iter::successors(Some(start), awaited).skip(1).take(count).any(|other| other.id() == start.id())
        };
        self.threads().filter(|(other, _)| is_in_ring(other)).map(|(_, object)| self.keep(object)).collect()
    }

    /// Each synchronizer of `java.util.concurrent` that a thread owns, with that thread. This reads the whole heap.
    pub(crate) fn owned_synchronizers(&self) -> Vec<(Handle, Handle)> {
        let mut owned = Vec::new();
        heap::for_each_reachable(self.world, |object| {
            owned.extend(synchronizer_owner(object).map(|owner| (self.keep(object), self.keep(owner))));
        });
        owned
    }

    fn awaited_thread(&self, other: &'w Thread) -> Option<(&'w Thread, Obj<'w>)> {
        let blocker = blocker(other)?;
        match is_parked(other) {
            true => self.threads().find(|(_, object)| synchronizer_owner(blocker) == Some(*object)),
            false => self.threads().find(|(owner, _)| monitor::is_held(owner, blocker)),
        }
    }
}

fn status(thread: &Thread) -> i32 {
    THREAD_STATUS.get(thread.object().get(thread))
}

fn is_parked(thread: &Thread) -> bool {
    [Status::Parked as i32, Status::ParkedTimed as i32].contains(&status(thread))
}

fn blocker(thread: &Thread) -> Option<Obj<'_>> {
    match is_parked(thread) {
        true => THREAD_PARK_BLOCKER.get(thread.object().get(thread)),
        // SAFETY: the field is a root.
        false => unsafe { Obj::from_bits(thread.activity.monitor.get().into()) },
    }
}

/// A frame keeps what it has locked among its roots, in order to unlock it. Compiled code does not say which root that
/// is, so there the first that this thread holds, and that no older frame accounts for, stands for it.
fn locked_monitors(thread: &Thread) -> Vec<(Obj<'_>, usize)> {
    let physical: Vec<_> = thread.physical_frames().collect();
    let mut depth = thread.frames().count();
    let mut locked: Vec<(Obj<'_>, usize)> = Vec::new();
    for frame in physical.iter().rev() {
        let java: Vec<_> = frame.java_frames().collect();
        for java in java.iter().rev() {
            depth -= 1;
            for register in lock_registers(java).into_iter().rev() {
                let mut candidates = Vec::new();
                match frame {
                    PhysicalFrame::Linked(frame) => candidates.extend(frame.reference_in(register)),
                    PhysicalFrame::Compiled { .. } => {
                        // SAFETY: a root holds a reference.
                        let read = |root: *mut u32| unsafe { Obj::from_bits(root.read().into()) };
                        frame.for_each_root(&mut |root| candidates.extend(read(root)));
                        candidates.sort_by_key(|candidate| locked.iter().any(|(known, _)| known == candidate));
                    }
                }
                let held = candidates.into_iter().find(|object| monitor::is_held(thread, *object));
                locked.extend(held.map(|object| (object, depth)));
            }
        }
    }
    locked.reverse();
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

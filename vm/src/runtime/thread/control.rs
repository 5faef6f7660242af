//! How one thread wakes another: sleeping, parking, interrupts and the signal behind `notify`.

use std::ptr;
use std::time::{Duration, Instant};

use parking_lot::Condvar;

use super::{Thread, monitor};
use crate::base::locks::{Lock, rank};
use crate::layout::Obj;
use crate::runtime::jdk::known::{THREAD_CONTROL, THREAD_INTERRUPTED};
use crate::runtime::jdk::threads::THREAD_STATUS;
use crate::runtime::profiler::Activity;
use crate::runtime::{Error, Result, vm};

/// The part of a thread that others may hold on to. It is reused but never freed, so a late signal is at worst a
/// spurious wake-up.
pub(crate) struct Control {
    pub(super) id: u32,
    signals: Lock<rank::Leaf, Signals>,
    signalled: Condvar,
}

#[derive(Default)]
pub(super) struct Signals {
    permit: bool,
    /// Says to look at the `interrupted` field, which only a running thread may read.
    poked: bool,
    pub(super) notified: bool,
}

/// The values of `Thread.threadStatus`, which are JVMTI's.
#[derive(Clone, Copy)]
pub(crate) enum Status {
    Terminated = 0x2,
    Runnable = 0x5,
    Sleeping = 0xe1,
    Waiting = 0x191,
    WaitingTimed = 0x1a1,
    Parked = 0x291,
    ParkedTimed = 0x2a1,
    Blocked = 0x401,
}

#[derive(Default)]
pub(super) struct Controls(Lock<rank::Leaf, Pool>);

#[derive(Default)]
struct Pool {
    spare: Vec<&'static Control>,
    /// The ids that virtual threads have locked under, and no longer do.
    spare_lock_ids: Vec<u32>,
    /// How many ids there have ever been.
    made: u32,
}

impl Controls {
    /// An id that no thread has, and under which nothing is locked.
    pub(super) fn take_lock_id(&self) -> u32 {
        let mut pool = self.0.lock();
        pool.spare_lock_ids.pop().unwrap_or_else(|| {
            pool.made += 1;
            pool.made
        })
    }

    pub(super) fn give_back_lock_id(&self, id: u32) {
        self.0.lock().spare_lock_ids.push(id);
    }

    /// Whether one more virtual thread may take its id along. A quarter of all ids are kept for the threads that run.
    pub(super) fn has_lock_ids_left(&self) -> bool {
        let pool = self.0.lock();
        !pool.spare_lock_ids.is_empty() || pool.made < monitor::OWNER_IDS / 4 * 3
    }
}

impl Control {
    pub(super) fn take() -> &'static Control {
        let mut pool = vm().threads.controls.0.lock();
        let control = pool.spare.pop().unwrap_or_else(|| {
            pool.made += 1;
            Box::leak(Box::new(Control { id: pool.made, signals: Lock::default(), signalled: Condvar::new() }))
        });
        drop(pool);
        *control.signals.lock() = Signals::default();
        control
    }

    pub(super) fn give_back(&'static self) {
        vm().threads.controls.0.lock().spare.push(self);
    }

    /// The control of a `java.lang.Thread` that is alive.
    pub(crate) fn of(thread: Obj<'_>) -> Option<&'static Control> {
        // SAFETY: only `set_control` writes the field, and controls are never freed.
        unsafe { ptr::with_exposed_provenance::<Control>(THREAD_CONTROL.get(thread) as usize).as_ref() }
    }

    pub(crate) fn unpark(&self) {
        self.signal(|signals| signals.permit = true);
    }

    /// Wakes the thread after the JDK has set its `interrupted` field.
    pub(crate) fn interrupt(&self) {
        self.signal(|signals| (signals.poked, signals.permit) = (true, true));
    }

    pub(super) fn signal(&self, set: impl FnOnce(&mut Signals)) {
        set(&mut self.signals.lock());
        self.signalled.notify_one();
    }
}

pub(super) fn set_control(thread: Obj<'_>, control: Option<&'static Control>) {
    THREAD_CONTROL.set(thread, control.map_or(0, |control| ptr::from_ref(control).expose_provenance() as u64));
}

impl Thread<'_> {
    pub(crate) fn sleep(&mut self, time: Duration) -> Result<()> {
        if !time.is_zero() {
            self.while_in(Status::Sleeping, |thread| thread.wait_for_signal(Some(time), |_| false));
        }
        if self.take_interrupt() { Err(self.throw(Error::Interrupted, "sleep interrupted")) } else { Ok(()) }
    }

    /// `LockSupport.park`.
    pub(crate) fn park(&mut self, time: Option<Duration>) {
        let status = if time.is_some() { Status::ParkedTimed } else { Status::Parked };
        self.while_in(status, |thread| thread.wait_for_signal(time, |signals| signals.permit));
        self.control.signals.lock().permit = false;
    }

    /// Blocks until `is_done`, or an interrupt, or the end of `time`.
    pub(super) fn wait_for_signal(&mut self, time: Option<Duration>, is_done: impl Fn(&Signals) -> bool) {
        let control = self.control;
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        let mut poked = true;
        while poked && !self.is_interrupted() {
            poked = self.blocking(|| {
                let mut signals = control.signals.lock();
                let waiting = |signals: &mut Signals| !signals.poked && !is_done(signals);
                match deadline {
                    Some(deadline) => signals.wait_while_until(&control.signalled, waiting, deadline),
                    None => signals.wait_while(&control.signalled, waiting),
                }
                std::mem::take(&mut signals.poked)
            });
        }
    }

    /// Runs `body` with a status for `Thread.getState`, and counts the time.
    pub(super) fn while_in<T>(&mut self, status: Status, body: impl FnOnce(&mut Thread) -> T) -> T {
        self.activity.begin(status);
        self.set_status(status);
        let result = self.doing(Activity::Blocking, body);
        self.activity.end(status);
        self.set_status(Status::Runnable);
        result
    }

    pub(super) fn set_status(&self, status: Status) {
        THREAD_STATUS.set(self.object().get(self), status as i32);
    }

    pub(super) fn is_interrupted(&self) -> bool {
        THREAD_INTERRUPTED.get(self.object().get(self)) != 0
    }

    /// Clears the interrupt flag, and tells whether it was set.
    pub(super) fn take_interrupt(&self) -> bool {
        let was_interrupted = self.is_interrupted();
        if was_interrupted {
            THREAD_INTERRUPTED.set(self.object().get(self), 0);
        }
        was_interrupted
    }
}

//! What a thread waits for, and how it has spent its time.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::{Status, Thread};
use crate::heap::Handle;
use crate::layout::RawRef;

/// Written by its own thread while that runs, and read by others while the world is stopped.
pub(crate) struct Activity {
    /// A root: the object whose monitor the thread is entering or waiting on.
    pub(super) monitor: Cell<RawRef>,
    pub(super) blocked: Cell<Tally>,
    pub(super) waited: Cell<Tally>,
    /// The clock of the thread's processor time.
    pub(crate) clock: libc::clockid_t,
}

/// How often, and for how long, a thread has been held up in one way.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) count: i64,
    finished: Duration,
    since: Option<Instant>,
}

impl Tally {
    pub(crate) fn time(&self) -> Duration {
        self.finished + self.since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}

impl Activity {
    /// For the calling OS thread.
    pub(super) fn new() -> Activity {
        let mut clock = 0;
        // SAFETY: it writes only to `clock`, and cannot fail for a thread that is alive.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &raw mut clock) };
        Activity { monitor: Cell::default(), blocked: Cell::default(), waited: Cell::default(), clock }
    }

    pub(super) fn begin(&self, status: Status) {
        self.tally(status).update(|tally| Tally { count: tally.count + 1, since: Some(Instant::now()), ..tally });
    }

    pub(super) fn end(&self, status: Status) {
        self.tally(status).update(|tally| Tally { finished: tally.time(), since: None, ..tally });
    }

    pub(crate) fn reset_times(&self) {
        for tally in [&self.blocked, &self.waited] {
            tally.update(|old| Tally { finished: Duration::ZERO, since: old.since.map(|_| Instant::now()), ..old });
        }
    }

    fn tally(&self, status: Status) -> &Cell<Tally> {
        if matches!(status, Status::Blocked) { &self.blocked } else { &self.waited }
    }
}

impl Thread<'_> {
    /// Runs something that may block on the monitor of `object`.
    pub(super) fn on_monitor<T>(&mut self, object: Handle, body: impl FnOnce(&mut Thread) -> T) -> T {
        self.activity.monitor.set(object.get(self).raw());
        let result = body(self);
        self.activity.monitor.set(RawRef::NULL);
        result
    }
}

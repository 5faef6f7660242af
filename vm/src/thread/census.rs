//! Counting the live threads: for the thread bean, and to know when the program has ended.
#![forbid(unsafe_code)]

use parking_lot::{Condvar, Mutex};

use super::Thread;
use crate::jdk::threads::{THREAD_DAEMON, is_virtual};

/// How a live thread counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Keeps the VM from ending.
    User,
    Daemon,
    /// In no count or list of the JDK's.
    Virtual,
}

/// Of platform threads.
#[derive(Clone, Copy)]
pub(crate) struct Census {
    pub(crate) live: usize,
    pub(crate) daemons: usize,
    pub(crate) peak: usize,
    pub(crate) started: usize,
}

static CENSUS: Mutex<Census> = Mutex::new(Census { live: 0, daemons: 0, peak: 0, started: 0 });
static USER_THREAD_ENDED: Condvar = Condvar::new();

pub(crate) fn read() -> Census {
    *CENSUS.lock()
}

pub(crate) fn reset_peak() {
    let mut census = CENSUS.lock();
    census.peak = census.live;
}

/// Lets others see the thread, whose `java.lang.Thread` is complete.
pub(super) fn add(thread: &mut Thread) {
    let object = thread.object().get(thread);
    let role = match THREAD_DAEMON.get(object) {
        _ if is_virtual(object) => Role::Virtual,
        0 => Role::User,
        _ => Role::Daemon,
    };
    thread.role = Some(role);
    if role != Role::Virtual {
        let mut census = CENSUS.lock();
        census.live += 1;
        census.daemons += usize::from(role == Role::Daemon);
        census.peak = census.peak.max(census.live);
        census.started += 1;
    }
}

pub(super) fn remove(thread: &mut Thread) {
    let Some(role @ (Role::User | Role::Daemon)) = thread.role.take() else { return };
    let mut census = CENSUS.lock();
    census.live -= 1;
    census.daemons -= usize::from(role == Role::Daemon);
    if role == Role::User {
        USER_THREAD_ENDED.notify_all();
    }
}

/// Waits until every other thread is a daemon.
pub(crate) fn wait_for_user_threads(thread: &mut Thread) {
    let own = usize::from(thread.role == Some(Role::User));
    let has_others = |census: &mut Census| census.live - census.daemons > own;
    thread.blocking(|| USER_THREAD_ENDED.wait_while(&mut CENSUS.lock(), has_others));
}

//! Counting the live threads: for the thread bean, and to know when the program has ended.
#![forbid(unsafe_code)]

use parking_lot::Condvar;

use super::Thread;
use crate::base::locks::{Lock, rank};
use crate::runtime::jdk::threads::THREAD_DAEMON;
use crate::runtime::vm;

/// How a live thread counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Keeps the VM from ending.
    User,
    Daemon,
}

/// Of platform threads.
#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    pub(crate) live: usize,
    pub(crate) daemons: usize,
    pub(crate) peak: usize,
    pub(crate) started: usize,
}

#[derive(Default)]
pub(super) struct Register {
    census: Lock<rank::Leaf, Census>,
    user_thread_ended: Condvar,
}

fn register() -> &'static Register {
    &vm().threads.census
}

pub(crate) fn read() -> Census {
    *register().census.lock()
}

pub(crate) fn reset_peak() {
    let mut census = register().census.lock();
    census.peak = census.live;
}

/// Lets others see the thread, whose `java.lang.Thread` is complete.
pub(super) fn add(thread: &mut Thread) {
    let object = thread.object().get(thread);
    let role = if THREAD_DAEMON.get(object) == 0 { Role::User } else { Role::Daemon };
    thread.role = Some(role);
    let mut census = register().census.lock();
    census.live += 1;
    census.daemons += usize::from(role == Role::Daemon);
    census.peak = census.peak.max(census.live);
    census.started += 1;
}

pub(super) fn remove(thread: &mut Thread) {
    let Some(role) = thread.role.take() else { return };
    let mut census = register().census.lock();
    census.live -= 1;
    census.daemons -= usize::from(role == Role::Daemon);
    if role == Role::User {
        register().user_thread_ended.notify_all();
    }
}

/// Waits until every other thread is a daemon.
pub(crate) fn wait_for_user_threads(thread: &mut Thread) {
    let own = usize::from(thread.role == Some(Role::User));
    let has_others = |census: &mut Census| census.live - census.daemons > own;
    thread.blocking(|| register().census.lock().wait_while(&register().user_thread_ended, has_others));
}

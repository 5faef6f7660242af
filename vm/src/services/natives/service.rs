//! The VM's own threads, which pass events on to Java code.

use std::{io, iter};

use crate::heap::Root;
use crate::runtime::jdk::known_natives::GROUP_PARENT;
use crate::runtime::jdk::threads::THREAD_GROUP;
use crate::runtime::thread::{Thread, lifecycle};
use crate::runtime::{Result, vm};
use crate::services::jni;

/// Starts a daemon that calls `handle` for each event. It joins the VM at the first, so most runs never pay for that.
pub(super) fn start<T: 'static>(
    thread: &Thread,
    name: &'static str,
    events: impl Iterator<Item = T> + Send + 'static,
    handle: fn(&mut Thread, T) -> Result<()>,
) -> io::Result<()> {
    let own_group = THREAD_GROUP.get(thread.object().get(thread));
    let system_group = iter::successors(own_group, |group| GROUP_PARENT.get(*group))
        .last()
        .map(|object| vm().heap.keep_for_good(object));
    let deliver = move |event| {
        if Thread::current().is_null() {
            lifecycle::attach(Some(name), true, |_| system_group.map(Root::handle));
        }
        let run = |thread: &mut Thread| {
            let outcome = thread.scope(|thread| handle(thread, event));
            thread.clear_exception();
            Ok(outcome.is_ok())
        };
        // SAFETY: an attached thread is outside the VM, as one in C code is.
        if Thread::current().is_null() || !unsafe { jni::enter(Thread::current().cast(), run) } {
            eprintln!("crease: warning: the {name} lost an event, for lack of memory or threads");
        }
    };
    std::thread::Builder::new().spawn(move || events.for_each(deliver)).map(drop)
}

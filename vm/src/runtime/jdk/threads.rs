//! The state of a `java.lang.Thread`. From JDK 21 on, what only a platform thread has is in an object of its own.

use super::known::known;
use super::known_jni::THREAD_NAME;
use super::{KnownField, KnownMethod, Reference, Release, release, strings};
use crate::heap::Handle;
use crate::layout::{Obj, Primitive};
use crate::runtime::Result;
use crate::runtime::thread::Thread;

pub(crate) static THREAD_DAEMON: ThreadField<u8> = ThreadField::new("daemon");
pub(crate) static THREAD_GROUP: ThreadField<Reference> = ThreadField::new("group");
pub(crate) static THREAD_PRIORITY: ThreadField<i32> = ThreadField::new("priority");
pub(crate) static THREAD_STACK_SIZE: ThreadField<i64> = ThreadField::new("stackSize");
pub(crate) static THREAD_STATUS: ThreadField<i32> = ThreadField::new("threadStatus");

known! {
    THREAD_HOLDER: Reference = "java/lang/Thread" "holder";
    THREAD_SCOPED_BINDINGS: Reference = "java/lang/Thread" "scopedValueBindings";
    THREAD_SCOPED_VALUE_CACHE: Reference = "java/lang/Thread" "<scoped value cache>";
}

known! {
    GROUP_ADD = "java/lang/ThreadGroup" "add" "(Ljava/lang/Thread;)V";
}

/// A field of a thread or of its holder. Until the constructor has made a holder, it reads as 0 and ignores writes.
pub(crate) struct ThreadField<T> {
    own: KnownField<T>,
    held: KnownField<T>,
}

impl<T> ThreadField<T> {
    const fn new(name: &'static str) -> ThreadField<T> {
        let held = KnownField::new("java/lang/Thread$FieldHolder", name);
        ThreadField { own: KnownField::new("java/lang/Thread", name), held }
    }

    fn find<'t>(&self, thread: Obj<'t>) -> Option<(&KnownField<T>, Obj<'t>)> {
        match release() {
            Release::Java17 => Some((&self.own, thread)),
            _ => Some((&self.held, THREAD_HOLDER.get(thread)?)),
        }
    }
}

impl<T: Primitive + Default> ThreadField<T> {
    pub(crate) fn get(&self, thread: Obj<'_>) -> T {
        self.find(thread).map(|(field, holder)| field.get(holder)).unwrap_or_default()
    }

    pub(crate) fn set(&self, thread: Obj<'_>, value: T) {
        if let Some((field, holder)) = self.find(thread) {
            field.set(holder, value);
        }
    }
}

impl ThreadField<Reference> {
    pub(crate) fn get<'t>(&self, thread: Obj<'t>) -> Option<Obj<'t>> {
        self.find(thread).and_then(|(field, holder)| field.get(holder))
    }
}

pub(crate) fn name_of(thread: Obj<'_>) -> String {
    THREAD_NAME.get(thread).map(strings::to_string).unwrap_or_default()
}

/// Where the JDK's counter of thread ids starts: after the one that the JDK gives the first thread.
pub(crate) fn second_thread_id(release: Release) -> i64 {
    if release < Release::Java25 { 2 } else { 4 }
}

/// Tells a group of the current thread, which Java did not start. Only JDK 17's groups keep a list.
pub(crate) fn join_group(thread: &mut Thread, group: Handle) -> Result<()> {
    if release() == Release::Java17 {
        GROUP_ADD.call(thread, &[group.into(), thread.object().into()])?;
    }
    Ok(())
}

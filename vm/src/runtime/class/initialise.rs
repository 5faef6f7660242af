//! Class initialisation (JVMS 5.5).
#![forbid(unsafe_code)]

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Condvar;
use rustc_hash::FxHashMap;

use super::Class;
use crate::base::locks::{Lock, rank};
use crate::heap::Root;
use crate::layout::Obj;
use crate::runtime::jdk::known::THROWABLE_MESSAGE;
use crate::runtime::jdk::known_jni::THREAD_NAME;
use crate::runtime::jdk::strings;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result, Thrown, backtrace, vm};

const NOT_STARTED: u32 = 0;
const FAILED: u32 = u32::MAX - 1;
const DONE: u32 = u32::MAX;

/// One of the constants above, or else the id of the thread that is running the initialiser.
#[derive(Default)]
pub(super) struct State(AtomicU32);

/// Threads rarely wait for an initialiser, so all classes share one queue.
#[derive(Default)]
pub(super) struct Initialisers {
    lock: Lock<rank::Leaf>,
    finished: Condvar,
    /// Why each erroneous class failed, as the cause of the errors that follow.
    failures: Lock<rank::Leaf, FxHashMap<&'static Class, Root>>,
}

impl Initialisers {
    pub(super) fn forget_dead(&self) {
        self.failures.lock().retain(|class, _| !class.is_dead());
    }
}

impl State {
    /// For a class that has nothing to initialise.
    pub(super) fn skip(&self) {
        self.0.store(DONE, Release);
    }
}

impl Class {
    #[inline]
    pub fn is_initialised(&self) -> bool {
        self.initialisation.0.load(Acquire) == DONE
    }

    /// Returns once the class is initialised, or at once if this thread is initialising it.
    #[inline]
    pub(crate) fn initialise(&'static self, thread: &mut Thread) -> Result<()> {
        if self.is_initialised() { Ok(()) } else { self.initialise_slowly(thread) }
    }

    fn initialise_slowly(&'static self, thread: &mut Thread) -> Result<()> {
        self.verify(thread)?;
        let state = &self.initialisation.0;
        let Initialisers { lock, finished, .. } = &vm().classes.initialisers;
        loop {
            match state.compare_exchange(NOT_STARTED, thread.id(), Acquire, Acquire) {
                Ok(_) => break,
                Err(FAILED) => return Err(self.throw_erroneous(thread)),
                Err(other) if other == DONE || other == thread.id() => return Ok(()),
                Err(other) => thread.blocking(|| lock.lock().wait_while(finished, |()| state.load(Acquire) == other)),
            }
        }
        let result = thread.scope(|thread| self.run_initialisers(thread));
        state.store(if result.is_ok() { DONE } else { FAILED }, Release);
        let _lock = lock.lock();
        finished.notify_all();
        result
    }

    fn run_initialisers(&'static self, thread: &mut Thread) -> Result<()> {
        self.set_constant_fields(thread);
        if !self.is_interface {
            let superclass = self.superclass.map_or(Ok(()), |superclass| superclass.initialise(thread));
            superclass
                .and_then(|()| self.initialise_default_interfaces(thread, &mut Vec::new()))
                .inspect_err(|_| self.note_failure(thread))?;
        }
        let Some(initialiser) = self.declared_method("<clinit>", "()V") else { return Ok(()) };
        match thread.call(initialiser, &[]).inspect_err(|_| self.note_failure(thread)) {
            Ok(_) => Ok(()),
            Err(thrown) if thread.is_throwing(Error::Serious) => Err(thrown),
            Err(_) => Err(thread.wrap_exception(Error::ExceptionInInitializer, None)),
        }
    }

    /// Keeps a summary of the pending exception, if there is room for one. The exception itself could hold much.
    fn note_failure(&'static self, thread: &mut Thread) {
        let exception = thread.take_exception().expect("it is throwing");
        let text = |string: Option<Obj<'_>>| string.map(strings::to_string);
        let message = text(THROWABLE_MESSAGE.get(exception.get(thread))).map(|message| format!(": {message}"));
        let name = text(THREAD_NAME.get(thread.object().get(thread))).unwrap_or_default();
        let class = exception.get(thread).class();
        let summary = format!("Exception {class}{} [in thread \"{name}\"]", message.unwrap_or_default());
        if !thread.is_out_of_stack()
            && let Ok(note) = thread.new_error(Error::ExceptionInInitializer, Some(&summary))
        {
            backtrace::copy(exception.get(thread), note.get(thread));
            let note = self.unit.keep(note.get(thread));
            vm().classes.initialisers.failures.lock().insert(self, note);
        }
        thread.throw_object(exception.get(thread));
    }

    fn throw_erroneous(&self, thread: &mut Thread) -> Thrown {
        let note = vm().classes.initialisers.failures.lock().get(self).map(|note| note.handle());
        if let Some(note) = note {
            thread.throw_object(note.get(thread));
        }
        thread.wrap_exception(Error::NoClassDefFound, Some(&format!("Could not initialize class {self}")))
    }

    /// Initialises the superinterfaces that declare an instance method with a body, each after its own.
    fn initialise_default_interfaces(&self, thread: &mut Thread, seen: &mut Vec<&'static Class>) -> Result<()> {
        for interface in &self.interfaces {
            if seen.contains(interface) {
                continue;
            }
            seen.push(interface);
            interface.initialise_default_interfaces(thread, seen)?;
            if !interface.is_initialised() && interface.has_default_methods() {
                interface.initialise(thread)?;
            }
        }
        Ok(())
    }
}

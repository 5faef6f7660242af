//! Verifying a class before any of its code can run (JVMS 5.4.1).
#![forbid(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use crease_classfile::verify::{Ancestor, Hierarchy};

use super::{Class, Failure, Loader, constraints};
use crate::runtime::profiler::Activity;
use crate::runtime::thread::Thread;
use crate::runtime::{Result, vm};

impl Class {
    /// Verifies the supertypes, then the class, and imposes its loader constraints. Nothing is kept of a failure, so
    /// each attempt throws afresh.
    pub(crate) fn verify(&'static self, thread: &mut Thread) -> Result<()> {
        if self.is_verified.load(Relaxed) || self.is_boot() && !vm().options.verify_boot {
            return Ok(());
        }
        if thread.is_out_of_stack() {
            return Err(thread.throw_stack_overflow());
        }
        self.superclass.iter().chain(&self.interfaces).try_for_each(|supertype| supertype.verify(thread))?;
        if let Some(file) = self.file.filter(|_| vm().options.verify && !self.loader.is_reflective()) {
            let verdict = thread
                .doing(Activity::ClassLoading, |thread| file.verify(&mut Loading { thread, loader: self.loader }));
            thread.check_exception()?;
            verdict.map_err(|error| Failure::from(error).throw(thread))?;
        }
        constraints::impose_on_overrides(self).map_err(|failure| failure.throw(thread))?;
        self.is_verified.store(true, Relaxed);
        Ok(())
    }
}

/// Leaves an exception pending if a class cannot be loaded.
struct Loading<'t, 's> {
    thread: &'t mut Thread<'s>,
    loader: &'static Loader,
}

impl Hierarchy<'static> for Loading<'_, '_> {
    fn lineage(&mut self, name: &str) -> Option<Vec<Ancestor<'static>>> {
        let ancestry = self.loader.resolve(self.thread, name).ok()?.ancestry();
        ancestry.map(|class| Some(Ancestor { file: class.file?, shares_loader: class.loader == self.loader })).collect()
    }
}

//! Every compilation of a run, and each time that code was given up.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use crease_vm::class::Method;
use crease_vm::compiler::{DeoptPoint, Request};
use parking_lot::Mutex;

use crate::backend::CodeMap;
use crate::ir::Pos;
use crate::watch::Remark;
use crate::watcher;
use crate::window::KeptWindow;

#[derive(Default)]
pub struct Journal {
    /// By address.
    entries: Mutex<Vec<Arc<Entry>>>,
    losses: Mutex<Vec<Loss>>,
}

/// One compilation in the journal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CodeId(pub(super) usize);

pub(crate) struct Entry {
    pub request: Request,
    pub start: usize,
    pub map: CodeMap,
    /// The method of each scope, and the call that it was inlined at.
    pub scopes: Vec<(&'static Method, Option<Pos>)>,
    /// Until the compilation is made again.
    pub window: Mutex<Option<KeptWindow>>,
}

/// A method has lost its code.
#[derive(Clone)]
pub struct Loss {
    pub method: &'static Method,
    pub remark: Remark,
}

impl Journal {
    pub(crate) fn add(&self, entry: Entry) {
        let mut entries = self.entries.lock();
        assert!(entries.last().is_none_or(|last| last.start < entry.start), "code is installed in order");
        entries.push(Arc::new(entry));
    }

    pub(crate) fn add_loss(&self, method: &'static Method, exit: Option<&DeoptPoint>) {
        self.losses.lock().push(Loss { method, remark: watcher::deoptimisation(method, exit) });
    }

    pub fn losses(&self) -> Vec<Loss> {
        self.losses.lock().clone()
    }

    pub(super) fn entries(&self) -> Vec<Arc<Entry>> {
        self.entries.lock().clone()
    }

    pub(crate) fn entry(&self, code: CodeId) -> Arc<Entry> {
        self.entries.lock()[code.0].clone()
    }

    /// The method that was compiled.
    pub fn method(&self, code: CodeId) -> &'static Method {
        self.entry(code).request.method
    }
}

impl Entry {
    /// The position of an instruction, after those of the calls that it was inlined through.
    pub(super) fn frames_at(&self, offset: u32) -> Vec<(&'static Method, Pos)> {
        let innermost = self.map.position(offset).unwrap_or_default();
        let chain = std::iter::successors(Some(innermost), |pos| self.scopes[pos.scope.index()].1);
        let mut frames: Vec<_> = chain.map(|pos| (self.scopes[pos.scope.index()].0, pos)).collect();
        frames.reverse();
        frames
    }
}

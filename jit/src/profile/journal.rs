//! Every compilation of a run whose code is still there, and each time that code was given up.

use std::collections::BTreeMap;
use std::sync::Arc;

use cranelift_entity::EntityRef;
use crease_vm::class::Method;
use crease_vm::compiler::{DeoptPoint, Request};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::backend::CodeMap;
use crate::ir::Pos;
use crate::watch::Remark;
use crate::watcher;
use crate::window::KeptWindow;

#[derive(Default)]
pub struct Journal {
    entries: Mutex<Entries>,
    losses: Mutex<Vec<Loss>>,
}

#[derive(Default)]
struct Entries {
    by_id: FxHashMap<CodeId, Arc<Entry>>,
    by_start: BTreeMap<usize, CodeId>,
    ever_added: usize,
}

/// One compilation in the journal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CodeId(usize);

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
        let code = CodeId(entries.ever_added);
        entries.ever_added += 1;
        entries.by_start.insert(entry.start, code);
        entries.by_id.insert(code, Arc::new(entry));
    }

    /// The code at this address is being freed.
    pub(crate) fn remove(&self, start: usize) {
        let mut entries = self.entries.lock();
        if let Some(code) = entries.by_start.remove(&start) {
            entries.by_id.remove(&code);
        }
    }

    pub(crate) fn forget_dead_classes(&self) {
        self.losses.lock().retain(|loss| !loss.method.class().is_dead());
    }

    pub(crate) fn add_loss(&self, method: &'static Method, exit: Option<&DeoptPoint>) {
        self.losses.lock().push(Loss { method, remark: watcher::deoptimisation(method, exit) });
    }

    pub fn losses(&self) -> Vec<Loss> {
        self.losses.lock().clone()
    }

    /// The compilation that an address is in, and the offset.
    pub(super) fn locate(&self, address: usize) -> Option<(CodeId, u32)> {
        let entries = self.entries.lock();
        let (&start, &code) = entries.by_start.range(..=address).next_back()?;
        let offset = address - start;
        (offset < entries.by_id[&code].map.bytes.len()).then_some((code, offset as u32))
    }

    pub(super) fn has(&self, code: CodeId) -> bool {
        self.entries.lock().by_id.contains_key(&code)
    }

    pub(crate) fn entry(&self, code: CodeId) -> Arc<Entry> {
        self.entries.lock().by_id[&code].clone()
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

//! Which local variables hold a reference, whether or not anything reads it again.
//!
//! An interpreted frame keeps those objects alive, as HotSpot's does. Programs count on that without knowing: a
//! cleaner would close a socket, or release a file lock, that is still in a variable of `main`.
#![forbid(unsafe_code)]

use rustc_hash::FxHashMap;

use super::{Code, Kind, Pc, Reg};

/// An index into [`Retention::sets`].
type SetId = u32;

pub(super) struct Retention {
    /// For each instruction, the registers that hold a reference on every path to it.
    before: Box<[Option<SetId>]>,
    /// The distinct sets, each sorted.
    sets: Vec<Box<[u16]>>,
}

impl Retention {
    pub(super) fn of(code: &Code, parameters: &[Kind]) -> Retention {
        let mut analysis = Analysis {
            code,
            retention: Retention { before: vec![None; code.insts.len()].into(), sets: Vec::new() },
            ids: FxHashMap::default(),
            has_changed: false,
        };
        let references = (0..).zip(parameters).filter(|(_, kind)| **kind == Kind::Ref);
        let at_entry = analysis.intern(references.map(|(register, _)| register).collect());
        analysis.arrive(0, at_entry);
        while std::mem::take(&mut analysis.has_changed) {
            (0..code.insts.len() as Pc).for_each(|pc| analysis.leave(pc));
        }
        analysis.retention
    }

    pub(super) fn before(&self, pc: Pc) -> &[u16] {
        self.before[pc as usize].map_or(&[], |id| &self.sets[id as usize])
    }
}

struct Analysis<'a> {
    code: &'a Code,
    retention: Retention,
    ids: FxHashMap<Box<[u16]>, SetId>,
    has_changed: bool,
}

impl Analysis<'_> {
    fn set(&self, id: SetId) -> &[u16] {
        &self.retention.sets[id as usize]
    }

    fn intern(&mut self, set: Vec<u16>) -> SetId {
        let sets = &mut self.retention.sets;
        *self.ids.entry(set.into()).or_insert_with_key(|set| {
            sets.push(set.clone());
            sets.len() as SetId - 1
        })
    }

    /// Passes an instruction's set on to its successors.
    fn leave(&mut self, pc: Pc) {
        let Some(before) = self.retention.before[pc as usize] else { return };
        let code = self.code;
        let inst = code.inst(pc);
        if inst.falls_through() {
            let after = inst.dst().map_or(before, |dst| self.after_writing(before, dst));
            self.arrive(pc + 1, after);
        }
        inst.for_each_target(|target| self.arrive(target, before));
        if inst.can_throw() {
            code.handlers_at(pc).for_each(|handler| self.arrive(handler.target, before));
        }
    }

    fn after_writing(&mut self, before: SetId, dst: Reg) -> SetId {
        let Some(slot) = self.code.local_slot(dst.index) else { return before };
        // A long or a double takes the next slot too.
        let overwritten = slot..=slot + u16::from(dst.kind.is_wide());
        let survives =
            |&register: &u16| self.code.local_slot(register).is_some_and(|slot| !overwritten.contains(&slot));
        let mut after: Vec<u16> = self.set(before).iter().copied().filter(survives).collect();
        if dst.kind == Kind::Ref {
            after.insert(after.partition_point(|&register| register < dst.index), dst.index);
        }
        self.intern(after)
    }

    fn arrive(&mut self, pc: Pc, incoming: SetId) {
        let known = self.retention.before[pc as usize];
        let met = match known {
            Some(known) if known != incoming => {
                let is_incoming = |register: &u16| self.set(incoming).binary_search(register).is_ok();
                self.intern(self.set(known).iter().copied().filter(is_incoming).collect())
            }
            _ => incoming,
        };
        self.has_changed |= known != Some(met);
        self.retention.before[pc as usize] = Some(met);
    }
}

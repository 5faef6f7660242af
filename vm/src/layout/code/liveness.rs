//! Which registers are live where. Registers are typed at each use, so this backward analysis also tells the
//! collector which it must update: those that a later instruction reads as references.
#![forbid(unsafe_code)]

use rustc_hash::FxHashMap;

use super::{Code, Pc, Reg};

pub(super) struct Liveness {
    /// For each instruction, an index into `sets`.
    before: Box<[u32]>,
    /// The distinct live sets, each sorted by register.
    sets: Vec<Box<[Reg]>>,
}

impl Liveness {
    pub(super) fn of(code: &Code) -> Liveness {
        let mut liveness = Liveness { before: vec![0; code.insts.len()].into(), sets: vec![Box::default()] };
        let mut known = FxHashMap::<Box<[Reg]>, u32>::from_iter([(Box::default(), 0)]);
        let mut live = Vec::new();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for pc in (0..code.insts.len() as Pc).rev() {
                live.clear();
                code.inst(pc).for_each_use(|reg| live.push(reg));
                liveness.add_survivors(code, pc, &mut live);
                live.extend_from_slice(liveness.before(pc));
                normalise(&mut live);
                if live.len() > liveness.before(pc).len() {
                    changed = true;
                    liveness.before[pc as usize] = known.get(live.as_slice()).copied().unwrap_or_else(|| {
                        let id = liveness.sets.len() as u32;
                        liveness.sets.push(live.as_slice().into());
                        known.insert(live.as_slice().into(), id);
                        id
                    });
                }
            }
        }
        liveness
    }

    pub(super) fn before(&self, pc: Pc) -> &[Reg] {
        &self.sets[self.before[pc as usize] as usize]
    }

    pub(super) fn across(&self, code: &Code, pc: Pc) -> impl Iterator<Item = Reg> + use<> {
        let mut live = Vec::new();
        self.add_survivors(code, pc, &mut live);
        normalise(&mut live);
        live.into_iter()
    }

    fn add_survivors(&self, code: &Code, pc: Pc, live: &mut Vec<Reg>) {
        let inst = code.inst(pc);
        let mut add = |successor: Pc, written: Option<Reg>| {
            let written = written.map(|reg| reg.index);
            live.extend(self.before(successor).iter().filter(|reg| Some(reg.index) != written));
        };
        if inst.falls_through() {
            add(pc + 1, inst.dst());
        }
        inst.for_each_target(|target| add(target, None));
        if inst.can_throw() {
            code.handlers_at(pc).for_each(|handler| add(handler.target, Some(handler.exception)));
        }
    }
}

fn normalise(live: &mut Vec<Reg>) {
    live.sort_by_key(|reg| reg.index);
    live.dedup_by_key(|reg| reg.index);
}

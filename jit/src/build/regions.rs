//! Cuts register code into straight-line regions, and orders them for the builder.
//!
//! Every loop of the IR has one entry. Where code enters a loop somewhere else, as an OSR entry does for the loops
//! around it, the rest of that first turn gets regions of its own, which then lead to the header.

use anyhow::{Result, ensure};
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use crease_vm::code::{Code, Pc};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ir::Flow;

/// How many times over the copies may multiply a method.
const MAX_GROWTH: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Region(u32);
entity_impl!(Region);

pub(super) struct RegionData {
    pub start: Pc,
    pub end: Pc,
    /// Sorted by `start`.
    successors: Vec<Region>,
}

pub(super) struct Regions {
    pub data: PrimaryMap<Region, RegionData>,
    pub flow: Flow<Region>,
    /// For a loop header, the registers that the loop writes.
    pub written: SecondaryMap<Region, FxHashSet<u16>>,
}

impl Regions {
    /// `throws` says which instructions have edges to their handlers. The entry is the first region.
    pub fn new(code: &Code, entry: Pc, throws: &[bool]) -> Result<Regions> {
        let plain = cut(code, entry, throws);
        let entry = plain.keys().find(|&region| plain[region].start == entry).expect("a region starts there");
        let data = copy_side_entries(&plain, entry)?;
        let flow = Flow::new(data.len(), &[Region(0)], |region| &data[region].successors);
        let mut written = SecondaryMap::<_, FxHashSet<_>>::new();
        for (region, &RegionData { start, end, .. }) in &data {
            for &header in flow.loops(region) {
                for pc in start..end {
                    written[header].extend(code.inst(pc).dst().map(|reg| reg.index));
                    if throws[pc as usize] {
                        written[header].extend(code.handlers_at(pc).map(|handler| handler.exception.index));
                    }
                }
            }
        }
        Ok(Regions { data, flow, written })
    }

    /// Where a loop's header goes when it leaves the loop.
    pub fn loop_exit(&self, header: Region) -> Option<Pc> {
        let mut exits = self.data[header].successors.iter().filter(|&&to| !self.flow.loops(to).contains(&header));
        exits.next().filter(|_| self.flow.is_header(header)).map(|&exit| self.data[exit].start)
    }

    pub fn successor(&self, from: Region, pc: Pc) -> Region {
        let successors = &self.data[from].successors;
        successors[successors.partition_point(|&region| self.data[region].start < pc)]
    }
}

fn cut(code: &Code, entry: Pc, throws: &[bool]) -> PrimaryMap<Region, RegionData> {
    let length = code.insts.len() as Pc;
    let mut starts = vec![0, entry, length];
    starts.extend(code.handlers.iter().map(|handler| handler.target));
    for (inst, pc) in code.insts.iter().zip(0..) {
        inst.for_each_target(|target| starts.extend([target, pc + 1]));
        starts.extend((!inst.falls_through()).then_some(pc + 1));
    }
    starts.sort_unstable();
    starts.dedup();
    let region = |bounds: &[Pc]| {
        let (start, end) = (bounds[0], bounds[1]);
        let last = code.inst(end - 1);
        let mut targets = Vec::from_iter(last.falls_through().then_some(end));
        last.for_each_target(|target| targets.push(target));
        let throwing = (start..end).filter(|&pc| throws[pc as usize]);
        targets.extend(throwing.flat_map(|pc| code.handlers_at(pc)).map(|handler| handler.target));
        targets.sort_unstable();
        targets.dedup();
        let successors = targets.iter().map(|&pc| Region::new(starts.partition_point(|&start| start < pc))).collect();
        RegionData { start, end, successors }
    };
    starts.windows(2).map(region).collect()
}

/// A copy is a region together with the loops around it whose headers the path has yet to pass.
fn copy_side_entries(plain: &PrimaryMap<Region, RegionData>, entry: Region) -> Result<PrimaryMap<Region, RegionData>> {
    type Copy = (Region, SmallVec<[Region; 2]>);
    let flow = Flow::new(plain.len(), &[Region(0), entry], |region| &plain[region].successors);
    let copy_of = |to: Region, from: Option<&Copy>| -> Copy {
        let is_inside = |header| {
            from.is_some_and(|(from, pending)| flow.loops(*from).contains(header) && !pending.contains(header))
        };
        (to, flow.loops(to).iter().filter(|&header| *header != to && !is_inside(header)).copied().collect())
    };
    let mut copies = vec![copy_of(entry, None)];
    let mut numbers = FxHashMap::from_iter([(copies[0].clone(), Region(0))]);
    let mut data = PrimaryMap::new();
    while let Some(copy) = copies.get(data.len()).cloned() {
        ensure!(copies.len() <= plain.len() * MAX_GROWTH, "too many loops have several entries");
        let number = |&to: &Region| {
            *numbers.entry(copy_of(to, Some(&copy))).or_insert_with_key(|new| {
                copies.push(new.clone());
                Region::new(copies.len() - 1)
            })
        };
        data.push(RegionData { successors: plain[copy.0].successors.iter().map(number).collect(), ..plain[copy.0] });
    }
    Ok(data)
}

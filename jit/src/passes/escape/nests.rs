//! Objects that hold one another, as the stages of a stream do.
//!
//! ```text
//! v1 = new Stage; store v1.source = v1
//! v2 = new Stage; store v2.previous = v1; store v1.next = v2
//! ```
//!
//! None of them can go before the others, so they go together. That takes slots which only frame states still read, and
//! of which it is certain at each point which object they hold.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Leak, Liveness, Survey, slot_of};
use crate::ir::{Block, Blueprint, Flow, Graph, Op, Type, Value};

/// For one round, which keeps it linear.
const MAX_NESTS: usize = 64;

/// A store of one allocation into another, or into itself.
pub(super) struct Nest {
    pub store: Value,
    pub holder: Value,
    pub object: Value,
    /// Those that store anything to the same slot.
    writers: Vec<Block>,
}

/// The stores among the survey's leaks that need not keep their objects, if their holders go.
pub(super) fn find(graph: &Graph, flow: &Flow<Block>, survey: &Survey) -> Vec<Nest> {
    let has_one_name = |value: Value| {
        graph[value].op != Op::Param
            && survey.names[value].is_some_and(|blueprint| !matches!(blueprint, Blueprint::Box(_)))
            && survey.links.iter().all(|link| link.arg != value)
    };
    let slot = |access: Value| {
        let (Op::Load(place, _) | Op::Store(place, _)) = graph[access].op else { return None };
        let &holder = graph[access].args.first().filter(|_| Type::from(place.basic_type()) == Type::Ref)?;
        Some((holder, slot_of(graph, access, place, survey.names[holder]?)?))
    };
    // A store to a static field has only its value.
    let stores = survey.leaks.iter().filter(|leak| matches!(graph[leak.user].op, Op::Store(..)));
    let stores = stores.filter(|leak| matches!(graph[leak.user].args[..], [_, .., stored] if stored == leak.name));
    let mut nests: Vec<_> = stores
        .filter_map(|leak| Some((leak, slot(leak.user)?)))
        .take(MAX_NESTS)
        .filter(|&(leak, (holder, _))| has_one_name(leak.name) && has_one_name(holder))
        .collect();
    if nests.is_empty() {
        return Vec::new();
    }
    let mut writers = FxHashMap::<(Value, usize), Vec<Block>>::default();
    for &block in &flow.order {
        for &node in &graph.blocks[block].nodes {
            match (graph[node].op, slot(node)) {
                (Op::Store(..), Some(written)) => writers.entry(written).or_default().push(block),
                (_, Some(read)) => nests.retain(|&(_, slot)| slot != read),
                _ => {}
            }
        }
    }
    let nest = |(leak, slot): (&Leak, (Value, usize))| Nest {
        store: leak.user,
        holder: slot.0,
        object: leak.name,
        writers: writers[&slot].clone(),
    };
    nests.into_iter().map(nest).collect()
}

impl Nest {
    /// Whether no paths meet that differ on what the slot holds, while a frame state could lead to it.
    pub fn is_certain(&self, graph: &Graph, flow: &Flow<Block>, nests: &[Nest], live: &Liveness) -> bool {
        let ways_in = self.ways_in(nests);
        self.writers.iter().all(|&writer| {
            let mut after = FxHashSet::default();
            let mut work = vec![writer];
            while let Some(block) = work.pop() {
                let next = graph.blocks[block].successors.iter().copied();
                work.extend(
                    next.filter(|&next| live[next].iter().any(|it| ways_in.contains(it)) && after.insert(next)),
                );
            }
            let comes_after = |from: &Block| *from == writer || after.contains(from);
            !after.contains(&writer) && after.iter().all(|&block| flow.predecessors(block).iter().all(comes_after))
        })
    }

    /// The holder, and whatever may hold that.
    fn ways_in(&self, nests: &[Nest]) -> Vec<Value> {
        let mut found = vec![self.holder];
        while let Some(nest) = nests.iter().find(|nest| found.contains(&nest.object) && !found.contains(&nest.holder)) {
            found.push(nest.holder);
        }
        found
    }
}

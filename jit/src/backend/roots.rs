//! Decides where references are kept, so that the collector finds every one in a stack slot.
//!
//! A reference that lives across a hot call has a *home*: a slot that it is stored in once, at its definition.
//! After a call it is loaded again only if it is *wanted*: used before the next call. Any other reference stays in
//! a register, and a cold safepoint stores and reloads it itself. So a loop that only polls or allocates has no stack
//! traffic on its hot path.
//!
//! Where very many references are live at once, they *stay at home*, and are loaded for each use. Loading them all
//! after each safepoint would make the code grow with the square of the method's size.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ir::{Block, Flow, Graph, Type, Value};

/// More references than this stay at home. The registers could not hold half of them.
const CROWD: usize = 32;

/// A sorted set of references.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Set(SmallVec<[Value; 8]>);

impl Set {
    fn insert(&mut self, value: Value) {
        if let Err(index) = self.0.binary_search(&value) {
            self.0.insert(index, value);
        }
    }

    fn remove(&mut self, value: Value) {
        if let Ok(index) = self.0.binary_search(&value) {
            self.0.remove(index);
        }
    }

    fn extend(&mut self, values: impl Iterator<Item = Value>) {
        values.for_each(|value| self.insert(value));
    }

    pub fn contains(&self, value: Value) -> bool {
        self.0.binary_search(&value).is_ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = Value> {
        self.0.iter().copied()
    }
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Liveness {
    pub live: Set,
    /// Frame states do not count, since an exit reads from the home. Nor does a cold block count for a hot one
    /// before it: it loads what it wants as it starts.
    pub wanted: Set,
}

#[derive(Default)]
pub(super) struct Roots {
    /// After each safepoint, its result aside.
    pub after: FxHashMap<Value, Liveness>,
    pub at_start: SecondaryMap<Block, Liveness>,
    /// The index of each home among the slots.
    pub homes: SecondaryMap<Value, Option<u32>>,
    /// The slots from here on are for cold safepoints.
    pub home_count: u32,
    /// Whether a value lives across any safepoint.
    pub moves: SecondaryMap<Value, bool>,
    pub stays_home: SecondaryMap<Value, bool>,
}

impl Roots {
    pub fn new(graph: &Graph, flow: &Flow<Block>) -> Roots {
        let mut roots = Roots::default();
        let has_loop = flow.order.iter().any(|&block| flow.is_header(block));
        // Without a loop, one backward pass has seen every successor.
        loop {
            let mut changed = false;
            for &block in flow.order.iter().rev() {
                changed |= roots.update(graph, block);
            }
            if !changed || !has_loop {
                break;
            }
        }
        let mut needs_home = SecondaryMap::<Value, bool>::new();
        for data in flow.order.iter().map(|&block| &graph.blocks[block]) {
            for &node in data.nodes.iter().filter(|&&node| graph[node].op.is_safepoint()) {
                let live = &roots.after[&node].live;
                let is_crowded = live.0.len() > CROWD;
                for value in live.iter() {
                    roots.moves[value] = true;
                    roots.stays_home[value] |= is_crowded;
                    needs_home[value] |= is_crowded || graph[node].op.is_call() && !data.is_cold();
                }
            }
        }
        for &block in &flow.order {
            roots.assign_homes(graph, block, &needs_home);
        }
        roots
    }

    /// Works back through a block, and says whether what is needed at its start has changed.
    fn update(&mut self, graph: &Graph, block: Block) -> bool {
        let data = &graph.blocks[block];
        let is_root = |&value: &Value| graph[value].ty == Type::Ref && !graph[value].op.is_constant();
        let mut now = Liveness::default();
        for &successor in &data.successors {
            now.live.extend(self.at_start[successor].live.iter());
            if !graph.blocks[successor].is_cold() || data.is_cold() {
                now.wanted.extend(self.at_start[successor].wanted.iter());
            }
        }
        for &node in data.nodes.iter().rev().chain(&data.params) {
            now.live.remove(node);
            now.wanted.remove(node);
            now.live.extend(graph.state_values(node).filter(is_root));
            if graph[node].op.is_safepoint() {
                self.after.insert(node, now.clone());
            }
            if graph[node].op.is_call() {
                now.wanted = Set::default();
            }
            let operands = || graph[node].args.iter().copied().filter(is_root);
            now.live.extend(operands());
            now.wanted.extend(operands());
        }
        let changed = now != self.at_start[block];
        self.at_start[block] = now;
        changed
    }

    /// A slot is free if no value has it that was live at the block's start or its latest safepoint, or is newer.
    fn assign_homes(&mut self, graph: &Graph, block: Block, needs_home: &SecondaryMap<Value, bool>) {
        let mut taken = self.homes_of(&self.at_start[block].live);
        let data = &graph.blocks[block];
        for &value in data.params.iter().chain(&data.nodes) {
            if let Some(after) = self.after.get(&value) {
                taken = self.homes_of(&after.live);
            }
            if needs_home[value] {
                let slot = (0..).find(|slot| !taken.contains(slot)).expect("some slot is free");
                taken.insert(slot);
                self.homes[value] = Some(slot);
                self.home_count = self.home_count.max(slot + 1);
            }
        }
    }

    fn homes_of(&self, values: &Set) -> FxHashSet<u32> {
        values.iter().filter_map(|value| self.homes[value]).collect()
    }
}

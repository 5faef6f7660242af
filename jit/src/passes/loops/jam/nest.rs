//! Decides whether two nested loops can be jammed, and with how many lanes.

use crease_classfile::BasicType;
use rustc_hash::FxHashSet;

use super::dry_run::DryRun;
use crate::ir::{Block, Graph, Op, Order, Place, Property, Test, Trap, Value};
use crate::passes::linear::Linear;
use crate::passes::loops::Loop;
use crate::passes::loops::counted::Counted;

const MIN_TRIPS: f32 = 16.0;
/// The most nodes of the inner loop that differ between lanes, for all lanes together.
const JAMMED_NODES: usize = 64;
const MAX_LANES: usize = 8;

/// What must be tested before each group of lanes, so that no lane touches what another stores.
pub(super) enum Apart {
    /// The `fixed` index is not that of any lane's store.
    Index { fixed: Value, stored: Linear },
    /// These are different arrays.
    Arrays(Value, Value),
}

pub(super) struct Nest<'a> {
    pub outer: &'a Loop,
    pub inner: &'a Loop,
    /// Of the outer loop.
    pub counted: Counted,
    /// The nodes before the inner loop. Like those in it and after it, they leave out polls, jumps and exit tests.
    pub before: Vec<Value>,
    pub body: Vec<Value>,
    pub after: Vec<Value>,
    /// The inner loop's one exit, which comes before any work.
    pub exit_test: Value,
    /// The outcome of that test which stays in the loop.
    pub stays_if: bool,
    /// The values that differ between lanes.
    per_lane: FxHashSet<Value>,
    pub apart: Vec<Apart>,
    /// Present if the inner loop stores.
    pub dry_run: Option<DryRun>,
    pub lanes: usize,
}

impl<'a> Nest<'a> {
    pub fn of(graph: &Graph, outer: &'a Loop, inner: &'a Loop) -> Option<Nest<'a>> {
        if !(is_simple(graph, outer, inner) && may_speculate(graph, outer) && may_speculate(graph, inner)) {
            return None;
        }
        let counted = Counted::with_unit_step(graph, outer)?;
        let exit_test = graph.terminator(inner.header);
        let stays_if = inner.staying_side(graph, inner.header)? == 0;
        let work_in = |blocks: &[Block]| -> Vec<Value> {
            let nodes = blocks.iter().flat_map(|&block| graph.blocks[block].nodes.iter().copied());
            nodes.filter(|&node| node != exit_test && counted.is_work(graph, node)).collect()
        };
        let preheader = outer.spine.iter().position(|&block| block == inner.preheader)?;
        let mut nest = Nest {
            outer,
            inner,
            before: work_in(&outer.spine[..=preheader]),
            body: work_in(&inner.spine),
            after: work_in(&outer.spine[preheader + 1..]),
            counted,
            exit_test,
            stays_if,
            per_lane: FxHashSet::default(),
            apart: Vec::new(),
            dry_run: None,
            lanes: 0,
        };

        let stores = nest.nodes().filter(|&node| is_store(graph, node));
        nest.per_lane = nest.computed_from(graph, stores.chain([nest.counted.counter]));
        let nodes_per_lane = nest.body.iter().filter(|&&node| nest.is_per_lane(node)).count();
        let most_lanes = (JAMMED_NODES / nodes_per_lane.max(1)).clamp(1, MAX_LANES);
        nest.lanes = 1 << most_lanes.ilog2();
        let shares_load = nest.body.iter().any(|&node| is_load(graph, node) && !nest.is_per_lane(node));
        let lanes_exit_together = !graph[exit_test].args.iter().any(|&arg| nest.is_per_lane(arg));
        if nest.lanes < 2 || !shares_load || !lanes_exit_together {
            return None;
        }

        nest.apart = nest.dependences(graph)?;
        if nest.body.iter().any(|&node| is_store(graph, node)) {
            nest.dry_run = Some(DryRun::plan(graph, &nest)?);
        }
        Some(nest)
    }

    pub fn nodes(&self) -> impl Iterator<Item = Value> {
        self.before.iter().chain(&self.body).chain(&self.after).copied()
    }

    pub fn is_per_lane(&self, value: Value) -> bool {
        self.per_lane.contains(&value)
    }

    /// How many copies of `value` the jammed nest has.
    pub fn copies_of(&self, value: Value) -> usize {
        if self.is_per_lane(value) { self.lanes } else { 1 }
    }

    /// The `sources`, and all that the nest computes from them.
    pub fn computed_from(&self, graph: &Graph, sources: impl IntoIterator<Item = Value>) -> FxHashSet<Value> {
        let params = &graph.blocks[self.inner.header].params;
        let firsts = self.inner.firsts(graph);
        let nexts = self.inner.nexts(graph);
        let mut found: FxHashSet<Value> = sources.into_iter().collect();
        loop {
            let old_count = found.len();
            for (position, &param) in params.iter().enumerate() {
                if found.contains(&firsts[position]) || found.contains(&nexts[position]) {
                    found.insert(param);
                }
            }
            for node in self.nodes() {
                if graph[node].args.iter().any(|arg| found.contains(arg)) {
                    found.insert(node);
                }
            }
            if found.len() == old_count {
                return found;
            }
        }
    }

    /// The tests that keep the lanes independent, or `None` if no test can.
    fn dependences(&self, graph: &Graph) -> Option<Vec<Apart>> {
        let mut apart = Vec::new();
        for node in self.nodes() {
            match graph[node].op {
                Op::Store(Place::Element(BasicType::Reference | BasicType::Boolean), Order::Plain) => return None,
                Op::Store(place @ Place::Element(_), Order::Plain) if !self.before.contains(&node) => {
                    apart.extend(self.apart_from_store(graph, node, place)?);
                }
                Op::Load(Place::Element(_), Order::Plain) | Op::Guard(..) => {}
                Op::Load(Place::Field(_), Order::Plain) => {}
                op if op.is_pure() => {}
                _ => return None,
            }
        }
        Some(apart)
    }

    /// The tests that keep the other lanes' accesses off the element that a lane's `store` writes.
    fn apart_from_store(&self, graph: &Graph, store: Value, place: Place) -> Option<Vec<Apart>> {
        let is_fixed = |value: Value| self.counted.is_invariant(value);
        let [stored_array, stored_index, ..] = graph[store].args[..] else { return None };
        let stored = self.counted.linear(graph, stored_index).filter(|index| index.scale == 1)?;
        let mut apart = Vec::new();
        for access in self.nodes() {
            if graph[access].op != Op::Load(place, Order::Plain) && graph[access].op != Op::Store(place, Order::Plain) {
                continue;
            }
            let [array, index, ..] = graph[access].args[..] else { return None };
            let is_lanes_own_index = self.counted.linear(graph, index).as_ref() == Some(&stored);
            if is_lanes_own_index {
                continue;
            }
            if is_fixed(index) {
                apart.push(Apart::Index { fixed: index, stored: stored.clone() });
            } else if is_fixed(array) && is_fixed(stored_array) && array != stored_array {
                apart.push(Apart::Arrays(array, stored_array));
            } else {
                return None;
            }
        }
        Some(apart)
    }

    /// Whether it is a range check, which the lanes make on neighbouring elements of one array.
    pub fn checks_neighbours(&self, graph: &Graph, node: Value) -> bool {
        let Op::Guard(cond, _) = graph[node].op else { return false };
        let [index, length] = graph[node].args[..] else { return false };
        let is_shared_length = !self.is_per_lane(length) && graph.owner(length, Property::Length).is_some();
        cond == Test::Below.holds()
            && is_shared_length
            && self.counted.linear(graph, index).is_some_and(|index| index.scale == 1)
    }
}

/// Neither loop branches except to leave, the outer carries only its counter, and the inner starts with its test.
fn is_simple(graph: &Graph, outer: &Loop, inner: &Loop) -> bool {
    let is_header = |block: Block| block == outer.header || block == inner.header;
    let is_straight = outer.spine.len() + inner.spine.len() == outer.blocks.len();
    let has_no_merge = outer.blocks.iter().all(|&block| is_header(block) || graph.blocks[block].params.is_empty());
    let carries_only_counter = graph.blocks[outer.header].params.len() == 1;
    let tests_first = matches!(graph.blocks[inner.header].nodes[..], [_poll, _test]);
    is_straight && has_no_merge && carries_only_counter && tests_first
}

/// Whether the loop is long enough, and a guard may leave for the start of an iteration.
fn may_speculate(graph: &Graph, found: &Loop) -> bool {
    found.state(graph).is_some()
        && !graph.has_trapped(found.pos(graph), Trap::LoopPredicate)
        && found.trips(graph) >= MIN_TRIPS
}

pub(super) fn is_load(graph: &Graph, node: Value) -> bool {
    matches!(graph[node].op, Op::Load(..))
}

pub(super) fn is_store(graph: &Graph, node: Value) -> bool {
    matches!(graph[node].op, Op::Store(..))
}

pub(super) fn is_guard(graph: &Graph, node: Value) -> bool {
    matches!(graph[node].op, Op::Guard(..))
}

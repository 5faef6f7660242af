//! A group does each bundle of loads or stores for all its turns at once. That is wrong where it changes the order of
//! two accesses to the same bytes, of which one is a store:
//!
//! ```text
//! a[i + 1] = a[i] + 1        the next turn's load would come before this turn's store
//! ```
//!
//! What cannot be settled when compiling is tested before the loop.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::Plan;
use crate::ir::{Graph, Intrinsic, Op, Place, Test, Type, Value};
use crate::passes::lanes::Built;
use crate::passes::loops::gate::Gate;
use crate::passes::packing::Access;

/// So many groups' stores are taken to be still on their way to the cache.
const RECENT_GROUPS: i64 = 4;
/// Each takes a few instructions whenever the loop is entered.
const MAX_TESTS: usize = 32;

/// Two bundles that could meet, in the order in which a group does them.
struct Pair<'a> {
    first: Vec<&'a Access>,
    second: Vec<&'a Access>,
}

/// What must hold for a pair whose bases are the same object, or both null.
enum Need {
    Nothing,
    /// They may not be.
    OtherBase,
    /// The distance in bytes from the first's first member to the second's is not strictly between these.
    DistanceOutside(i64, i64),
    /// Nothing that one touches in the whole loop is touched by the other.
    Disjoint,
}

/// The type of element that an access is sure to be among; `Void` for memory outside the heap.
fn region(graph: &Graph, access: &Access) -> Option<BasicType> {
    let element = match access.place {
        Place::Element(element) => element,
        _ if graph[access.base].op == Op::Const(0) => BasicType::Void,
        _ => graph.element_type_of(access.base)?,
    };
    Some(if element == BasicType::Boolean { BasicType::Byte } else { element })
}

impl Pair<'_> {
    /// Each range of distances, without its ends, at which a group of so many turns would change some order.
    fn wrong_distances(&self, turns: i64) -> Vec<(i64, i64)> {
        let mut ranges = Vec::new();
        for first in &self.first {
            for second in &self.second {
                let from_firsts =
                    |bundle: &[&Access], member| bundle[0].distance_to(member).expect("they are a bundle");
                let shift = from_firsts(&self.first, first) - from_firsts(&self.second, second);
                // The second should go first if it is from an earlier turn, or earlier in the same one.
                let nearest = i64::from(second.position > first.position);
                let at = |turns_earlier| first.stride * turns_earlier + shift;
                ranges.extend(
                    (nearest..turns).map(at).map(|distance| (distance - second.size(), distance + first.size())),
                );
            }
        }
        ranges
    }

    fn need(&self, turns: i64, plan: &Plan) -> Need {
        let (first, second) = (self.first[0], self.second[0]);
        let may_be_out_of_bounds =
            self.first.iter().chain(&self.second).any(|it| plan.survey.body.entries.contains_key(&it.block));
        if first.stride != second.stride {
            return if may_be_out_of_bounds { Need::OtherBase } else { Need::Disjoint };
        }
        let wrong = self.wrong_distances(turns);
        let lowest = wrong.iter().map(|range| range.0).min();
        let highest = wrong.iter().map(|range| range.1).max();
        match (first.distance_to(second), lowest.zip(highest)) {
            (Some(distance), _) if wrong.iter().any(|&(low, high)| low < distance && distance < high) => {
                Need::OtherBase
            }
            (Some(_), _) | (_, None) => Need::Nothing,
            _ if may_be_out_of_bounds && first.index_type() != second.index_type() => Need::OtherBase,
            (_, Some((low, high))) => Need::DistanceOutside(low, high),
        }
    }

    /// A load that overlaps a recent store in part must wait for that to reach the cache.
    fn stalls(&self, turns: i64) -> bool {
        let (store, load) = match (self.first[0].stored, self.second[0].stored) {
            (Some(_), None) => (self.first[0], self.second[0]),
            (None, Some(_)) => (self.second[0], self.first[0]),
            _ => return false,
        };
        let group_bytes = turns * store.stride.abs();
        let behind = load.distance_to(store).map_or(0, |bytes| bytes * store.stride.signum());
        let is_of_earlier_turn = behind >= store.stride.abs();
        store.base == load.base
            && is_of_earlier_turn
            && behind < RECENT_GROUPS * group_bytes
            && behind % group_bytes != 0
    }
}

impl Plan<'_> {
    fn pairs(&self, graph: &Graph) -> Vec<Pair<'_>> {
        let members =
            |bundle: &[Value]| -> Vec<&Access> { bundle.iter().map(|it| &self.survey.body.accesses[it]).collect() };
        let fixed = self.survey.fixed_loads.chunks(1).map(members);
        let bundles: Vec<_> = fixed.chain(self.trial.report.accesses.iter().map(|bundle| members(bundle))).collect();
        let mut pairs = Vec::new();
        for (position, first) in bundles.iter().enumerate() {
            for second in &bundles[position + 1..] {
                let regions = region(graph, first[0]).zip(region(graph, second[0]));
                let has_store = first[0].stored.is_some() || second[0].stored.is_some();
                if has_store && regions.is_none_or(|(one, other)| one == other) {
                    pairs.push(Pair { first: first.clone(), second: second.clone() });
                }
            }
        }
        pairs
    }

    pub(super) fn check_overlaps(&self, graph: &Graph) -> Built<()> {
        let turns = self.turns as i64;
        let mut tests = 0;
        for pair in self.pairs(graph) {
            match pair.need(turns, self) {
                Need::OtherBase if pair.first[0].base == pair.second[0].base => {
                    return Err("a turn needs an element that a turn just before it writes".into());
                }
                _ if pair.stalls(turns) => {
                    return Err("a turn loads a part of what one just before it has stored".into());
                }
                Need::Nothing => {}
                _ => tests += 1,
            }
        }
        if tests > MAX_TESTS {
            Err(format!("it would take {tests} tests for overlap, limit {MAX_TESTS}"))
        } else {
            Ok(())
        }
    }

    /// The counter goes no further than `last`.
    pub(super) fn require_apart(&self, gate: &mut Gate, last: Value) {
        let first_counter = gate.firsts[self.counted.position];
        for pair in self.pairs(gate.graph) {
            let (first, second) = (pair.first[0], pair.second[0]);
            // They are apart unless `0 <= position < extent`.
            let (position, extent) = match pair.need(self.turns as i64, self) {
                Need::Nothing => continue,
                Need::OtherBase => {
                    gate.require(Test::Equal.fails(), first.base, second.base);
                    continue;
                }
                Need::DistanceOutside(low, high) => {
                    let distance = distance(gate, first, second, first_counter);
                    (gate.with_constant(BinaryOp::Sub, distance, low + 1), gate.long(high - low - 1))
                }
                Need::Disjoint => {
                    let [first_start, first_end] = extent(gate, &pair.first, [first_counter, last]);
                    let [second_start, second_end] = extent(gate, &pair.second, [first_counter, last]);
                    let second_last = gate.with_constant(BinaryOp::Sub, second_end, 1);
                    let first_bytes = gate.binary(BinaryOp::Sub, first_end, first_start);
                    let second_later_bytes = gate.binary(BinaryOp::Sub, second_last, second_start);
                    (
                        gate.binary(BinaryOp::Sub, second_last, first_start),
                        gate.binary(BinaryOp::Add, first_bytes, second_later_bytes),
                    )
                }
            };
            let position =
                gate.emit(Op::Select(Test::Equal.holds()), Type::Long, &[first.base, second.base, position, extent]);
            gate.require(Test::Below.fails(), position, extent);
        }
    }
}

/// In bytes from the base, at some value of the counter.
pub(super) fn offset(gate: &mut Gate, access: &Access, counter: Value) -> Value {
    let index = gate.evaluate(&access.index, access.index_type(), counter);
    let Place::Element(_) = access.place else { return index };
    let index = gate.convert(index, Type::Long);
    let bytes = gate.with_constant(BinaryOp::Mul, index, access.size());
    gate.with_constant(BinaryOp::Add, bytes, gate.graph.view.object_layout().array_data.into())
}

/// In bytes. That between two indices is the same in every turn, even in those where one of them has wrapped.
fn distance(gate: &mut Gate, from: &Access, to: &Access, counter: Value) -> Value {
    if from.index_type() == Type::Int && to.index_type() == Type::Int {
        let [start, end] = [from, to].map(|access| gate.evaluate(&access.index, Type::Int, counter));
        let elements = gate.binary(BinaryOp::Sub, end, start);
        let elements = gate.convert(elements, Type::Long);
        return gate.with_constant(BinaryOp::Mul, elements, from.size());
    }
    let [start, end] = [from, to].map(|access| offset(gate, access, counter));
    gate.binary(BinaryOp::Sub, end, start)
}

/// Where the bytes start and end that a bundle touches between two values of the counter.
fn extent(gate: &mut Gate, bundle: &[&Access], counters: [Value; 2]) -> [Value; 2] {
    let ends = counters.map(|counter| offset(gate, bundle[0], counter));
    let distances = || bundle.iter().filter_map(|member| bundle[0].distance_to(member));
    let lowest = gate.emit(Op::Intrinsic(Intrinsic::Min), Type::Long, &ends);
    let highest = gate.emit(Op::Intrinsic(Intrinsic::Max), Type::Long, &ends);
    let start = gate.with_constant(BinaryOp::Add, lowest, distances().min().unwrap_or(0));
    [start, gate.with_constant(BinaryOp::Add, highest, distances().max().unwrap_or(0) + bundle[0].size())]
}

//! Packs scalar code into vectors, for the loop vectoriser and for straight-line code.
//!
//! A *bundle* is some values of one turn that are computed alike, such as the two sums of a loop that was unrolled by
//! hand. Often it is just one value. Its vector has a lane for each member in each of a *group* of turns:
//!
//! ```text
//! y[i] = x[i] * 3;                the bundle of both products, in a group of two turns:
//! y[i + 1] = x[i + 1] * 5;        [x[i], x[i + 1], x[i + 2], x[i + 3]] * [3, 5, 3, 5]
//! ```
//!
//! Packing starts from a store, an exit or a total, and goes back through the operands.

mod conditions;
mod memory;
mod placer;
mod shifts;
mod values;
mod widths;

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::lanes::{Built, Emit, Lanes};
use super::linear::Linear;
use crate::ir::{Block, Cond, Graph, LaneOp, Op, Place, Shape, Type, Value};
pub(super) use placer::Placer;
pub(super) use values::lane_op;
pub(super) use widths::whole_lane;

pub(super) const CARRIED: &str = "a turn needs a result of the turn before";
/// A mask has one bit of a long for each.
pub(super) const MAX_LANES: usize = 64;

pub(super) type Bundle = SmallVec<[Value; 4]>;

/// Roughly in instructions. The arithmetic of addresses is mostly shared, and counts for nothing.
pub(super) fn cost(op: Op) -> usize {
    match op {
        Op::Lanes(LaneOp::Reinterpret) => 0,
        Op::Lanes(LaneOp::Permute | LaneOp::Pack) => 2,
        Op::Lanes(_) | Op::LoadLanes(_) | Op::StoreLanes(_) => 1,
        _ => 0,
    }
}

/// What is known of the scalar code.
#[derive(Default)]
pub(super) struct Body {
    /// What it computes. Any other value is the same in every turn.
    pub varying: FxHashSet<Value>,
    pub accesses: FxHashMap<Value, Access>,
    /// The integers that are linear in the counter.
    pub linears: FxHashMap<Value, Linear>,
    /// What each turn adds to the counter.
    pub step: i64,
    /// How control comes to each block that does not run in every turn.
    pub entries: FxHashMap<Block, Vec<Entry>>,
    /// For each parameter of a block in which paths meet, where each path comes from and what it brings.
    pub merges: FxHashMap<Value, Vec<(Block, Value)>>,
}

/// An edge from a block, which is taken if a test holds of the branch's operands.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub from: Block,
    pub test: Option<(Cond, Value)>,
}

/// A load or a store of an element, or of raw memory.
pub(super) struct Access {
    pub place: Place,
    pub base: Value,
    /// The index, or the offset in bytes.
    pub index: Linear,
    /// The bytes by which each turn moves it on.
    pub stride: i64,
    pub stored: Option<Value>,
    pub block: Block,
    /// Its place in the order of the turn's accesses.
    pub position: usize,
}

impl Access {
    pub fn size(&self) -> i64 {
        self.place.basic_type().size() as i64
    }

    /// The bytes that one unit of its index stands for.
    pub fn unit(place: Place) -> i64 {
        if let Place::Element(element) = place { element.size() as i64 } else { 1 }
    }

    pub fn index_type(&self) -> Type {
        if let Place::Element(_) = self.place { Type::Int } else { Type::Long }
    }

    /// How many bytes `other` is ahead of it in the same turn, if that is a small constant. The bases do not count.
    pub fn distance_to(&self, other: &Access) -> Option<i64> {
        let is_comparable =
            self.index_type() == other.index_type() && Access::unit(self.place) == Access::unit(other.place);
        let units = self.index_type().wrap(other.index.constant.wrapping_sub(self.index.constant));
        let units = i32::try_from(units).ok().filter(|_| is_comparable && self.index.is_parallel(&other.index))?;
        Some(i64::from(units) * Access::unit(self.place))
    }

    /// The same, if both walk along one run of numbers.
    pub fn elements_to(&self, other: &Access) -> Option<i64> {
        let bytes = self.distance_to(other).filter(|_| self.base == other.base && self.place == other.place)?;
        (bytes % self.size() == 0).then(|| bytes / self.size())
    }
}

/// The turns that one piece of vector code does.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub turns: usize,
    /// It starts so many turns after the counter had this value. Straight-line code has no counter.
    pub counter: Option<Value>,
    pub turns_before: usize,
    /// Whether the first lanes are the last turn's, which suits addresses that fall.
    pub is_reversed: bool,
    /// An int from 1 on, if only so many of the turns are to be done. It is below their number.
    pub active: Option<Value>,
}

/// What a group's code asks of its surroundings.
#[derive(Default)]
pub(super) struct Report {
    /// The bundles of loads and of stores, in the order in which they are done.
    pub accesses: Vec<Bundle>,
    /// Whether it reads on into the addresses of the turn after its last.
    pub reads_ahead: bool,
    /// The size of its largest vector.
    pub widest: usize,
}

pub(super) struct Packer<'a, E> {
    pub lanes: Lanes<E>,
    pub body: &'a Body,
    pub group: Group,
    pub report: Report,
    /// What stands for a load of one fixed element, which has been made beforehand.
    pub loaded: &'a [(Value, Value)],
    packed: FxHashMap<(Bundle, BasicType), Value>,
    /// The size of the largest lanes that each value is computed from.
    source_sizes: FxHashMap<Value, usize>,
    block_masks: FxHashMap<SmallVec<[Block; 4]>, Value>,
}

impl<'a, E: Emit> Packer<'a, E> {
    pub fn new(lanes: Lanes<E>, body: &'a Body, group: Group, loaded: &'a [(Value, Value)]) -> Packer<'a, E> {
        Packer {
            lanes,
            body,
            group,
            report: Report::default(),
            loaded,
            packed: FxHashMap::default(),
            source_sizes: FxHashMap::default(),
            block_masks: FxHashMap::default(),
        }
    }

    pub fn graph(&self) -> &Graph {
        self.lanes.graph()
    }

    pub fn unsupported<T>(&self, node: Value) -> Built<T> {
        Err(format!("`{}` has no vector form", self.graph().describe(node)))
    }

    /// The vector for a bundle of so many members. Its last lanes are spare unless that is a power of two.
    pub fn shape_for(&mut self, members: usize, lane: BasicType) -> Built<Shape> {
        self.shape_with(members * self.group.turns, lane)
    }

    fn shape_with(&mut self, count: usize, lane: BasicType) -> Built<Shape> {
        if count > MAX_LANES {
            return Err(format!("it would take more than {MAX_LANES} lanes"));
        }
        let shape = Shape::new(lane, count.next_power_of_two());
        self.report.widest = self.report.widest.max(shape.bytes());
        Ok(shape)
    }

    /// The turn and the member that a lane is for, unless it is spare.
    fn owner(&self, lane: usize, members: usize) -> Option<(i64, usize)> {
        let slot = Some(lane / members).filter(|&slot| slot < self.group.turns)?;
        let turn = if self.group.is_reversed { self.group.turns - 1 - slot } else { slot };
        Some((turn as i64, lane % members))
    }

    /// The value outside the code that stands for `value`, if it is the same in every turn.
    fn fixed(&self, value: Value) -> Option<Value> {
        let loaded = self.loaded.iter().find(|&&(load, _)| load == value).map(|&(_, ahead)| ahead);
        loaded.or(Some(value).filter(|value| !self.body.varying.contains(value)))
    }

    /// A form's value at the group's counter, without its constant.
    fn start_of(&mut self, linear: &Linear, ty: Type) -> Value {
        let mut sum = self.lanes.number(ty, 0);
        let scaled_counter = self.group.counter.map(|counter| (counter, linear.scale));
        for (value, times) in linear.terms.iter().copied().chain(scaled_counter) {
            let value = self.lanes.cast_scalar(value, ty);
            let term = if times == 1 { value } else { self.lanes.scalar_with(BinaryOp::Mul, value, times) };
            sum = if self.graph().as_constant(sum) == Some(0) {
                term
            } else {
                self.lanes.scalar(BinaryOp::Add, sum, term)
            };
        }
        sum
    }

    /// What is to be added to that in one of the group's turns.
    fn constant_in(&self, linear: &Linear, turn: i64) -> i64 {
        let turns = self.group.turns_before as i64 + turn;
        linear.constant.wrapping_add(linear.scale * self.body.step * turns)
    }
}

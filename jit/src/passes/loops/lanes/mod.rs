//! Translates one iteration of a counted loop into a program for lanes, or says why it cannot be.
//!
//! ```text
//! v1 = load b[i]                  0: Load(stream 0)
//! v2 = v1 + k                     1: Input(0)
//! store a[i] = v2                 2: Binary(Add, 0, 1)
//!                                 3: Store(stream 1, 2)
//! ```
//!
//! This file takes the accesses and the exits in order. `values` translates what they need, and `reductions` what one
//! iteration hands to the next.

mod reductions;
mod shifts;
mod values;

use crease_classfile::BasicType;
use crease_classfile::ops::UnaryOp;
use rustc_hash::FxHashMap;

use super::Loop;
use super::counted::{Counted, Linear, MAX_FACTOR};
use crate::ir::kernel::{LaneOp, Program, Step, StepId};
use crate::ir::{Block, Cond, Graph, Op, Order, Place, Type, Value};
use crate::target::Vectors;

type Result<T> = std::result::Result<T, String>;

const CARRIED: &str = "a turn needs a result of the turn before";

/// How a program is tied to the loop that it came from.
#[derive(Default)]
pub(super) struct Plan {
    pub streams: Vec<Stream>,
    pub inputs: Vec<Value>,
    /// One for each accumulator.
    pub reductions: Vec<Reduction>,
    /// Loads of one element, which are inputs if no store reaches it.
    pub fixed_loads: Vec<Value>,
    pub last_stores: Vec<LastStore>,
    /// In order.
    pub accesses: Vec<Access>,
}

/// A run of elements that the loop walks along.
pub(super) struct Stream {
    pub array: Value,
    /// Its index at a counter of 0.
    pub start: Linear,
}

/// A load or a store.
pub(super) struct Access {
    pub array: Value,
    pub element: BasicType,
    pub index: Linear,
    pub is_store: bool,
}

pub(super) struct Reduction {
    /// That of its parameter in the header.
    pub position: usize,
    /// What joins the kernel's total to the parameter. `None` if the kernel takes the parameter as an input.
    pub joined_by: Option<LaneOp>,
}

/// A store of a parameter's next value in one field, of which only the last counts.
pub(super) struct LastStore {
    pub store: Value,
    /// That of the parameter in the header.
    pub position: usize,
}

struct Planner<'a> {
    graph: &'a Graph,
    found: &'a Loop,
    counted: &'a Counted,
    vectors: &'a Vectors,
    /// The type of the lanes that hold an int. Narrow ones have only its low bits.
    int_lane: BasicType,
    /// The values that have been translated.
    steps: FxHashMap<Value, StepId>,
    plan: Plan,
    program: Program,
}

pub(super) fn plan(
    graph: &Graph,
    found: &Loop,
    counted: &Counted,
    vectors: &Vectors,
    int_lane: BasicType,
) -> Result<(Plan, Program)> {
    if !matches!(graph.as_constant(counted.step), Some(1 | -1)) || graph[counted.counter].ty != Type::Int {
        return Err("the counter is not an int that steps by 1".into());
    }
    if found.spine.len() != found.blocks.len() {
        return Err("the body has a branch".into());
    }
    let mut planner = Planner {
        graph,
        found,
        counted,
        vectors,
        int_lane,
        steps: FxHashMap::default(),
        plan: Plan::default(),
        program: Program::default(),
    };
    for &block in &found.spine {
        for &node in graph.blocks[block].nodes.iter().filter(|&&node| counted.is_work(graph, node)) {
            planner.effect(block, node)?;
        }
    }
    let nexts = found.nexts(graph);
    for (position, &param) in graph.blocks[found.header].params.iter().enumerate() {
        if param != counted.counter && !counted.is_follower(param) {
            let joined_by = planner.reduce(param, nexts[position])?;
            planner.plan.reductions.push(Reduction { position, joined_by });
        }
    }

    let Planner { plan, program, .. } = planner;
    let has_exit = program.steps.iter().any(|(step, _)| matches!(step, Step::Exit(_)));
    let is_ordered = has_exit || plan.reductions.iter().any(|reduction| reduction.joined_by.is_none());
    if plan.streams.is_empty() {
        return Err("it walks along no array".into());
    }
    if is_ordered && !counted.is_rising {
        return Err("the counter falls, and the order of the turns matters".into());
    }
    if has_exit && !plan.last_stores.is_empty() {
        return Err("it stores a field, and may end early".into());
    }
    Ok((plan, program))
}

impl Planner<'_> {
    fn unsupported(&self, node: Value) -> String {
        format!("`{}` has no vector form", self.graph.describe(node))
    }

    /// Equal constants share one step.
    fn push(&mut self, step: Step, ty: BasicType) -> StepId {
        let steps = &mut self.program.steps;
        if let Step::Constant(_) = step
            && let Some(known) = steps.iter().position(|&known| known == (step, ty))
        {
            return known;
        }
        steps.push((step, ty));
        steps.len() - 1
    }

    fn are_invariant(&self, values: &[Value]) -> bool {
        values.iter().all(|&value| self.counted.is_invariant(value))
    }

    /// Translates `node` if it touches memory or may leave the loop. A pure node waits until something needs it.
    fn effect(&mut self, block: Block, node: Value) -> Result<()> {
        let graph = self.graph;
        match graph[node].op {
            Op::Load(Place::Element(_), Order::Plain) if self.are_invariant(&graph[node].args) => {
                self.plan.fixed_loads.push(node)
            }
            Op::Store(Place::Field(_), Order::Plain) if let Some(last) = self.as_last_store(node) => {
                self.plan.last_stores.push(last)
            }
            Op::Load(Place::Element(element), Order::Plain) | Op::Store(Place::Element(element), Order::Plain) => {
                self.access(node, element)?
            }
            Op::Guard(cond, _) => self.exit(cond.negate_if(true), node)?,
            Op::Branch(cond) => {
                let stays_if_holds = self.found.staying_side(graph, block) == Some(0);
                self.exit(cond.negate_if(stays_if_holds), node)?;
            }
            op if op.is_pure() => {}
            _ => return Err(self.unsupported(node)),
        }
        Ok(())
    }

    fn as_last_store(&self, store: Value) -> Option<LastStore> {
        let (stored, address) = self.graph[store].args.split_last()?;
        let position = self.found.nexts(self.graph).iter().position(|next| next == stored)?;
        self.are_invariant(address).then_some(LastStore { store, position })
    }

    fn access(&mut self, node: Value, element: BasicType) -> Result<()> {
        let graph = self.graph;
        let fits_lanes = self.int_lane == BasicType::Int || self.int_lane.size() == element.size();
        if matches!(element, BasicType::Reference | BasicType::Boolean) || !fits_lanes {
            return Err(self.unsupported(node));
        }
        let (array, index, stored) = match graph[node].args[..] {
            [array, index] => (array, index, None),
            [array, index, stored, ..] => (array, index, Some(stored)),
            _ => return Err(self.unsupported(node)),
        };
        let index = match self.counted.linear(graph, index) {
            Some(index) if index.scale == 1 && self.counted.is_invariant(array) => index,
            _ => return Err(format!("`{}` does not walk along one array", graph.describe(node))),
        };
        let stream = self.stream_near(array, element, &index);
        let displacement = (index.constant - self.plan.streams[stream].start.constant) as i32;
        self.plan.accesses.push(Access { array, element, index, is_store: stored.is_some() });

        let step = match stored {
            Some(stored) => {
                let lanes = self.lanes(before_narrowing(graph, stored, element))?;
                self.push(Step::Store(stream, displacement, lanes), self.program.type_of(lanes))
            }
            None => self.push(Step::Load(stream, displacement), self.lane_type(node)?),
        };
        self.steps.insert(node, step);
        Ok(())
    }

    /// Finds or adds the stream for an access. Indices that differ by a small constant share one, and so a register.
    fn stream_near(&mut self, array: Value, element: BasicType, index: &Linear) -> usize {
        let is_near = |stream: &Stream| {
            let distance = stream.start.constant.abs_diff(index.constant);
            stream.array == array && stream.start.terms == index.terms && distance < MAX_FACTOR as u64
        };
        if let Some(known) = self.plan.streams.iter().position(is_near) {
            return known;
        }
        self.plan.streams.push(Stream { array, start: index.clone() });
        self.program.streams.push(element);
        self.plan.streams.len() - 1
    }

    /// Leaves the loop where `cond` holds of the node's operands.
    fn exit(&mut self, cond: Cond, node: Value) -> Result<()> {
        if self.plan.accesses.iter().any(|access| access.is_store) {
            return Err(format!("`{}` may leave the loop after a store", self.graph.describe(node)));
        }
        let mask = self.mask(cond, node)?;
        self.push(Step::Exit(mask), self.program.type_of(mask));
        Ok(())
    }
}

/// Looks through a cast to the element's size, since the store itself narrows the value.
fn before_narrowing(graph: &Graph, stored: Value, element: BasicType) -> Value {
    match (graph[stored].op, element.size()) {
        (Op::Unary(UnaryOp::ToByte), 1) | (Op::Unary(UnaryOp::ToChar | UnaryOp::ToShort), 2) => graph[stored].args[0],
        _ => stored,
    }
}

//! Checks what every pass may assume of the reachable blocks, and must leave true:
//!
//! - A block ends in its one terminator, which has as many successors as its kind needs.
//! - Only a `Jump` leads to a block with parameters or with several predecessors, and its operands match them.
//! - A loop is entered by one edge, to its header. Nothing jumps to the entry.
//! - A definition dominates its uses, those in frame states too. Constants are in no block.
//! - A node has the state that its operation needs, and operands of the right types.
//! - A call has an operand of the right type for each parameter of its method.
//! - A frame state lists its registers in order, and has a value for each slot of each removed object.
//! - A `Catch` follows a node that can throw.

use anyhow::{Context, Result, ensure};
use cranelift_entity::SecondaryMap;
use crease_classfile::ops::BinaryOp;

use super::{Block, Dominators, Graph, LaneOp, Op, Shape, State, Test, Type, Value};

pub(crate) fn verify(graph: &Graph) -> Result<()> {
    let flow = graph.flow();
    let mut dominators = Dominators::default();
    let mut homes = SecondaryMap::<Value, Option<Block>>::new();
    ensure!(flow.predecessors(Graph::ENTRY).is_empty(), "an edge leads to the entry");
    for &block in &flow.order {
        let data = &graph.blocks[block];
        let entries = || flow.predecessors(block).iter().copied().filter(|&from| !flow.loops(from).contains(&block));
        dominators.enter(block, entries());
        ensure!(!flow.is_header(block) || entries().count() == 1, "the loop at {block} has several entries");
        ensure!(
            flow.loops(block).iter().all(|&header| dominators.dominates_current(header)),
            "{block} is a side entry"
        );
        ensure!(!data.nodes.is_empty(), "{block} is empty");
        for (position, &node) in data.params.iter().chain(&data.nodes).enumerate() {
            for used in graph[node].args.iter().copied().chain(graph.state_values(node)) {
                let defined =
                    graph[used].op.is_constant() || homes[used].is_some_and(|home| dominators.dominates_current(home));
                ensure!(defined && graph[used].ty != Type::Void, "{node} uses {used}, which has no value there");
            }
            let op = graph[node].op;
            ensure!(homes[node].replace(block).is_none() && !op.is_constant(), "{node} does not belong in {block}");
            ensure!((op == Op::Param) == (position < data.params.len()), "{node} is out of place");
            ensure!(op.is_terminator() == (node == graph.terminator(block)), "{node} is out of place");
            check_node(graph, node).with_context(|| graph.describe(node))?;
        }
        check_edges(graph, block).with_context(|| format!("at the end of {block}"))?;
        let plain = |&to: &Block| flow.predecessors(to).len() == 1 && graph.blocks[to].params.is_empty();
        ensure!(
            graph[graph.terminator(block)].op == Op::Jump || data.successors.iter().all(plain),
            "{block} branches to a merge"
        );
    }
    Ok(())
}

fn check_node(graph: &Graph, value: Value) -> Result<()> {
    let node = &graph[value];
    let resume = node.state.map(|state| graph.states[state].resume);
    let is_moved_allocation = graph.is_allocation(value) && resume.is_some();
    ensure!(resume == node.op.resume() || is_moved_allocation, "wrong frame state");
    if let Some(state) = node.state {
        check_state(graph, &graph.states[state])?;
    }
    let types: Vec<Type> = node.args.iter().map(|&arg| graph[arg].ty).collect();
    let well_typed = match (node.op, node.op.cond().map(|cond| cond.test)) {
        (_, Some(Test::Instance(..))) => types == [Type::Ref, Type::Class],
        (_, Some(_)) => matches!(types[..], [a, b] if a == b),
        (Op::Binary(BinaryOp::Compare | BinaryOp::CompareNanGreater), _) => matches!(types[..], [a, b] if a == b),
        (Op::Binary(_), _) => types == [node.ty, node.op.second_operand_type(node.ty)],
        (Op::Load(place, _), _) => node.ty == place.basic_type().into(),
        (Op::Store(place, _), _) => types.last() == Some(&place.basic_type().into()),
        (Op::Lanes(op), _) => are_lane_operands(op, node.ty, &types),
        (Op::LoadLanes(_), _) => node.ty.shape().is_some_and(|shape| is_optional_mask(shape, types.get(2..))),
        (Op::StoreLanes(_), _) => {
            types.get(2).and_then(|ty| ty.shape()).is_some_and(|shape| is_optional_mask(shape, types.get(3..)))
        }
        (Op::Call(method, _), _) => types.starts_with(&graph.view.method(method).parameters),
        (Op::Switch(_) | Op::NewArray(_), _) => types == [Type::Int],
        (Op::Throw | Op::DeoptThrowing(_) | Op::MonitorEnter | Op::MonitorExit, _) => types == [Type::Ref],
        _ => true,
    };
    ensure!(well_typed, "wrong operand types {types:?}");
    Ok(())
}

fn is_optional_mask(shape: Shape, types: Option<&[Type]>) -> bool {
    types.is_some_and(|types| types.is_empty() || types == [shape.integers().into()])
}

fn are_lane_operands(op: LaneOp, result: Type, operands: &[Type]) -> bool {
    use LaneOp::*;
    use Type::Vector;
    match (op, result, operands) {
        (Extract(lane), _, &[Vector(from)]) => result == from.scalar() && usize::from(lane) < from.count(),
        (MaskBits, Type::Long, &[Vector(mask)]) | (MaskFromBits, Vector(mask), &[Type::Long]) => !mask.is_float(),
        (Splat, Vector(to), _) => operands == [to.scalar()],
        (Pack, Vector(to), _) => operands == vec![to.scalar(); to.count()],
        (Reinterpret, Vector(_), &[Vector(_)]) => true,
        (UpperHalf, Vector(half), &[Vector(whole)]) => half == whole.half(),
        (Concat, Vector(whole), _) => operands == [whole.half().into(); 2],
        (Convert | ZeroExtend | Truncate | HalfToFloat | FloatToHalf, Vector(to), &[Vector(from)]) => {
            to.count() == from.count()
        }
        (Compare(_), Vector(mask), &[Vector(left), Vector(right)]) => left == right && mask == left.integers(),
        (MulAddPairs, Vector(to), &[Vector(left), Vector(right)]) => left == right && left.bytes() == to.bytes(),
        (Permute, Vector(to), _) => operands == [result, to.integers().into()],
        (Blend, Vector(to), _) => operands == [to.integers().into(), result, result],
        (Compress | Expand, Vector(to), _) => operands == [to.integers().into(), result],
        (Call, Vector(_), [Type::Long, vectors @ ..]) => vectors.iter().all(|&ty| ty == result),
        (Shl | Shr | Ushr | RotateLeft, Vector(_), &[shifted, Type::Int]) => shifted == result,
        (Abs | Sqrt | Floor | Ceil | Rint | BitCount | LeadingZeros | ReverseBits, Vector(_), _) => {
            operands == [result]
        }
        (Fma, Vector(_), _) => operands == [result; 3],
        (_, Vector(_), _) => op.keeps_halves_apart() && operands == [result; 2],
        _ => false,
    }
}

fn check_state(graph: &Graph, state: &State) -> Result<()> {
    ensure!(state.registers.is_sorted_by(|a, b| a.index < b.index), "its registers are out of order");
    for object in &state.objects {
        let slots = graph.blueprint(object.marker).slot_types(graph.view());
        ensure!(object.slots.len() == slots.len(), "a removed object has the wrong number of slots");
    }
    Ok(())
}

fn check_edges(graph: &Graph, block: Block) -> Result<()> {
    let data = &graph.blocks[block];
    let last = &graph[graph.terminator(block)];
    let expected = match last.op {
        Op::Jump => 1,
        Op::Branch(_) | Op::Catch => 2,
        Op::Switch(cases) => graph.cases[cases].iter().map(|case| case.1).max().unwrap_or(0) + 1,
        _ => 0,
    };
    ensure!(data.successors.len() == expected, "expected {expected} successors");
    let types = |values: &[Value]| values.iter().map(|&value| graph[value].ty).collect::<Vec<_>>();
    match last.op {
        Op::Jump => ensure!(types(&last.args) == types(&graph.blocks[data.successors[0]].params), "wrong arguments"),
        Op::Catch => {
            ensure!(matches!(data.nodes[..], [.., before, _] if graph[before].op.can_throw()), "nothing to catch")
        }
        _ => {}
    }
    Ok(())
}

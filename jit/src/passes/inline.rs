//! Replaces a direct call with a copy of the callee. The walk goes on into the copy, so the arguments' constants and
//! classes prune it before its own calls are considered.

use crease_vm::class::{Dispatch, Hints, Method};
use crease_vm::compiler::Trap;

use super::walk::{Rewrite, Subgraph, Walk};
use crate::build;
use crate::ir::{Op, Value};

// Sizes count instructions of register code, each about two and a half bytes of bytecode.
/// No larger than the call that it replaces.
const TRIVIAL_SIZE: usize = 6;
const SMALL_SIZE: usize = 16;
const HOT_SIZE: usize = 130;
/// Runs for each call of the method being compiled.
const HOT_FREQUENCY: f32 = 0.2;
/// For a whole compilation. Trivial and forced callees may go on to twice this.
const BUDGET: usize = 1500;
const MAX_DEPTH: usize = 12;
const MAX_FORCED_DEPTH: usize = 40;
/// How many copies of a method may be inlined within itself.
const MAX_RECURSION: usize = 1;

pub(super) fn fold(walk: &mut Walk, call: Value) -> Option<Rewrite> {
    let Op::Call(callee, Dispatch::Direct) = walk.graph[call].op else { return None };
    if callee.hints().intersects(Hints::DONT_INLINE | Hints::EXCLUDE) {
        return None;
    }
    let (size, frequency) = (callee.code()?.insts.len(), walk.graph.blocks[walk.block()].frequency);
    let reason = reason_to_inline(walk, call, callee, size, frequency)?;
    let entry = walk.graph.new_block(frequency);
    let exits = build::inlined(walk.graph, callee, call, entry, walk.context.speculate).ok()?;
    walk.context.inlined += size;
    let handler = walk.open_handler();
    let graph = &mut *walk.graph;
    for exit in exits.throws {
        if let Some(handler) = handler {
            graph.terminate(exit.block, Op::Jump, exit.value.as_slice(), &[handler], exit.pos);
        } else {
            let throw = graph.terminate(
                exit.block,
                Op::DeoptThrowing(Some(Trap::Exception)),
                exit.value.as_slice(),
                &[],
                exit.pos,
            );
            graph.nodes[throw].state = graph[call].state;
        }
    }
    Rewrite::splice(reason, Subgraph::new(graph, entry, call, frequency, exits.returns, "its body".to_owned()))
}

fn reason_to_inline(
    walk: &Walk,
    call: Value,
    callee: &'static Method,
    size: usize,
    frequency: f32,
) -> Option<&'static str> {
    let callers = || walk.graph.call_chain(walk.graph[call].pos).map(|pos| walk.graph.method_at(pos));
    let (depth, total) = (callers().count(), walk.context.inlined + size);
    if depth > MAX_FORCED_DEPTH
        || total > 2 * BUDGET
        || callers().filter(|&caller| caller == callee).count() > MAX_RECURSION
    {
        return None;
    }
    let has_run = walk.context.speculate && callee.profile()?.was_reached(0);
    match size {
        _ if frequency == 0.0 => None,
        _ if callee.hints().contains(Hints::FORCE_INLINE) => Some("forced"),
        _ if size <= TRIVIAL_SIZE => Some("trivial"),
        _ if depth > MAX_DEPTH || total > BUDGET => None,
        _ if size <= SMALL_SIZE => Some("small"),
        ..=HOT_SIZE if has_run && frequency >= HOT_FREQUENCY => Some("hot"),
        _ => None,
    }
}

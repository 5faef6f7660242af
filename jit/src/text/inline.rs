//! Copies a declared body into a graph, as the builder does with a callee's register code.

use std::rc::Rc;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::parse;
use super::table::Table;
use crate::ir::{Args, Block, Exit, Exits, Graph, MethodId, Node, Op, Pos, Scope, Value, View};

/// `view` is `table`.
pub(super) fn parse_body(view: Rc<dyn View>, table: &Table, method: MethodId, text: &str) -> Result<Graph> {
    let body = parse::graph(view, table, method, text)?;
    let types = body.blocks[Graph::ENTRY].params.iter().map(|&param| body[param].ty);
    ensure!(types.eq(table.method(method).parameters.iter().copied()), "its parameters are not the method's");
    Ok(body)
}

pub(super) fn copy(body: &Graph, graph: &mut Graph, method: MethodId, call: Value, entry: Block) -> Exits {
    let scope = graph.scopes.push(Scope { method, caller: Some(graph[call].pos) });
    let order = body.flow().order;
    let arguments = graph.arguments(call).iter().copied();
    let mut values: FxHashMap<Value, Value> = body.blocks[Graph::ENTRY].params.iter().copied().zip(arguments).collect();
    for (value, node) in &body.nodes {
        let constant = match node.op {
            Op::Const(bits) => graph.constant(node.ty, bits),
            Op::Object(object) => graph.object(object),
            Op::Class(class) => graph.class(class),
            _ => continue,
        };
        values.insert(value, constant);
    }

    let mut blocks = FxHashMap::from_iter([(Graph::ENTRY, entry)]);
    for &block in &order[1..] {
        let copy = graph.new_block(graph.blocks[entry].frequency * body.blocks[block].frequency);
        for &param in &body.blocks[block].params {
            values.insert(param, graph.add_param(copy, body[param].ty));
        }
        blocks.insert(block, copy);
    }

    let mut exits = Exits::default();
    for &original in &order {
        let block = blocks[&original];
        graph.blocks[block].successors = body.blocks[original].successors.iter().map(|to| blocks[to]).collect();
        for &value in &body.blocks[original].nodes {
            let node = &body[value];
            let pos = Pos { scope, pc: node.pos.pc };
            let args: Args = node.args.iter().map(|arg| values[arg]).collect();
            let exit = Exit { block, value: args.first().copied(), pos };
            let op = match node.op {
                Op::Return | Op::Throw => {
                    let list = if node.op == Op::Return { &mut exits.returns } else { &mut exits.throws };
                    list.push(exit);
                    continue;
                }
                Op::Switch(cases) => Op::Switch(graph.cases.push(body.cases[cases].clone())),
                op => op,
            };
            let state = node.state.map(|state| {
                let mut state = body.states[state].clone();
                state.map_values(|value| values[&value]);
                state.pos = pos;
                state.caller = graph[call].state;
                graph.states.push(state)
            });
            let copy = graph.nodes.push(Node { op, ty: node.ty, args, state, pos });
            graph.blocks[block].nodes.push(copy);
            values.insert(value, copy);
        }
    }
    exits
}

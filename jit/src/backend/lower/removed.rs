//! Tells the VM where a deopt point's buffer describes the objects that escape analysis removed.

use crease_vm::compiler::RemovedObject;

use crate::ir::{Graph, Op, State, StateId, Value};

pub(super) fn objects(graph: &Graph, state: StateId) -> Box<[RemovedObject]> {
    let mut frames: Vec<&State> = graph.frames(Some(state)).collect();
    frames.reverse();
    let buffer = || frames.iter().flat_map(|frame| &frame.values).enumerate();
    let mentions =
        |marker: Value| buffer().filter(|(_, value)| **value == marker).map(|(position, _)| position).collect();
    let (mut objects, mut base) = (Vec::new(), 0);
    for frame in frames.iter().filter(|_| !graph.removed.is_empty()) {
        let mut index = graph.state_registers(frame.pos, frame.resume).len();
        while let Some(&marker) = frame.values.get(index) {
            let Op::Removed(id) = graph[marker].op else { unreachable!("a description starts with its object") };
            let (removed, start) = (graph.removed[id], base + index + 1);
            let slots = removed.blueprint.slots().len();
            let lock_count = removed.is_locked.then_some(start + slots);
            objects.push(RemovedObject { blueprint: removed.blueprint, start, lock_count, mentions: mentions(marker) });
            index += 1 + slots + usize::from(removed.is_locked);
        }
        base += frame.values.len();
    }
    objects.into()
}

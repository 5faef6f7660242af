//! Code without VEX prefixes, such as much of the VM's, is slow while a wide instruction has left the upper halves of
//! the registers *dirty*. So `vzeroupper` clears them before a call, a return, or such an instruction.

use iced_x86::{Code, EncodingKind, Instruction, Register};

use super::vector_number;
use crate::backend::machine::{Function, Inst, frames};

fn registers(x86: &Instruction) -> impl Iterator<Item = Register> {
    (0..x86.op_count()).map(|operand| x86.op_register(operand))
}

pub(super) fn is_legacy_sse(x86: &Instruction) -> bool {
    x86.encoding() == EncodingKind::Legacy && registers(x86).any(|register| vector_number(register).is_some())
}

/// A call that is no clean point gives a vector.
fn dirties(inst: &Inst) -> bool {
    inst.is_call() || registers(&inst.x86).any(|register| (Register::YMM0..=Register::ZMM31).contains(&register))
}

/// Gives the clean points that a dirty state reaches, and whether the block ends dirty.
fn follow(insts: &[Inst], clean_points: &[usize], mut is_dirty: bool) -> (Vec<usize>, bool) {
    let mut reached = Vec::new();
    for (position, inst) in insts.iter().enumerate() {
        if clean_points.binary_search(&position).is_err() {
            is_dirty |= dirties(inst);
        } else if std::mem::take(&mut is_dirty) {
            reached.push(position);
        }
    }
    (reached, is_dirty)
}

/// `clean_points` has, for each block, the positions of the instructions that should find the upper halves clear.
pub(super) fn clear(function: &mut Function, clean_points: &[Vec<usize>]) {
    let mut starts_dirty = vec![false; function.blocks.len()];
    let mut pending = function.order.clone();
    while let Some(id) = pending.pop() {
        let block = &function.blocks[id];
        let (_, ends_dirty) = follow(&block.insts, &clean_points[id], starts_dirty[id]);
        for &successor in block.end.successors() {
            if ends_dirty && !std::mem::replace(&mut starts_dirty[successor], true) {
                pending.push(successor);
            }
        }
    }
    for (id, block) in function.blocks.iter_mut().enumerate() {
        let (mut positions, ends_dirty) = follow(&block.insts, &clean_points[id], starts_dirty[id]);
        if ends_dirty && frames::returns(block) {
            // Not within the epilogue, whose shape a later step relies on.
            positions.push(block.insts.iter().rposition(dirties).map_or(0, |last| last + 1));
        }
        for &position in positions.iter().rev() {
            let mut inst = block.insts[position];
            inst.change(Instruction::with(Code::VEX_Vzeroupper));
            block.insts.insert(position, inst);
        }
    }
}

//! Drops a guard against null where the next instruction would fault on null anyway. The VM's signal handler sends
//! a fault to the guard's exit, with every register as the guard would have left it.

use iced_x86::{Mnemonic, OpKind, Register};

use super::liveness::bit;
use super::{End, Function, IF_EQUAL, Input};

pub(super) fn make_implicit(function: &mut Function, input: &Input) {
    let predecessors = function.predecessor_counts();
    // Backward, so that a guard does not take the test of the next one, which may itself be a load.
    for &index in function.order.iter().rev() {
        let block = &function.blocks[index];
        let (exit, next) = match block.end {
            End::Branch(IF_EQUAL, [exit, next]) => (exit, next),
            End::Branch(condition, [next, exit]) if condition == IF_EQUAL ^ 1 => (exit, next),
            _ => continue,
        };
        let is_guard = input.noted(block.end_origin).is_some_and(|(_, note)| note.is_null_guard);
        let (Some(test), Some(&access)) = (block.insts.last(), function.blocks[next].insts.first()) else { continue };
        let (test, x86) = (&test.x86, &access.x86);
        let tests_base = test.mnemonic() == Mnemonic::Test
            && test.op1_kind() == OpKind::Register
            && test.op0_register() == test.op1_register()
            && bit(test.op0_register()) == bit(x86.memory_base());
        let faults = x86.memory_index() == Register::None
            && x86.memory_displacement64() < input.unmapped_bytes.into()
            && !matches!(x86.mnemonic(), Mnemonic::Lea | Mnemonic::Call);
        let is_taken = matches!(function.blocks[next].end, End::Fault(_)) && function.blocks[next].insts.len() == 1;
        if is_guard && tests_base && faults && predecessors[next] == 1 && !is_taken {
            function.blocks[next].insts.remove(0);
            let block = &mut function.blocks[index];
            block.insts.pop();
            block.insts.push(access);
            block.end = End::Fault([exit, next]);
        }
    }
}

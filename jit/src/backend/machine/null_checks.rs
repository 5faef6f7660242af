//! Drops a guard against null where the next instruction would fault on null anyway:
//!
//! ```text
//! test esi, esi
//! je exit
//! mov eax, [rsi+8]            mov eax, [rsi+8]    ; on a fault, to exit
//! ```
//!
//! The VM's signal handler sends a fault to the guard's exit, with every register as the guard would have left it.

use iced_x86::{Instruction, Mnemonic, OpKind, Register};

use super::liveness::bit;
use super::{Block, Condition, End, Function, Input};

/// Says whether it changed anything.
pub(super) fn make_implicit(function: &mut Function, input: &Input) -> bool {
    let predecessors = function.predecessor_counts();
    let mut has_changed = false;
    // Backward, so that a guard does not take the test of the next one, which may itself be a load.
    for &id in function.order.iter().rev() {
        let guard = &function.blocks[id];
        let (End::Branch(Condition::EQUAL, [exit, next]) | End::Branch(Condition::NOT_EQUAL, [next, exit])) = guard.end
        else {
            continue;
        };
        let is_null_guard = input.note(guard.end_origin).is_null_guard;
        if !is_null_guard || predecessors[next] != 1 || !faults_instead(guard, &function.blocks[next], input) {
            continue;
        }
        let access = function.blocks[next].insts.remove(0);
        let guard = &mut function.blocks[id];
        guard.insts.pop();
        guard.insts.push(access);
        guard.end = End::Fault([exit, next]);
        has_changed = true;
    }
    has_changed
}

/// Whether the first instruction of `next` faults when the register that `guard` tests is null.
fn faults_instead(guard: &Block, next: &Block, input: &Input) -> bool {
    let (Some(test), Some(access)) = (guard.insts.last(), next.insts.first()) else { return false };
    let serves_another_guard = matches!(next.end, End::Fault(_)) && next.insts.len() == 1;
    !serves_another_guard && tests_for_zero(&test.x86, access.x86.memory_base()) && faults_on_null(&access.x86, input)
}

fn tests_for_zero(test: &Instruction, register: Register) -> bool {
    test.mnemonic() == Mnemonic::Test
        && test.op1_kind() == OpKind::Register
        && test.op0_register() == test.op1_register()
        && bit(test.op0_register()) == bit(register)
}

fn faults_on_null(access: &Instruction, input: &Input) -> bool {
    access.memory_index() == Register::None
        && access.memory_displacement64() < input.unmapped_bytes.into()
        && !matches!(access.mnemonic(), Mnemonic::Lea | Mnemonic::Call | Mnemonic::Vmaskmovps)
        && access.op_mask() == Register::None
}

//! Which of C2's instructions only leave the method, or serve the VM: uncommon traps, the rethrowing of exceptions, and
//! the stubs for safepoints and calls.

use std::collections::BTreeSet;
use std::ops::Range;

use iced_x86::{FlowControl, Instruction, Mnemonic};

use super::decode::Decoded;
use super::print::Print;

/// For each instruction.
pub fn find(print: &Print, decoded: &[Decoded]) -> Vec<bool> {
    let blocks = blocks(print, decoded);
    let code = |index: usize| &decoded[blocks[index].clone()];
    let block_at = |address| blocks.binary_search_by_key(&address, |block| decoded[block.start].instruction.ip()).ok();
    let mut is_cold: Vec<bool> = (0..blocks.len()).map(|index| is_cold_by_itself(print, code(index))).collect();

    // So is a block that does nothing but lead to one.
    let successor = |index: usize| {
        let last = &code(index).last()?.instruction;
        match last.flow_control() {
            _ if code(index).iter().any(|it| it.instruction.mnemonic() == Mnemonic::Call) => None,
            FlowControl::UnconditionalBranch => block_at(last.near_branch_target()),
            FlowControl::Next => block_at(last.next_ip()),
            _ => None,
        }
    };
    let successors: Vec<Option<usize>> = (0..blocks.len()).map(successor).collect();
    while let Some(index) = (0..blocks.len()).find(|&it| !is_cold[it] && successors[it].is_some_and(|to| is_cold[to])) {
        is_cold[index] = true;
    }

    // But the main path stays, even if it ends in a trap or a throw.
    for index in 0..blocks.len() {
        let is_entry = code(index)[0].instruction.ip() == print.verified_entry;
        let is_fallen_into = index > 0 && !is_cold[index - 1] && falls_through(code(index - 1));
        is_cold[index] &= !is_entry && !is_fallen_into;
    }
    blocks.iter().zip(is_cold).flat_map(|(block, is_cold)| block.clone().map(move |_| is_cold)).collect()
}

fn blocks(print: &Print, decoded: &[Decoded]) -> Vec<Range<usize>> {
    let mut starts: BTreeSet<u64> = decoded.iter().map(|it| it.instruction.near_branch_target()).collect();
    starts.extend([print.verified_entry, print.main_end]);
    let mut blocks = Vec::new();
    let mut first = 0;
    let mut has_ended = false;
    for (index, it) in decoded.iter().enumerate() {
        // From JDK 21 on, a `nop` after each call holds data for the stack walker.
        let belongs_to_call = it.relocation == Some("post_call_nop");
        if index > first && !belongs_to_call && (has_ended || starts.contains(&it.instruction.ip())) {
            blocks.push(first..index);
            first = index;
            has_ended = false;
        }
        has_ended |= is_trap(it) || is_last(&it.instruction) || it.instruction.is_jcc_short_or_near();
    }
    blocks.extend((first < decoded.len()).then_some(first..decoded.len()));
    blocks
}

fn is_cold_by_itself(print: &Print, block: &[Decoded]) -> bool {
    let is_outside = |address| !(print.verified_entry..print.main_end).contains(&address);
    let leaves = |it: &Decoded| {
        let instruction = &it.instruction;
        is_trap(it)
            || matches!(instruction.mnemonic(), Mnemonic::Hlt | Mnemonic::Ud2)
            || (instruction.is_jmp_near() && is_outside(instruction.near_branch_target()))
    };
    is_outside(block[0].instruction.ip()) || block.iter().any(leaves) || is_entry_barrier(block)
}

/// It calls the VM with no arguments, and jumps back. Not every release gives that routine a name.
fn is_entry_barrier(block: &[Decoded]) -> bool {
    matches!(block, [call, jump] if routine(call).is_some() && jump.instruction.mnemonic() == Mnemonic::Jmp)
}

fn falls_through(block: &[Decoded]) -> bool {
    !block.iter().any(|it| is_trap(it) || is_last(&it.instruction))
}

/// Whether control never passes to the next instruction.
fn is_last(instruction: &Instruction) -> bool {
    matches!(instruction.mnemonic(), Mnemonic::Jmp | Mnemonic::Ret | Mnemonic::Hlt | Mnemonic::Ud2)
}

fn is_trap(decoded: &Decoded) -> bool {
    routine(decoded).is_some_and(|name| name.contains("UncommonTrap"))
}

fn routine<'a>(decoded: &Decoded<'a>) -> Option<&'a str> {
    decoded.relocation?.strip_prefix("runtime_call")
}

//! Chooses the order of the blocks: skips empty ones, moves cold ones to the end, and rotates each loop so that an
//! iteration takes one jump.
//!
//! ```text
//! head: cmp eax, ecx; jge done            cmp eax, ecx; jge done
//!       add eax, 1                  body: add eax, 1
//!       jmp head                          cmp eax, ecx; jl body
//! done:                             done:
//! ```

use crate::backend::machine::{Block, BlockId, ENTRY, End, Function, Inst};

/// The most instructions of a loop's test that are copied to its end.
const MAX_COPIED: usize = 4;
/// The most empty blocks in a row that a jump skips. There must be a bound, because an empty loop leads to itself.
const MAX_SKIPPED: usize = 4;

/// Says whether the code will differ for it.
pub(in crate::backend::machine) fn arrange(function: &mut Function) -> bool {
    // An empty block that falls into the next has no bytes, so to skip it or to drop it changes nothing.
    let has_bytes: Vec<bool> = function.blocks.iter().enumerate().map(|(id, block)| has_bytes(id, block)).collect();
    let with_bytes = |order: &[BlockId]| order.iter().copied().filter(|&id| has_bytes[id]).collect::<Vec<_>>();
    let old_order = with_bytes(&function.order);

    let has_changed_jump = skip_empty_blocks(&mut function.blocks, &has_bytes);
    let has_rotated = rotate_loops(&mut function.blocks);
    let is_reached = function.reachable_from(vec![ENTRY]);
    function.order.retain(|&id| is_reached[id]);
    function.order.sort_by_key(|&id| function.blocks[id].is_cold);
    has_changed_jump || has_rotated || with_bytes(&function.order) != old_order
}

fn has_bytes(id: BlockId, block: &Block) -> bool {
    let falls_through = matches!(block.end, End::Jump(target) if target == id + 1);
    !block.insts.is_empty() || !falls_through
}

/// Has each edge to an empty block go where that one goes. Says whether that changes a jump.
fn skip_empty_blocks(blocks: &mut [Block], has_bytes: &[bool]) -> bool {
    let mut has_changed_jump = false;
    for id in 0..blocks.len() {
        let mut end = std::mem::replace(&mut blocks[id].end, End::Stop);
        let was_choice = is_choice(&end);
        for target in end.successors_mut() {
            for _ in 0..MAX_SKIPPED {
                let End::Jump(next) = blocks[*target].end else { break };
                if !blocks[*target].insts.is_empty() || next == *target {
                    break;
                }
                has_changed_jump |= has_bytes[*target];
                *target = next;
            }
        }
        has_changed_jump |= was_choice && !is_choice(&end);
        blocks[id].end = end;
    }
    has_changed_jump
}

fn is_choice(end: &End) -> bool {
    matches!(end, End::Branch(_, [taken, not_taken]) if taken != not_taken)
}

/// Replaces each hot jump back to a short test by a copy of that test. Says whether there was one.
fn rotate_loops(blocks: &mut [Block]) -> bool {
    let mut has_rotated = false;
    for latch in 0..blocks.len() {
        let End::Jump(header) = blocks[latch].end else { continue };
        if header >= latch || blocks[latch].is_cold || !is_short_test(&blocks[header], blocks) {
            continue;
        }
        let test = blocks[header].clone();
        let latch = &mut blocks[latch];
        latch.insts.extend(test.insts);
        latch.end = test.end;
        latch.end_origin = test.end_origin;
        has_rotated = true;
    }
    has_rotated
}

/// A branch to cold code is a guard, and not the loop's own test.
fn is_short_test(header: &Block, blocks: &[Block]) -> bool {
    let End::Branch(_, targets) = header.end else { return false };
    targets.iter().all(|&target| !blocks[target].is_cold)
        && header.insts.len() <= MAX_COPIED
        && !header.insts.iter().any(Inst::is_call)
}

//! Turns the ordered blocks into one list of what the code holds. A block's end becomes the fewest jumps that serve.

use anyhow::Result;
use iced_x86::Encoder;

use crate::backend::machine::{Block, BlockId, Condition, End, Function, Inst};

pub(super) const SHORT_JUMP_SIZE: u32 = 2;
const TABLE_ENTRY_SIZE: u32 = 4;

pub(super) enum Item<'a> {
    /// The start of a block.
    Label {
        block: BlockId,
        /// If a loop that is worth aligning starts here, the index of the first item after it.
        loop_end: Option<usize>,
    },
    Inst {
        inst: &'a Inst,
        size: u32,
    },
    /// The instruction before goes to this block if it faults.
    Fault(BlockId),
    Jump(Jump),
    Table {
        /// Its offset in Cranelift's code.
        origin: u32,
        targets: &'a [BlockId],
    },
}

#[derive(Clone, Copy)]
pub(super) struct Jump {
    pub condition: Option<Condition>,
    pub target: BlockId,
    /// Cranelift's offset of the jump that it stands for.
    pub origin: u32,
    /// Whether its distance takes one byte, and not four.
    pub is_short: bool,
}

impl Jump {
    pub fn size(&self) -> u32 {
        match self.condition {
            _ if self.is_short => SHORT_JUMP_SIZE,
            None => 5,
            Some(_) => 6,
        }
    }
}

impl Item<'_> {
    pub fn size(&self) -> u32 {
        match self {
            Item::Label { .. } | Item::Fault(_) => 0,
            Item::Inst { size, .. } => *size,
            Item::Jump(jump) => jump.size(),
            Item::Table { targets, .. } => TABLE_ENTRY_SIZE * targets.len() as u32,
        }
    }
}

/// Every jump starts as a short one. If `marks_loops`, the label of each hot innermost loop says where it ends.
pub(super) fn list(function: &Function, marks_loops: bool) -> Result<Vec<Item<'_>>> {
    let mut items = Vec::new();
    let mut scratch = Encoder::new(64);
    // For each block that has been listed, the index of its label.
    let mut labels: Vec<Option<usize>> = vec![None; function.blocks.len()];
    let mut last_loop_end = 0;
    for (position, &id) in function.order.iter().enumerate() {
        let block = &function.blocks[id];
        labels[id] = Some(items.len());
        items.push(Item::Label { block: id, loop_end: None });
        for inst in &block.insts {
            let size = if inst.is_changed { scratch.encode(&inst.x86, inst.x86.ip())? } else { inst.x86.len() };
            items.push(Item::Inst { inst, size: size as u32 });
        }
        let next = function.order.get(position + 1).copied();
        push_end(&mut items, block, next, |target| labels[target].is_some());

        // A jump back closes a loop, which is innermost if it starts after the last one ended.
        let mut headers = block.end.successors().iter().filter_map(|&target| labels[target]);
        if marks_loops
            && !block.is_cold
            && let Some(header) = headers.find(|&label| label >= last_loop_end)
        {
            last_loop_end = items.len();
            if let Item::Label { loop_end, .. } = &mut items[header] {
                *loop_end = Some(last_loop_end);
            }
        }
    }
    Ok(items)
}

/// `next` is the block that follows, and `is_behind` says whether a block comes before this end.
fn push_end<'a>(
    items: &mut Vec<Item<'a>>,
    block: &'a Block,
    next: Option<BlockId>,
    is_behind: impl Fn(BlockId) -> bool,
) {
    let jump = |condition, target| Item::Jump(Jump { condition, target, origin: block.end_origin, is_short: true });
    let otherwise = match block.end {
        End::Jump(target) => target,
        End::Branch(condition, [taken, not_taken]) => {
            // The conditional jump is the one that goes back, or that does not go to the next block.
            let is_inverted = Some(taken) == next || (is_behind(not_taken) && !is_behind(taken));
            if is_inverted {
                items.push(jump(Some(condition.negated()), not_taken));
                taken
            } else {
                items.push(jump(Some(condition), taken));
                not_taken
            }
        }
        End::Fault([exit, target]) => {
            items.push(Item::Fault(exit));
            target
        }
        End::Table(origin, ref targets) => return items.push(Item::Table { origin, targets }),
        End::Stop => return,
    };
    if Some(otherwise) != next {
        items.push(jump(None, otherwise));
    }
}

//! Orders the blocks and encodes them, with the shortest jumps and with small loops in the fewest cache lines.

use anyhow::{Context, Result};
use iced_x86::{Encoder, OpKind};

use super::{Condition, End, Function, Input, Inst, Steps, jump_padding};

const CACHE_LINE: u32 = 64;
/// A larger loop gains little from one line fewer.
const MAX_ALIGNED_LOOP: u32 = 5 * CACHE_LINE;
/// A call's target is patched while other threads run it, so it must lie within what a processor fetches at once.
const FETCH_SIZE: u32 = 16;
const CONSTANT_ALIGNMENT: u32 = 16;
/// The most instructions of a loop's test that are copied to its end.
const MAX_COPIED: usize = 4;

/// Code that expects to start on a cache line.
#[derive(Default)]
pub(in crate::backend) struct Assembled {
    pub bytes: Vec<u8>,
    /// Each instruction's offset, and Cranelift's offset of what it came from.
    pub instructions: Vec<(u32, u32)>,
    /// The same for each call, by its return address.
    pub calls: Vec<(u32, u32)>,
    /// Each instruction that may fault on null, and where to go on then.
    pub faults: Vec<(u32, u32)>,
    /// The instructions of each function that follows.
    pub appended: Vec<std::ops::Range<usize>>,
    pub has_aligned_loop: bool,
    pub has_padded_jump: bool,
}

/// Skips empty blocks, moves cold ones to the end, and has each loop test its condition at the bottom. Says
/// whether it changed anything.
pub(super) fn arrange(function: &mut Function) -> bool {
    let old_order = function.order.clone();
    let mut has_changed = false;
    let blocks = &mut function.blocks;
    for index in 0..blocks.len() {
        let mut end = std::mem::replace(&mut blocks[index].end, End::Stop);
        for to in end.successors_mut() {
            // Bounded, because an empty loop leads to itself.
            for _ in 0..4 {
                if let (End::Jump(next), true) = (&blocks[*to].end, blocks[*to].insts.is_empty()) {
                    *to = *next;
                    has_changed = true;
                }
            }
        }
        blocks[index].end = end;
    }
    for index in 0..blocks.len() {
        if let End::Jump(header) = blocks[index].end
            && header < index
            && !blocks[index].is_cold
            && matches!(blocks[header].end, End::Branch(_, targets) if targets.iter().all(|&to| !blocks[to].is_cold))
            && blocks[header].insts.len() <= MAX_COPIED
            && !blocks[header].insts.iter().any(Inst::is_call)
        {
            let test = blocks[header].clone();
            blocks[index].insts.extend(test.insts);
            (blocks[index].end, blocks[index].end_origin) = (test.end, test.end_origin);
            has_changed = true;
        }
    }
    let (mut is_reached, mut work) = (vec![false; blocks.len()], vec![0]);
    while let Some(index) = work.pop() {
        if !std::mem::replace(&mut is_reached[index], true) {
            work.extend(blocks[index].end.successors());
        }
    }
    function.order.retain(|&index| is_reached[index]);
    function.order.sort_by_key(|&index| blocks[index].is_cold);
    has_changed || function.order != old_order
}

enum Item<'a> {
    Label(usize),
    /// The start of a loop, which ends with the item at this index.
    Loop(usize),
    /// With its size.
    Inst(&'a Inst, u32),
    /// The instruction before goes to this block if it faults.
    Fault(usize),
    Jump {
        condition: Option<Condition>,
        to: usize,
        origin: u32,
        is_short: bool,
    },
    Table(u32, &'a [usize]),
}

impl Item<'_> {
    fn size(&self) -> u32 {
        match *self {
            Item::Label(_) | Item::Loop(_) | Item::Fault(_) => 0,
            Item::Inst(_, size) => size,
            Item::Jump { is_short: true, .. } => 2,
            Item::Jump { condition, .. } => 5 + u32::from(condition.is_some()),
            Item::Table(_, targets) => 4 * targets.len() as u32,
        }
    }
}

fn items<'a>(function: &'a Function, aligns: bool) -> Result<Vec<Item<'a>>> {
    let (mut items, mut scratch) = (Vec::new(), Encoder::new(64));
    let mut starts = vec![None; function.blocks.len()];
    let mut last_loop_end = 0;
    for (position, &index) in function.order.iter().enumerate() {
        let (block, next) = (&function.blocks[index], function.order.get(position + 1).copied());
        starts[index] = Some(items.len());
        items.extend([Item::Loop(0), Item::Label(index)]);
        for inst in &block.insts {
            let size = if inst.is_changed { scratch.encode(&inst.x86, inst.x86.ip())? } else { inst.x86.len() };
            items.push(Item::Inst(inst, size as u32));
        }
        let jump = |condition, to| Item::Jump { condition, to, origin: block.end_origin, is_short: true };
        let (first, otherwise) = match block.end {
            End::Jump(to) => (None, Some(to)),
            // The conditional jump is the one that goes back, or that does not go to the next block.
            End::Branch(condition, [taken, other])
                if Some(taken) == next || (starts[other].is_some() && starts[taken].is_none()) =>
            {
                (Some(jump(Some(condition ^ 1), other)), Some(taken))
            }
            End::Branch(condition, [taken, other]) => (Some(jump(Some(condition), taken)), Some(other)),
            End::Fault([exit, to]) => (Some(Item::Fault(exit)), Some(to)),
            End::Table(origin, ref targets) => (Some(Item::Table(origin, targets)), None),
            End::Stop => (None, None),
        };
        items.extend(first.into_iter().chain(otherwise.filter(|&to| Some(to) != next).map(|to| jump(None, to))));
        let innermost =
            block.end.successors().iter().filter_map(|&to| starts[to]).find(|&start| start >= last_loop_end);
        if let Some(start) = innermost.filter(|_| aligns && !block.is_cold) {
            last_loop_end = items.len();
            items[start] = Item::Loop(last_loop_end);
        }
    }
    Ok(items)
}

/// Where the first of `items` starts, if what comes before it ends at `offset`.
fn padded(items: &[Item], mut offset: u32, pads_jumps: bool) -> u32 {
    if let Item::Inst(inst, _) = items[0]
        && inst.x86.op0_kind() == OpKind::NearBranch64
        && (offset + 1) % FETCH_SIZE > FETCH_SIZE - 4
    {
        offset = (offset + 1).next_multiple_of(FETCH_SIZE) - 1;
    }
    match items {
        _ if !pads_jumps => offset,
        [Item::Inst(inst, size), jump @ Item::Jump { condition: Some(_), .. }, ..]
            if jump_padding::may_fuse(&inst.x86) =>
        {
            jump_padding::start(offset, size + jump.size())
        }
        [Item::Inst(inst, size), ..] if jump_padding::is_jump(&inst.x86) => jump_padding::start(offset, *size),
        [jump @ Item::Jump { .. }, ..] => jump_padding::start(offset, jump.size()),
        _ => offset,
    }
}

/// A small loop starts on the next cache line if it then takes fewer lines, or less padding within it.
fn loop_start(items: &[Item], offset: u32, pads_jumps: bool) -> u32 {
    if items.iter().map(Item::size).sum::<u32>() > MAX_ALIGNED_LOOP {
        return offset;
    }
    let cost = |start: u32| {
        let end =
            (0..items.len()).fold(start, |at, index| padded(&items[index..], at, pads_jumps) + items[index].size());
        (end.div_ceil(CACHE_LINE) - start / CACHE_LINE, end - start)
    };
    std::cmp::min_by_key(offset, offset.next_multiple_of(CACHE_LINE), |&start| cost(start))
}

/// Each item's offset after its padding, then the end; and each block's offset.
fn place(items: &mut [Item], block_count: usize, pads_jumps: bool) -> (Vec<u32>, Vec<u32>) {
    let (mut offsets, mut labels) = (vec![0; items.len() + 1], vec![0; block_count]);
    loop {
        let mut offset = 0;
        for (index, item) in items.iter().enumerate() {
            match *item {
                Item::Label(block) => labels[block] = offset,
                Item::Loop(end @ 1..) => offset = loop_start(&items[index..end], offset, pads_jumps),
                _ => offset = padded(&items[index..], offset, pads_jumps),
            }
            offsets[index] = offset;
            offset += item.size();
        }
        offsets[items.len()] = offset;
        // Jumps only grow, so this ends.
        let mut has_grown = false;
        for (item, &offset) in items.iter_mut().zip(&offsets) {
            if let Item::Jump { to, is_short: is_short @ true, .. } = item {
                *is_short = i8::try_from(labels[*to].wrapping_sub(offset + 2) as i32).is_ok();
                has_grown |= !*is_short;
            }
        }
        if !has_grown {
            return (offsets, labels);
        }
    }
}

pub(super) fn assemble(function: &Function, input: &Input, steps: Steps) -> Result<Assembled> {
    let mut items = items(function, steps.layout)?;
    let (offsets, labels) = place(&mut items, function.blocks.len(), steps.jump_padding);
    let tables: Vec<(u32, u32)> = items
        .iter()
        .zip(&offsets)
        .filter_map(|(item, &offset)| if let Item::Table(origin, _) = item { Some((*origin, offset)) } else { None })
        .collect();
    let table_at = |origin: u32| tables.iter().find(|table| table.0 == origin).map(|table| table.1);
    let insts =
        function.blocks.iter().flat_map(|block| &block.insts).filter(|inst| inst.x86.is_ip_rel_memory_operand());
    let first_constant =
        insts.map(|inst| inst.x86.memory_displacement32()).filter(|&origin| table_at(origin).is_none()).min();
    let old_constants = first_constant.map(|first| first & !(CONSTANT_ALIGNMENT - 1));
    let constants = offsets[items.len()].next_multiple_of(CONSTANT_ALIGNMENT);

    let (mut out, mut encoder) = (Assembled::default(), Encoder::new(64));
    for (index, (item, &offset)) in items.iter().zip(&offsets).enumerate() {
        let is_moved = offset > padded(&items[index..], out.bytes.len() as u32, false);
        match item {
            Item::Loop(_) => out.has_aligned_loop |= is_moved,
            Item::Inst(..) | Item::Jump { .. } => out.has_padded_jump |= is_moved && steps.jump_padding,
            _ => {}
        }
        out.pad_to(offset);
        match *item {
            Item::Label(_) | Item::Loop(_) => {}
            Item::Inst(inst, size) => {
                let mut x86 = inst.x86;
                if x86.is_ip_rel_memory_operand() {
                    let origin = x86.memory_displacement32();
                    let moved = table_at(origin).or_else(|| Some(origin - old_constants? + constants));
                    x86.set_memory_displacement64(moved.context("a constant is missing")?.into());
                }
                if inst.is_changed || x86.is_ip_rel_memory_operand() {
                    encoder.set_buffer(std::mem::take(&mut out.bytes));
                    encoder.encode(&x86, offset.into())?;
                    out.bytes = encoder.take_buffer();
                } else {
                    out.bytes.extend(&input.bytes[inst.origin() as usize..][..size as usize]);
                }
                anyhow::ensure!(
                    out.bytes.len() as u32 <= offset + size,
                    "an instruction grew when it was encoded again"
                );
                out.instructions.push((offset, inst.origin()));
                out.calls.extend(inst.is_call().then_some((offset + size, inst.origin())));
            }
            Item::Fault(exit) => out.faults.extend(out.instructions.last().map(|last| (last.0, labels[exit]))),
            Item::Jump { condition, to, origin, is_short } => {
                let distance = labels[to].wrapping_sub(offset + item.size()).to_le_bytes();
                match (condition, is_short) {
                    (None, true) => out.bytes.push(0xeb),
                    (None, false) => out.bytes.push(0xe9),
                    (Some(condition), true) => out.bytes.push(0x70 | condition),
                    (Some(condition), false) => out.bytes.extend([0x0f, 0x80 | condition]),
                }
                out.bytes.extend(&distance[..if is_short { 1 } else { 4 }]);
                out.instructions.push((offset, origin));
            }
            Item::Table(_, targets) => {
                out.bytes.extend(targets.iter().flat_map(|&to| labels[to].wrapping_sub(offset).to_le_bytes()))
            }
        }
    }
    if let Some(start) = old_constants {
        out.bytes.resize(constants as usize, 0);
        out.bytes.extend(&input.bytes[start as usize..]);
    }
    Ok(out)
}

impl Assembled {
    /// Adds a function whose instructions start at `entry`, and returns the offset of that.
    pub fn append(&mut self, code: &[u8], entry: usize) -> usize {
        let start = self.bytes.len().next_multiple_of(CACHE_LINE as usize);
        self.bytes.resize(start, 0);
        self.bytes.extend(code);
        self.appended.push(start + entry..self.bytes.len());
        start + entry
    }

    /// Fills with the longest no-ops that every processor decodes at full speed.
    fn pad_to(&mut self, offset: u32) {
        const NOPS: [&[u8]; 8] = [
            &[0x90],
            &[0x66, 0x90],
            &[0x0f, 0x1f, 0x00],
            &[0x0f, 0x1f, 0x40, 0],
            &[0x0f, 0x1f, 0x44, 0, 0],
            &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
            &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
            &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        ];
        while let missing @ 1.. = offset as usize - self.bytes.len() {
            let size = missing.min(NOPS.len() + 2);
            self.bytes.extend(std::iter::repeat_n(0x66, size.saturating_sub(NOPS.len())));
            self.bytes.extend(NOPS[size.min(NOPS.len()) - 1]);
        }
    }
}

#[cfg(test)]
mod tests {
    use iced_x86::{Decoder, DecoderOptions};

    use super::*;

    fn inst(bytes: &[u8]) -> Inst {
        Inst { x86: Decoder::new(64, bytes, DecoderOptions::NONE).decode(), is_changed: false }
    }

    /// The offsets of `items` when `before` bytes precede them.
    fn offsets(before: u32, items: Vec<Item>, pads_jumps: bool) -> Vec<u32> {
        let nop = inst(&[0x90]);
        let mut all = vec![Item::Label(0), Item::Inst(&nop, before)];
        all.extend(items);
        place(&mut all, 1, pads_jumps).0[2..all.len()].to_vec()
    }

    fn branch() -> Item<'static> {
        Item::Jump { condition: Some(super::super::IF_EQUAL), to: 0, origin: 0, is_short: true }
    }

    #[test]
    fn a_compare_moves_with_its_jump() {
        let (compare, copy) = (inst(&[0x39, 0xc8]), inst(&[0x89, 0xc8]));
        let pair = |before, first, pads_jumps| offsets(before, vec![Item::Inst(first, 2), branch()], pads_jumps);
        assert_eq!(pair(27, &compare, true), [27, 29]);
        for before in 28..=32 {
            assert_eq!(pair(before, &compare, true), [32, 34]);
            assert_eq!(pair(before, &compare, false), [before, before + 2]);
        }
        assert_eq!(pair(28, &copy, true), [28, 32]);
    }

    #[test]
    fn a_call_can_be_patched_wherever_padding_puts_it() {
        let call = inst(&[0xe8, 0, 0, 0, 0]);
        for (before, pads_jumps) in (0..64).flat_map(|before| [(before, false), (before, true)]) {
            let start = offsets(before, vec![Item::Inst(&call, 5)], pads_jumps)[0];
            assert_eq!((start + 1) / FETCH_SIZE, (start + 4) / FETCH_SIZE, "after {before} bytes");
            assert!(!pads_jumps || start / 32 == (start + 5) / 32, "after {before} bytes");
        }
    }

    #[test]
    fn a_small_loop_is_aligned_to_save_a_line_or_padding() {
        let body = inst(&[0x90]);
        let start =
            |before, pads_jumps| offsets(before, vec![Item::Loop(5), Item::Inst(&body, 10), branch()], pads_jumps)[0];
        assert_eq!([start(20, false), start(52, false), start(53, false)], [20, 52, 64]);
        assert_eq!([start(19, true), start(20, true)], [19, 64]);
    }
}

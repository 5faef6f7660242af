//! Gives each item its offset, and each jump its size. Three things put padding before an item: a call must be safe to
//! patch, a small loop should take few cache lines, and on some processors a jump should keep off a boundary.

use iced_x86::OpKind;

use super::CACHE_LINE;
use super::items::{Item, SHORT_JUMP_SIZE};
use crate::backend::machine::jump_padding;

/// A larger loop gains little from one line fewer.
const MAX_ALIGNED_LOOP: u32 = 5 * CACHE_LINE;
/// A call's target is patched while other threads run it, so it must lie within what a processor fetches at once.
const FETCH_SIZE: u32 = 16;
const CALL_OPCODE_SIZE: u32 = 1;
const CALL_DISTANCE_SIZE: u32 = 4;

pub(super) struct Placement {
    /// Each item's offset, after its padding.
    pub offsets: Vec<u32>,
    /// Each block's offset.
    pub labels: Vec<u32>,
    /// The offset after the last item.
    pub end: u32,
    pub has_aligned_loop: bool,
    pub has_padded_jump: bool,
}

/// Lengthens the jumps that cannot be short.
pub(super) fn place(items: &mut [Item], block_count: usize, pads_jumps: bool) -> Placement {
    // Jumps only grow, so this ends.
    loop {
        let placement = place_as_they_are(items, block_count, pads_jumps);
        let has_grown = lengthen_jumps(items, &placement);
        if !has_grown {
            return placement;
        }
    }
}

fn place_as_they_are(items: &[Item], block_count: usize, pads_jumps: bool) -> Placement {
    let mut placement = Placement {
        offsets: Vec::with_capacity(items.len()),
        labels: vec![0; block_count],
        end: 0,
        has_aligned_loop: false,
        has_padded_jump: false,
    };
    for (index, item) in items.iter().enumerate() {
        let mut offset = placement.end;
        if let Item::Label { block, loop_end } = *item {
            if let Some(loop_end) = loop_end {
                offset = loop_start(&items[index..loop_end], offset, pads_jumps);
                placement.has_aligned_loop |= offset != placement.end;
            }
            placement.labels[block] = offset;
        } else {
            offset = patchable_start(item, offset);
            if pads_jumps {
                let padded = padded_jump_start(&items[index..], offset);
                placement.has_padded_jump |= padded != offset;
                offset = padded;
            }
        }
        placement.offsets.push(offset);
        placement.end = offset + item.size();
    }
    placement
}

/// Says whether any short jump was out of reach.
fn lengthen_jumps(items: &mut [Item], placement: &Placement) -> bool {
    let mut has_grown = false;
    for (item, &offset) in items.iter_mut().zip(&placement.offsets) {
        let Item::Jump(jump) = item else { continue };
        let distance = i64::from(placement.labels[jump.target]) - i64::from(offset + SHORT_JUMP_SIZE);
        if jump.is_short && i8::try_from(distance).is_err() {
            jump.is_short = false;
            has_grown = true;
        }
    }
    has_grown
}

/// The first place for `item` from `offset` on. Only a direct call may have to move.
fn patchable_start(item: &Item, offset: u32) -> u32 {
    let is_direct_call = matches!(item, Item::Inst { inst, .. } if inst.x86.op0_kind() == OpKind::NearBranch64);
    let distance_offset = offset + CALL_OPCODE_SIZE;
    if is_direct_call && distance_offset % FETCH_SIZE + CALL_DISTANCE_SIZE > FETCH_SIZE {
        distance_offset.next_multiple_of(FETCH_SIZE) - CALL_OPCODE_SIZE
    } else {
        offset
    }
}

/// The first place for the first of `items` from `offset` on, if jumps are padded.
fn padded_jump_start(items: &[Item], offset: u32) -> u32 {
    let size = match items {
        [Item::Inst { inst, size }, Item::Jump(jump), ..]
            if jump.condition.is_some() && jump_padding::may_fuse(&inst.x86) =>
        {
            size + jump.size()
        }
        [Item::Inst { inst, size }, ..] if jump_padding::is_jump(&inst.x86) => *size,
        [Item::Jump(jump), ..] => jump.size(),
        _ => return offset,
    };
    jump_padding::start(offset, size)
}

/// What a loop takes at one offset. Fewer lines are better, and then fewer bytes.
#[derive(PartialEq, PartialOrd)]
struct Footprint {
    lines: u32,
    bytes: u32,
}

/// A small loop starts on the next cache line if it then takes fewer lines, or less padding within it.
fn loop_start(body: &[Item], offset: u32, pads_jumps: bool) -> u32 {
    if body.iter().map(Item::size).sum::<u32>() > MAX_ALIGNED_LOOP {
        return offset;
    }
    let next_line = offset.next_multiple_of(CACHE_LINE);
    if footprint(body, next_line, pads_jumps) < footprint(body, offset, pads_jumps) { next_line } else { offset }
}

fn footprint(body: &[Item], start: u32, pads_jumps: bool) -> Footprint {
    let mut end = start;
    for (index, item) in body.iter().enumerate() {
        end = patchable_start(item, end);
        if pads_jumps {
            end = padded_jump_start(&body[index..], end);
        }
        end += item.size();
    }
    Footprint { lines: end.div_ceil(CACHE_LINE) - start / CACHE_LINE, bytes: end - start }
}

#[cfg(test)]
mod tests {
    use iced_x86::{Decoder, DecoderOptions};

    use super::super::items::Jump;
    use super::*;
    use crate::backend::machine::{Condition, Inst};

    fn inst(bytes: &[u8]) -> Inst {
        Inst { x86: Decoder::new(64, bytes, DecoderOptions::NONE).decode(), is_changed: false }
    }

    /// The offsets of `items` when `before` bytes precede them.
    fn offsets(before: u32, items: Vec<Item>, pads_jumps: bool) -> Vec<u32> {
        let nop = inst(&[0x90]);
        let mut all = vec![Item::Inst { inst: &nop, size: before }];
        all.extend(items);
        place(&mut all, 1, pads_jumps).offsets.split_off(1)
    }

    fn branch() -> Item<'static> {
        Item::Jump(Jump { condition: Some(Condition::EQUAL), target: 0, origin: 0, is_short: true })
    }

    #[test]
    fn a_compare_moves_with_its_jump() {
        let compare = inst(&[0x39, 0xc8]);
        let copy = inst(&[0x89, 0xc8]);
        let pair = |before, inst, pads_jumps| offsets(before, vec![Item::Inst { inst, size: 2 }, branch()], pads_jumps);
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
            let start = offsets(before, vec![Item::Inst { inst: &call, size: 5 }], pads_jumps)[0];
            assert_eq!((start + 1) / FETCH_SIZE, (start + 4) / FETCH_SIZE, "after {before} bytes");
            assert!(!pads_jumps || start / 32 == (start + 5) / 32, "after {before} bytes");
        }
    }

    #[test]
    fn a_small_loop_is_aligned_to_save_a_line_or_padding() {
        let body = inst(&[0x90]);
        let start = |before, pads_jumps| {
            let header = Item::Label { block: 0, loop_end: Some(4) };
            offsets(before, vec![header, Item::Inst { inst: &body, size: 10 }, branch()], pads_jumps)[0]
        };
        assert_eq!([start(20, false), start(52, false), start(53, false)], [20, 52, 64]);
        assert_eq!([start(19, true), start(20, true)], [19, 64]);
    }
}

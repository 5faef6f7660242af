//! Cranelift's bytes to blocks. It follows the jumps, since tables and constants lie among the instructions.

use anyhow::{Context, Result, ensure};
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind};

use super::{Block, End, Function, Input, Inst};

/// An instruction, and where control goes from it, by offset.
type Decoded = (Instruction, Option<End>);

pub(super) fn decode(input: &Input) -> Result<Function> {
    let mut decoder = Decoder::new(64, input.bytes, DecoderOptions::NONE);
    let mut decoded: Vec<Decoded> = Vec::with_capacity(input.bytes.len() / 4);
    let (mut is_seen, mut is_start) = (vec![false; input.bytes.len()], vec![false; input.bytes.len()]);
    let mut starts = vec![0];
    while let Some(start) = starts.pop() {
        *is_start.get_mut(start).context("a jump leaves the code")? = true;
        decoder.set_position(start)?;
        decoder.set_ip(start as u64);
        while !std::mem::replace(is_seen.get_mut(decoder.position()).context("the code has no end")?, true) {
            let x86 = decoder.decode();
            ensure!(!x86.is_invalid(), "cannot decode the instruction at {:#x}", x86.ip());
            let end = ending(&x86, input)?;
            starts.extend(end.iter().flat_map(End::successors));
            decoded.push((x86, end));
            if matches!(decoded.last(), Some((_, Some(_)))) {
                break;
            }
        }
    }
    decoded.sort_unstable_by_key(|(x86, _)| x86.ip());
    Ok(into_blocks(decoded, &is_start, input))
}

fn ending(x86: &Instruction, input: &Input) -> Result<Option<End>> {
    let (target, next) = (x86.near_branch_target() as usize, x86.next_ip() as usize);
    Ok(Some(match (x86.mnemonic(), x86.op0_kind() == OpKind::NearBranch64) {
        (Mnemonic::Ret | Mnemonic::Ud2, _) => End::Stop,
        (Mnemonic::Jmp, true) => End::Jump(target),
        (Mnemonic::Jmp, false) => {
            let end = input.noted(x86.ip32()).context("a jump table has no source position")?.0.end;
            let (entries, _) = input.bytes[next..end as usize].as_chunks();
            let target = |entry| next.wrapping_add_signed(i32::from_le_bytes(entry) as isize);
            End::Table(next as u32, entries.iter().copied().map(target).collect())
        }
        (Mnemonic::Call, _) | (_, false) => return Ok(None),
        (_, true) => {
            let opcode = input.bytes[x86.ip() as usize + usize::from(x86.len() > 2)];
            End::Branch(opcode & 0xf, [target, next])
        }
    }))
}

fn into_blocks(decoded: Vec<Decoded>, is_start: &[bool], input: &Input) -> Function {
    let (mut blocks, mut offsets) = (Vec::<Block>::new(), Vec::new());
    for (x86, end) in decoded {
        if is_start[x86.ip() as usize] {
            offsets.push(x86.ip() as usize);
            blocks.push(Block { insts: Vec::new(), end: End::Stop, end_origin: 0, is_cold: false });
        }
        let block = blocks.last_mut().expect("the entry is a start");
        if !matches!(end, Some(End::Jump(_) | End::Branch(..))) {
            block.insts.push(Inst { x86, is_changed: false });
        }
        block.end = end.unwrap_or(End::Jump(x86.next_ip() as usize));
        block.end_origin = x86.ip32();
    }
    for block in &mut blocks {
        block.end.successors_mut().iter_mut().for_each(|to| *to = offsets.partition_point(|offset| offset < to));
    }
    let mut function = Function { order: (0..blocks.len()).collect(), blocks };
    find_cold_blocks(&mut function, input);
    function
}

/// A block is hot if the entry leads to it through no code that is noted as cold. That also sorts out the blocks
/// that the register allocator made, which have no notes.
fn find_cold_blocks(function: &mut Function, input: &Input) {
    function.blocks.iter_mut().for_each(|block| block.is_cold = true);
    let mut work = vec![0];
    while let Some(index) = work.pop() {
        let block = &mut function.blocks[index];
        let is_noted = input.noted(block.end_origin).is_some_and(|(_, note)| note.is_cold);
        if block.is_cold && (index == 0 || !is_noted) {
            block.is_cold = false;
            work.extend(block.end.successors());
        }
    }
    // What only leads to cold code is cold too.
    for index in (1..function.blocks.len()).rev() {
        if let End::Jump(to) = function.blocks[index].end {
            function.blocks[index].is_cold |= function.blocks[to].is_cold;
        }
    }
}

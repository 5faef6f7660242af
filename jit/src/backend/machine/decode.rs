//! Cranelift's bytes to blocks. It follows the jumps, since tables and constants lie among the instructions. Code of a
//! shape that it does not know is an error, which abandons the compilation.

use anyhow::{Context, Result, bail, ensure};
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind};

use super::{Block, Condition, ENTRY, End, Function, Input, Inst};

struct Decoded {
    x86: Instruction,
    /// Present unless control goes on to the next instruction. Its targets are still offsets.
    end: Option<End>,
}

pub(super) fn decode(input: &Input) -> Result<Function> {
    let mut decoder = Decoder::new(64, input.bytes, DecoderOptions::NONE);
    let mut decoded = Vec::with_capacity(input.bytes.len() / 4);
    let mut is_decoded = vec![false; input.bytes.len()];
    let mut starts_block = vec![false; input.bytes.len()];
    let mut pending = vec![0];
    while let Some(start) = pending.pop() {
        *starts_block.get_mut(start).context("a jump leaves the code")? = true;
        decoder.set_position(start)?;
        decoder.set_ip(start as u64);
        while !*is_decoded.get(decoder.position()).context("the code has no end")? {
            is_decoded[decoder.position()] = true;
            let x86 = decoder.decode();
            ensure!(!x86.is_invalid(), "cannot decode the instruction at {:#x}", x86.ip());
            let end = ending(&x86, input)?;
            let ends_block = end.is_some();
            pending.extend(end.iter().flat_map(End::successors));
            decoded.push(Decoded { x86, end });
            if ends_block {
                break;
            }
        }
    }
    decoded.sort_unstable_by_key(|it| it.x86.ip());
    let mut blocks = into_blocks(decoded, &starts_block);
    find_cold_blocks(&mut blocks, input);
    Ok(Function { order: (0..blocks.len()).collect(), blocks, ..Function::default() })
}

fn ending(x86: &Instruction, input: &Input) -> Result<Option<End>> {
    let is_direct = x86.op0_kind() == OpKind::NearBranch64;
    let target = x86.near_branch_target() as usize;
    let next = x86.next_ip() as usize;
    Ok(match x86.mnemonic() {
        Mnemonic::Ret | Mnemonic::Ud2 => Some(End::Stop),
        Mnemonic::Jmp if is_direct => Some(End::Jump(target)),
        Mnemonic::Jmp => Some(jump_table(x86, input)?),
        Mnemonic::Call => None,
        _ if is_direct => Some(End::Branch(condition(x86, input)?, [target, next])),
        _ => None,
    })
}

fn condition(jump: &Instruction, input: &Input) -> Result<Condition> {
    match input.bytes[jump.ip() as usize..] {
        [opcode @ 0x70..=0x7f, ..] | [0x0f, opcode @ 0x80..=0x8f, ..] => Ok(Condition(opcode & 0xf)),
        _ => bail!("the jump at {:#x} is of an unknown kind", jump.ip()),
    }
}

/// The table follows its jump, and each entry is the distance from the table's start.
fn jump_table(jump: &Instruction, input: &Input) -> Result<End> {
    let start = jump.next_ip() as usize;
    let (noted, _) = input.noted_range(jump.ip32()).context("a jump table has no source position")?;
    let table = input.bytes.get(start..noted.end as usize).unwrap_or_default();
    let (entries, rest) = table.as_chunks();
    ensure!(!entries.is_empty() && rest.is_empty(), "no table follows the indirect jump at {:#x}", jump.ip());
    let target = |&entry| start.wrapping_add_signed(i32::from_le_bytes(entry) as isize);
    Ok(End::Table(start as u32, entries.iter().map(target).collect()))
}

fn into_blocks(decoded: Vec<Decoded>, starts_block: &[bool]) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut starts = Vec::new();
    for Decoded { x86, end } in decoded {
        let offset = x86.ip() as usize;
        if starts_block[offset] {
            starts.push(offset);
            blocks.push(Block { insts: Vec::new(), end: End::Stop, end_origin: 0, is_cold: true });
        }
        let block = blocks.last_mut().expect("the entry starts a block");
        let is_direct_jump = matches!(end, Some(End::Jump(_) | End::Branch(..)));
        if !is_direct_jump {
            block.insts.push(Inst { x86, is_changed: false });
        }
        block.end = end.unwrap_or(End::Jump(x86.next_ip() as usize));
        block.end_origin = x86.ip32();
    }
    for target in blocks.iter_mut().flat_map(|block| block.end.successors_mut()) {
        *target = starts.partition_point(|start| start < target);
    }
    blocks
}

/// Every block starts as cold. It is hot if the entry leads to it through no code that is noted as cold. That also
/// sorts out the blocks that the register allocator made, which have no notes.
fn find_cold_blocks(blocks: &mut [Block], input: &Input) {
    let mut pending = vec![ENTRY];
    while let Some(id) = pending.pop() {
        let block = &mut blocks[id];
        if block.is_cold && (id == ENTRY || !input.note(block.end_origin).is_cold) {
            block.is_cold = false;
            pending.extend(block.end.successors());
        }
    }
    // What only leads to cold code is cold too.
    for id in (ENTRY + 1..blocks.len()).rev() {
        if let End::Jump(target) = blocks[id].end {
            blocks[id].is_cold |= blocks[target].is_cold;
        }
    }
}

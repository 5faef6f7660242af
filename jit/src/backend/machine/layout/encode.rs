//! Writes the placed items as bytes, and the constants after them.

use anyhow::{Context, Result, ensure};
use iced_x86::Encoder;

use super::items::{Item, Jump};
use super::placement::Placement;
use super::{Assembled, CACHE_LINE};
use crate::backend::machine::{Condition, Function, Input, Inst, VECTOR_CONSTANTS};

const CONSTANT_ALIGNMENT: u32 = 16;

/// The longest no-ops that every processor decodes at full speed, by length.
const NOPS: [&[u8]; 10] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// Where some data starts in Cranelift's code, and in ours.
#[derive(Clone, Copy)]
struct Move {
    from: u32,
    to: u32,
}

/// The data that instructions address relative to themselves.
struct Data {
    tables: Vec<Move>,
    /// They move as one, from the first that is used to the end of Cranelift's code.
    constants: Option<Move>,
    /// Where [`Function::constants`] go.
    vector_constants: u32,
}

impl Data {
    fn find(items: &[Item], placement: &Placement, function: &Function, input: &Input) -> Data {
        let mut tables = Vec::new();
        for (item, &offset) in items.iter().zip(&placement.offsets) {
            if let Item::Table { origin, .. } = *item {
                tables.push(Move { from: origin, to: offset });
            }
        }
        let insts = function.blocks.iter().flat_map(|block| &block.insts);
        let addressed = insts.filter(|it| it.x86.is_ip_rel_memory_operand()).map(|it| it.x86.memory_displacement32());
        let is_constant = |&origin: &u32| origin < VECTOR_CONSTANTS && tables.iter().all(|table| table.from != origin);
        let first_constant = addressed.filter(is_constant).min();
        let constants = first_constant.map(|first| Move {
            from: first - first % CONSTANT_ALIGNMENT,
            to: placement.end.next_multiple_of(CONSTANT_ALIGNMENT),
        });
        let end = constants.map_or(placement.end, |moved| moved.to + input.bytes.len() as u32 - moved.from);
        Data { tables, constants, vector_constants: end.next_multiple_of(CACHE_LINE) }
    }

    fn new_offset(&self, origin: u32) -> Option<u32> {
        match self.tables.iter().find(|table| table.from == origin) {
            Some(table) => Some(table.to),
            None if origin >= VECTOR_CONSTANTS => Some(origin - VECTOR_CONSTANTS + self.vector_constants),
            None => self.constants.map(|constants| origin - constants.from + constants.to),
        }
    }
}

struct Writer<'a> {
    input: &'a Input<'a>,
    labels: &'a [u32],
    data: Data,
    encoder: Encoder,
    out: Assembled,
}

pub(super) fn encode(items: &[Item], placement: &Placement, function: &Function, input: &Input) -> Result<Assembled> {
    let mut writer = Writer {
        input,
        labels: &placement.labels,
        data: Data::find(items, placement, function, input),
        encoder: Encoder::new(64),
        out: Assembled {
            has_aligned_loop: placement.has_aligned_loop,
            has_padded_jump: placement.has_padded_jump,
            frame_growth: function.frame_growth,
            ..Assembled::default()
        },
    };
    for (item, &offset) in items.iter().zip(&placement.offsets) {
        writer.pad_to(offset);
        writer.item(item, offset)?;
    }
    let mut out = writer.out;
    if let Some(constants) = writer.data.constants {
        out.bytes.resize(constants.to as usize, 0);
        out.bytes.extend(&input.bytes[constants.from as usize..]);
    }
    if !function.constants.is_empty() {
        out.bytes.resize(writer.data.vector_constants as usize, 0);
        out.bytes.extend(&function.constants);
    }
    Ok(out)
}

impl Writer<'_> {
    fn pad_to(&mut self, offset: u32) {
        while let missing @ 1.. = offset as usize - self.out.bytes.len() {
            let size = missing.min(NOPS.len());
            self.out.bytes.extend(NOPS[size - 1]);
        }
    }

    fn item(&mut self, item: &Item, offset: u32) -> Result<()> {
        match *item {
            Item::Label { .. } => {}
            Item::Inst { inst, size } => self.instruction(inst, offset, size)?,
            Item::Fault(exit) => {
                let &(access, _) = self.out.instructions.last().context("a fault has no instruction")?;
                self.out.faults.push((access, self.labels[exit]));
            }
            Item::Jump(jump) => self.jump(jump, offset),
            Item::Table { targets, .. } => {
                for &target in targets {
                    let distance = self.labels[target].wrapping_sub(offset);
                    self.out.bytes.extend(distance.to_le_bytes());
                }
            }
        }
        Ok(())
    }

    fn instruction(&mut self, inst: &Inst, offset: u32, size: u32) -> Result<()> {
        let mut x86 = inst.x86;
        if x86.is_ip_rel_memory_operand() {
            let moved = self.data.new_offset(x86.memory_displacement32()).context("a constant is missing")?;
            x86.set_memory_displacement64(moved.into());
        }
        if inst.is_changed || x86.is_ip_rel_memory_operand() {
            self.encoder.set_buffer(std::mem::take(&mut self.out.bytes));
            self.encoder.encode(&x86, offset.into())?;
            self.out.bytes = self.encoder.take_buffer();
        } else {
            self.out.bytes.extend(&self.input.bytes[inst.origin() as usize..][..size as usize]);
        }
        let end = offset + size;
        ensure!(self.out.bytes.len() as u32 <= end, "an instruction grew when it was encoded again");
        self.out.instructions.push((offset, inst.origin()));
        if inst.is_call() {
            self.out.calls.push((end, inst.origin()));
        }
        Ok(())
    }

    fn jump(&mut self, jump: Jump, offset: u32) {
        let bytes = &mut self.out.bytes;
        match (jump.condition, jump.is_short) {
            (None, true) => bytes.push(0xeb),
            (None, false) => bytes.push(0xe9),
            (Some(Condition(condition)), true) => bytes.push(0x70 | condition),
            (Some(Condition(condition)), false) => bytes.extend([0x0f, 0x80 | condition]),
        }
        let distance = self.labels[jump.target].wrapping_sub(offset + jump.size());
        if jump.is_short {
            bytes.push(distance as u8);
        } else {
            bytes.extend(distance.to_le_bytes());
        }
        self.out.instructions.push((offset, jump.origin));
    }
}

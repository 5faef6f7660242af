//! Bytes to instructions. Related opcodes are consecutive, so most operands come from small tables.

use super::{Comparison, Condition, Instruction, InvokeKind, Kind, Operator, Switch};
use crate::BasicType::{self, Boolean, Byte, Char, Double, Float, Int, Long, Reference, Short};
use crate::error::{Result, bail, ensure};
use crate::reader::Reader;

pub(super) const WIDE: u8 = 196;

const KINDS: [Kind; 5] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Ref];
const ELEMENTS: [BasicType; 8] = [Int, Long, Float, Double, Reference, Byte, Char, Short];
const NEW_ARRAY_ELEMENTS: [BasicType; 8] = [Boolean, Char, Float, Double, Byte, Short, Int, Long];
const ARITHMETIC: [Operator; 5] = [Operator::Add, Operator::Sub, Operator::Mul, Operator::Div, Operator::Rem];
const BITWISE: [Operator; 6] =
    [Operator::Shl, Operator::Shr, Operator::Ushr, Operator::And, Operator::Or, Operator::Xor];
const CONVERSIONS: [BasicType; 12] = [Long, Float, Double, Int, Float, Double, Int, Long, Double, Int, Long, Float];
const COMPARISONS: [Comparison; 5] =
    [Comparison::Long, Comparison::FloatL, Comparison::FloatG, Comparison::DoubleL, Comparison::DoubleG];
const CONDITIONS: [Condition; 6] =
    [Condition::Eq, Condition::Ne, Condition::Lt, Condition::Ge, Condition::Gt, Condition::Le];

/// Yields each instruction with its offset, and stops after an error. Every branch target is inside the code.
pub struct Instructions<'a> {
    reader: Reader<'a>,
    length: usize,
    owner: &'a str,
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<(u16, Instruction<'a>)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.reader.rest().is_empty() {
            return None;
        }
        let offset = self.offset();
        Some(self.decode(offset).map(|instruction| (offset, instruction)).map_err(|error| {
            self.reader = Reader::new(&[]);
            error.within(format_args!("instruction at {offset}")).in_class(self.owner)
        }))
    }
}

impl<'a> Instructions<'a> {
    pub(crate) fn new(code: &'a [u8], owner: &'a str) -> Self {
        Self { reader: Reader::new(code), length: code.len(), owner }
    }

    /// The offset of the next instruction, or the length of the code after the last.
    pub fn offset(&self) -> u16 {
        (self.length - self.reader.rest().len()) as u16
    }

    fn decode(&mut self, offset: u16) -> Result<Instruction<'a>> {
        use Instruction::*;
        let reader = &mut self.reader;
        let opcode = reader.u8()?;
        let from = |first: u8| usize::from(opcode - first);
        Ok(match opcode {
            0 => Nop,
            1 => ConstNull,
            2..=8 => ConstInt(i32::from(opcode) - 3),
            9..=10 => ConstLong((opcode - 9).into()),
            11..=13 => ConstFloat((opcode - 11).into()),
            14..=15 => ConstDouble((opcode - 14).into()),
            16 => ConstInt((reader.u8()? as i8).into()),
            17 => ConstInt((reader.u16()? as i16).into()),
            18 => Ldc(reader.u8()?.into()),
            19 => Ldc(reader.u16()?),
            20 => Ldc2(reader.u16()?),
            21..=25 => Load(KINDS[from(21)], reader.u8()?.into()),
            26..=45 => Load(KINDS[from(26) / 4], from(26) as u16 % 4),
            46..=53 => ArrayLoad(ELEMENTS[from(46)]),
            54..=58 => Store(KINDS[from(54)], reader.u8()?.into()),
            59..=78 => Store(KINDS[from(59) / 4], from(59) as u16 % 4),
            79..=86 => ArrayStore(ELEMENTS[from(79)]),
            87..=88 => Pop(opcode - 86),
            89..=94 => Dup { slots: (opcode - 89) / 3 + 1, under: (opcode - 89) % 3 },
            95 => Swap,
            96..=115 => Arithmetic(ARITHMETIC[from(96) / 4], KINDS[from(96) % 4]),
            116..=119 => Negate(KINDS[from(116)]),
            120..=131 => Arithmetic(BITWISE[from(120) / 2], KINDS[from(120) % 2]),
            132 => Increment { local: reader.u8()?.into(), by: (reader.u8()? as i8).into() },
            133..=144 => Convert(KINDS[from(133) / 3], CONVERSIONS[from(133)]),
            145..=147 => Convert(Kind::Int, [Byte, Char, Short][from(145)]),
            148..=152 => Compare(COMPARISONS[from(148)]),
            153..=158 => If(CONDITIONS[from(153)], self.near_target(offset)?),
            159..=164 => IfCompare(CONDITIONS[from(159)], Kind::Int, self.near_target(offset)?),
            165..=166 => IfCompare(CONDITIONS[from(165)], Kind::Ref, self.near_target(offset)?),
            167 => Goto(self.near_target(offset)?),
            168 => Jsr(self.near_target(offset)?),
            169 => Ret(reader.u8()?.into()),
            170..=171 => Switch(self.switch(offset, opcode == 170)?),
            172..=177 => Return(KINDS.get(from(172)).copied()),
            178 => GetStatic(reader.u16()?),
            179 => PutStatic(reader.u16()?),
            180 => GetField(reader.u16()?),
            181 => PutField(reader.u16()?),
            182 => Invoke(InvokeKind::Virtual, reader.u16()?),
            183 => Invoke(InvokeKind::Special, reader.u16()?),
            184 => Invoke(InvokeKind::Static, reader.u16()?),
            185 => {
                let index = reader.u16()?;
                let count = reader.u8()?;
                let zero = reader.u8()?;
                ensure!(count != 0 && zero == 0, "malformed invokeinterface");
                Invoke(InvokeKind::Interface, index)
            }
            186 => {
                let index = reader.u16()?;
                let zero = reader.u16()?;
                ensure!(zero == 0, "malformed invokedynamic");
                Invoke(InvokeKind::Dynamic, index)
            }
            187 => New(reader.u16()?),
            188 => match reader.u8()? {
                code @ 4..=11 => NewArray(NEW_ARRAY_ELEMENTS[usize::from(code - 4)]),
                code => bail!("unknown array type {code}"),
            },
            189 => NewReferenceArray(reader.u16()?),
            190 => ArrayLength,
            191 => Throw,
            192 => CheckCast(reader.u16()?),
            193 => InstanceOf(reader.u16()?),
            194 => MonitorEnter,
            195 => MonitorExit,
            WIDE => match (usize::from(reader.u8()?), reader.u16()?) {
                (opcode @ 21..=25, local) => Load(KINDS[opcode - 21], local),
                (opcode @ 54..=58, local) => Store(KINDS[opcode - 54], local),
                (132, local) => Increment { local, by: reader.u16()? as i16 },
                (169, local) => Ret(local),
                (opcode, _) => bail!("opcode {opcode} has no wide form"),
            },
            197 => match (reader.u16()?, reader.u8()?) {
                (_, 0) => bail!("an array of no dimensions"),
                (class, dimensions) => NewMultiArray { class, dimensions },
            },
            198 => IfNull(self.near_target(offset)?),
            199 => IfNonNull(self.near_target(offset)?),
            200 => Goto(self.far_target(offset)?),
            201 => Jsr(self.far_target(offset)?),
            _ => bail!("unknown opcode {opcode}"),
        })
    }

    fn switch(&mut self, offset: u16, is_table: bool) -> Result<Switch<'a>> {
        self.reader.bytes(3 - usize::from(offset) % 4)?;
        let default = self.far_target(offset)?;
        let (low, words) = if is_table {
            let low = self.reader.u32()? as i32;
            let high = self.reader.u32()? as i32;
            ensure!(low <= high, "a switch from {low} down to {high}");
            (Some(low), high.abs_diff(low) as usize + 1)
        } else {
            (None, self.reader.u32()? as usize * 2)
        };
        let switch = Switch { default, low, offset, words: self.reader.bytes(words * 4)?.as_chunks().0 };
        ensure!(switch.jumps().is_sorted_by(|(a, _), (b, _)| a < b), "switch keys are out of order");
        for (_, jump) in switch.jumps() {
            self.target(offset, jump)?;
        }
        Ok(switch)
    }

    fn near_target(&mut self, offset: u16) -> Result<u16> {
        let jump = self.reader.u16()? as i16;
        self.target(offset, jump.into())
    }

    fn far_target(&mut self, offset: u16) -> Result<u16> {
        let jump = self.reader.u32()? as i32;
        self.target(offset, jump)
    }

    fn target(&self, offset: u16, jump: i32) -> Result<u16> {
        let target = i64::from(offset) + i64::from(jump);
        ensure!((0..self.length as i64).contains(&target), "branch target {target} is outside the code");
        Ok(target as u16)
    }
}

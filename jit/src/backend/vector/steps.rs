//! The instructions for one group of lanes.

use crease_classfile::BasicType;
use iced_x86::Register::{EAX, ESI, K1, K2, RAX, RSI};
use iced_x86::{Code, Instruction, MemoryOperand};

use super::assembler::vector;
use super::{Emitter, LANE_NUMBERS, SCRATCH, STREAM_REGISTERS, opcodes};
use crate::ir::Test;
use crate::ir::kernel::{LaneOp, Step, StepId};

impl Emitter<'_> {
    /// If `is_masked`, only for the lanes in `k1`.
    pub(super) fn group(&mut self, is_masked: bool) {
        for (id, &(step, ty)) in self.program.steps.iter().enumerate() {
            let (number, bytes) = (self.registers[id], self.bytes(ty));
            match step {
                Step::Input(_)
                | Step::Constant(_)
                | Step::Accumulator(_)
                | Step::Seeded(_)
                | Step::Power(_)
                | Step::Powers(_) => {}
                Step::Counter => {
                    self.asm.add(Instruction::with2(Code::VEX_Vmovd_xmm_rm32, vector(number, 0), ESI));
                    self.spread(number, ty);
                    self.operate(LaneOp::Add, ty, bytes, &[number, number, LANE_NUMBERS]);
                }
                Step::Load(stream, displacement) => {
                    let element = self.program.streams[stream];
                    let code = if element.size() == ty.size() {
                        self.asm.code(opcodes::load(ty), bytes)
                    } else {
                        self.conversion(element, ty)
                    };
                    self.asm.add(Instruction::with2(code, self.register(id), self.element(stream, displacement)));
                }
                Step::Store(stream, displacement, value) => self.store(stream, displacement, value),
                Step::Unary(op, a) => self.operate(op, ty, bytes, &[number, self.registers[a]]),
                Step::Binary(op, a, b) => self.operate(op, ty, bytes, &[number, self.registers[a], self.registers[b]]),
                Step::Convert(a) => {
                    let code = self.conversion(self.program.steps[a].1, ty);
                    self.asm.add(Instruction::with2(code, self.register(id), self.register(a)));
                }
                Step::Compare(test, a, b) => self.compare(test, id, a, b),
                Step::Exit(mask) => self.exit(mask, is_masked),
                Step::Update(accumulator, value) => {
                    let code = self.asm.code(opcodes::load(ty), bytes);
                    self.asm.add(Instruction::with2(code, self.register(accumulator), self.register(value)));
                }
            }
            if is_masked && matches!(step, Step::Load(..) | Step::Store(..) | Step::Update(..)) {
                self.asm.mask_last(matches!(step, Step::Load(..)));
            }
        }
    }

    pub(super) fn element(&self, stream: usize, displacement: i32) -> MemoryOperand {
        let size = self.program.streams[stream].size() as u32;
        MemoryOperand::with_base_index_scale_displ_size(
            STREAM_REGISTERS[stream],
            RSI,
            size,
            i64::from(displacement) * i64::from(size),
            1,
        )
    }

    /// The destination is the first of `numbers`.
    pub(super) fn operate(&mut self, op: LaneOp, ty: BasicType, bytes: usize, numbers: &[u32]) {
        let Some(opcode) = opcodes::operator(op, ty) else {
            return self.asm.fail(format!("no instruction does {op:?} on lanes of {ty:?}").to_lowercase());
        };
        let (code, register) = (self.asm.code(opcode, bytes), |index: usize| vector(numbers[index], bytes));
        self.asm.add(match numbers.len() {
            2 => Instruction::with2(code, register(0), register(1)),
            _ => Instruction::with3(code, register(0), register(1), register(2)),
        });
    }

    fn conversion(&mut self, from: BasicType, to: BasicType) -> Code {
        let opcode = opcodes::conversion(from, to).unwrap_or_else(|| {
            self.asm.fail(
                format!("no instruction converts {from:?} to {to:?} as Java does")
                    .to_lowercase()
                    .replace("java", "Java"),
            );
            opcodes::load(to)
        });
        self.asm.code(opcode, self.bytes(from).max(self.bytes(to)))
    }

    pub(super) fn fill(&mut self, number: u32, ty: BasicType, bits: i64) {
        if bits == 0 {
            return self.operate(LaneOp::Xor, ty, 0, &[number; 3]);
        }
        self.asm.add(Instruction::with2(Code::Mov_r64_imm64, RAX, bits));
        self.asm.add(Instruction::with2(Code::VEX_Vmovq_xmm_rm64, vector(number, 0), RAX));
        self.spread(number, ty);
    }

    /// Copies the first lane to all.
    fn spread(&mut self, number: u32, ty: BasicType) {
        let code = self.asm.code(opcodes::broadcast(ty), self.bytes(ty));
        self.asm.add(Instruction::with2(code, vector(number, self.bytes(ty)), vector(number, 0)));
    }

    fn store(&mut self, stream: usize, displacement: i32, value: StepId) {
        let (element, ty, place) =
            (self.program.streams[stream], self.program.steps[value].1, self.element(stream, displacement));
        let code = match element.size() == ty.size() {
            true => self.asm.code(opcodes::store(ty), self.bytes(ty)),
            false if self.asm.width.has_masks() => self.conversion(ty, element),
            false => return self.pack_and_store(place, element, value),
        };
        self.asm.add(Instruction::with2(code, place, self.register(value)));
    }

    /// AVX2 narrows only with saturation, and within each half of a register.
    fn pack_and_store(&mut self, place: MemoryOperand, element: BasicType, value: StepId) {
        let bytes = self.bytes(BasicType::Int);
        let (wide, narrow) = (vector(SCRATCH, bytes), vector(SCRATCH, 0));
        self.fill(SCRATCH, BasicType::Int, (1 << (8 * element.size())) - 1);
        self.operate(LaneOp::And, BasicType::Int, bytes, &[SCRATCH, SCRATCH, self.registers[value]]);
        let pack = self.asm.code(opcodes::PACK_WORDS, bytes);
        self.asm.add(Instruction::with3(pack, wide, wide, wide));
        if wide != narrow {
            self.asm.add(Instruction::with3(Code::VEX_Vpermq_ymm_ymmm256_imm8, wide, wide, 0b1000));
        }
        if element == BasicType::Byte {
            self.asm.add(Instruction::with3(Code::VEX_Vpackuswb_xmm_xmm_xmmm128, narrow, narrow, narrow));
        }
        let code = match self.bytes(element) {
            4 => Code::VEX_Vmovd_rm32_xmm,
            8 => Code::VEX_Vmovq_rm64_xmm,
            _ => Code::VEX_Vmovdqu_xmmm128_xmm,
        };
        self.asm.add(Instruction::with2(code, place, narrow));
    }

    fn compare(&mut self, test: Test, id: StepId, a: StepId, b: StepId) {
        let (ty, has_masks) = (self.program.steps[id].1, self.asm.width.has_masks());
        let (opcode, predicate) = opcodes::comparison(test, ty);
        let (code, result) = (self.asm.code(opcode, self.bytes(ty)), if has_masks { K2 } else { self.register(id) });
        self.asm.add(match predicate {
            Some(predicate) => Instruction::with4(code, result, self.register(a), self.register(b), predicate),
            None => Instruction::with3(code, result, self.register(b), self.register(a)),
        });
        if has_masks {
            let code = self.asm.code(opcodes::mask_to_lanes(ty), self.bytes(ty));
            self.asm.add(Instruction::with2(code, self.register(id), K2));
        }
    }

    /// Leaves a bit for each lane in `k2`, or for each byte in `eax`.
    fn exit(&mut self, mask: StepId, is_masked: bool) {
        let (ty, has_masks) = (self.program.steps[mask].1, self.asm.width.has_masks());
        // Straight after its comparison, `k2` has the bits already.
        let is_fresh =
            matches!(self.program.steps[mask..], [(Step::Compare(..), _), (Step::Exit(next), _), ..] if next == mask);
        let lanes = self.register(mask);
        if !has_masks {
            // Not an `Opcode`: its wide form does not follow the narrow one.
            let code = if lanes.is_ymm() { Code::VEX_Vpmovmskb_r32_ymm } else { Code::VEX_Vpmovmskb_r32_xmm };
            self.asm.add(Instruction::with2(code, EAX, lanes));
        } else if !is_fresh {
            let code = self.asm.code(opcodes::lanes_to_mask(ty), self.bytes(ty));
            self.asm.add(Instruction::with2(code, K2, lanes));
        }
        self.asm.add(match (has_masks, is_masked) {
            (true, true) => Instruction::with2(Code::VEX_Ktestq_kr_kr, K2, K1),
            (true, false) => Instruction::with2(Code::VEX_Kortestq_kr_kr, K2, K2),
            (false, _) => Instruction::with2(Code::Test_rm32_r32, EAX, EAX),
        });
        self.asm.jump(Code::Jne_rel32_64, self.found);
    }
}

//! Vector kernels for AVX2 and AVX-512, since Cranelift's vectors stop at 128 bits. A kernel is a leaf function with no
//! safepoint. This file makes its loop, and `steps` one group of lanes.
//!
//! `rdi` holds the slots, `rsi` the counter and `rdx` where it stops. With AVX-512, masks do a first group that
//! aligns the stores, and the last group.

mod assembler;
mod opcodes;
mod steps;

use crease_classfile::BasicType;
use iced_x86::Register::{
    self, EAX, ECX, EDX, ESI, K1, K2, R8, R9, R10, R11, R12, R13, R14, RAX, RBX, RCX, RDI, RDX, RIP, RSI,
};
use iced_x86::{Code, Instruction, MemoryOperand};

use crate::ir::kernel::{Kernel, LaneOp, Program, Step};
use assembler::{Assembler, ORIGIN, vector};

/// The last four must be saved.
const STREAM_REGISTERS: [Register; 8] = [R8, R9, R10, R11, RBX, R12, R13, R14];
const UNSAVED: usize = 4;
/// Vector registers. Those below hold the steps' values.
const SCRATCH: u32 = 15;
const LANE_NUMBERS: u32 = 14;
/// Aligning is worth an extra group from this many groups on.
const ALIGNED_GROUPS: usize = 4;

/// The size of the vectors that loops use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Width {
    Bits128 = 16,
    Bits256 = 32,
    Bits512 = 64,
}

impl Width {
    /// The widest that the processor has, up to `most` bits. Unless asked for, 512 bits are left out on the first
    /// processors that had them, which slow their clock for it.
    pub fn of_host(most: Option<u32>) -> Option<Width> {
        let has_256 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2");
        let has_512 = is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        let wants_512 = most.is_some() || is_x86_feature_detected!("avx512vbmi2");
        let widths =
            [(Width::Bits512, has_256 && has_512 && wants_512), (Width::Bits256, has_256), (Width::Bits128, has_256)];
        widths
            .into_iter()
            .find(|&(width, is_there)| is_there && most.is_none_or(|most| width as u32 * 8 <= most))
            .map(|(width, _)| width)
    }

    fn has_masks(self) -> bool {
        self == Width::Bits512
    }
}

struct Emitter<'a> {
    program: &'a Program,
    asm: Assembler,
    lanes: usize,
    /// The vector register of each step.
    registers: Vec<u32>,
    /// Whether it does groups that are not full.
    is_exact: bool,
    /// What comes before the code.
    constants: Vec<u8>,
    /// Where an exit goes.
    found: u64,
}

/// An error says what the processor lacks.
pub(crate) fn assemble(program: &Program, width: Width) -> Result<Kernel, String> {
    let sizes = || program.steps.iter().map(|step| step.1.size());
    let lanes = width as usize / sizes().max().unwrap_or(1);
    if sizes().any(|size| size * lanes < Width::Bits128 as usize) {
        return Err("it mixes sizes that 128 bits are too few for".into());
    }
    if program.streams.len() > STREAM_REGISTERS.len() {
        return Err(format!("it walks along {} arrays, limit {}", program.streams.len(), STREAM_REGISTERS.len()));
    }
    let mut asm = Assembler::new(width);
    let is_exact = width.has_masks() && !program.steps.iter().any(|step| matches!(step.0, Step::Powers(_)));
    let mut emitter = Emitter {
        program,
        lanes,
        is_exact,
        constants: Vec::new(),
        registers: assign_registers(program)?,
        found: asm.label(),
        asm,
    };
    emitter.function();
    let (entry, mut code) = (emitter.constants.len(), emitter.constants);
    code.extend(emitter.asm.finish(entry)?);
    Ok(Kernel { streams: program.streams.clone(), lanes, has_masks: is_exact, code, entry })
}

fn assign_registers(program: &Program) -> Result<Vec<u32>, String> {
    let steps = || program.steps.iter().map(|step| step.0).enumerate();
    let last_use = |id: usize| {
        steps().rfind(|(_, user)| user.operands().any(|operand| operand == id)).map_or(id, |(user, _)| user)
    };
    // For each register, the last step that needs it.
    let mut busy_until = [None; LANE_NUMBERS as usize];
    let mut registers = vec![0; program.steps.len()];
    let has_value = |(_, step): &(usize, Step)| !matches!(step, Step::Store(..) | Step::Exit(_) | Step::Update(..));
    for (id, step) in steps()
        .filter(|(_, step)| step.is_fixed())
        .chain(steps().filter(|(_, step)| !step.is_fixed()).filter(has_value))
    {
        let free = busy_until
            .iter()
            .position(|until| until.is_none_or(|until| until <= id))
            .ok_or("it needs too many vector registers")?;
        busy_until[free] = Some(if step.is_fixed() { usize::MAX } else { last_use(id) });
        registers[id] = free as u32;
    }
    Ok(registers)
}

fn slot(index: usize) -> MemoryOperand {
    MemoryOperand::with_base_displ(RDI, 8 * index as i64)
}

impl Emitter<'_> {
    fn bytes(&self, ty: BasicType) -> usize {
        self.lanes * ty.size()
    }

    fn register(&self, step: usize) -> Register {
        vector(self.registers[step], self.bytes(self.program.steps[step].1))
    }

    fn function(&mut self) {
        let saved = STREAM_REGISTERS.get(UNSAVED..self.program.streams.len()).unwrap_or_default();
        saved.iter().for_each(|&register| self.asm.add(Instruction::with1(Code::Push_r64, register)));
        self.set_up();
        let [whole, again, tail, done] = [(); 4].map(|()| self.asm.label());
        let lanes = self.lanes as i32;
        if self.is_exact {
            self.align(whole);
        }
        self.asm.bind(whole);
        self.asm.add(Instruction::with2(Code::Lea_r64_m, RCX, MemoryOperand::with_base_displ(RDX, (-lanes).into())));
        self.asm.add(Instruction::with2(Code::Cmp_r64_rm64, RSI, RCX));
        self.asm.jump(Code::Jg_rel32_64, tail);
        self.asm.bind(again);
        self.group(false);
        self.asm.add(Instruction::with2(Code::Add_rm64_imm8, RSI, lanes));
        self.asm.add(Instruction::with2(Code::Cmp_r64_rm64, RSI, RCX));
        self.asm.jump(Code::Jle_rel32_64, again);
        self.asm.bind(tail);
        if self.is_exact {
            self.asm.add(Instruction::with2(Code::Mov_r64_rm64, RCX, RDX));
            self.asm.add(Instruction::with2(Code::Sub_r64_rm64, RCX, RSI));
            self.partial_group(done);
        }
        self.asm.bind(done);
        self.totals();
        self.asm.add(Instruction::with2(Code::Mov_r32_rm32, EAX, ESI));
        self.asm.add(Ok(Instruction::with(Code::VEX_Vzeroupper)));
        saved.iter().rev().for_each(|&register| self.asm.add(Instruction::with1(Code::Pop_r64, register)));
        self.asm.add(Ok(Instruction::with(Code::Retnq)));
        self.asm.bind(self.found);
        self.skip_to_exit();
        self.asm.jump(Code::Jmp_rel32_64, done);
    }

    fn set_up(&mut self) {
        self.asm.add(Instruction::with2(Code::Movsxd_r64_rm32, RSI, ESI));
        self.asm.add(Instruction::with2(Code::Movsxd_r64_rm32, RDX, EDX));
        for (index, &register) in STREAM_REGISTERS[..self.program.streams.len()].iter().enumerate() {
            self.asm.add(Instruction::with2(Code::Mov_r64_rm64, register, slot(index)));
        }
        for (id, &(step, ty)) in self.program.steps.iter().enumerate() {
            let (register, sign) = (self.register(id), -1 << (ty.size() * 8 - 1));
            match step {
                Step::Input(index) => {
                    let code = self.asm.code(opcodes::broadcast(ty), self.bytes(ty));
                    self.asm.add(Instruction::with2(code, register, slot(self.program.streams.len() + index)));
                }
                Step::Constant(bits) => self.fill(self.registers[id], ty, bits),
                Step::Accumulator(LaneOp::And) => self.fill(self.registers[id], ty, -1),
                Step::Accumulator(LaneOp::Min) => self.fill(self.registers[id], ty, !sign),
                Step::Accumulator(LaneOp::Max) => self.fill(self.registers[id], ty, sign),
                Step::Accumulator(_) => self.fill(self.registers[id], ty, 0),
                Step::Seeded(index) => self.asm.add(Instruction::with2(
                    Code::VEX_Vmovd_xmm_rm32,
                    vector(self.registers[id], 0),
                    slot(self.program.streams.len() + index),
                )),
                Step::Power(base) => self.fill(self.registers[id], ty, base.wrapping_pow(self.lanes as u32).into()),
                Step::Powers(base) => self
                    .load_ints(self.registers[id], (0..self.lanes as u32).rev().map(|later| base.wrapping_pow(later))),
                Step::Counter => self.load_ints(LANE_NUMBERS, 0..self.lanes as i32),
                _ => {}
            }
        }
    }

    fn load_ints(&mut self, number: u32, ints: impl Iterator<Item = i32>) {
        let (bytes, place) = (
            self.bytes(BasicType::Int),
            MemoryOperand::with_base_displ(RIP, ORIGIN as i64 + self.constants.len() as i64),
        );
        self.constants.extend(ints.flat_map(i32::to_le_bytes));
        let code = self.asm.code(opcodes::load(BasicType::Int), bytes);
        self.asm.add(Instruction::with2(code, vector(number, bytes), place));
    }

    /// Does the turns before the first stream that is stored to, or else the first, reaches a whole vector.
    fn align(&mut self, then: u64) {
        let steps = || self.program.steps.iter().map(|step| step.0);
        let stored = steps().find_map(|step| {
            if let Step::Store(stream, displacement, _) = step { Some((stream, displacement)) } else { None }
        });
        // A search mostly ends too soon to gain.
        if stored.is_none() && steps().any(|step| matches!(step, Step::Exit(_))) {
            return;
        }
        let (stream, displacement) = stored.unwrap_or((0, 0));
        let (size, first) = (self.program.streams[stream].size(), self.element(stream, displacement));
        self.asm.add(Instruction::with2(
            Code::Lea_r64_m,
            RCX,
            MemoryOperand::with_base_displ(RSI, (ALIGNED_GROUPS * self.lanes) as i64),
        ));
        self.asm.add(Instruction::with2(Code::Cmp_r64_rm64, RCX, RDX));
        self.asm.jump(Code::Jg_rel32_64, then);
        self.asm.add(Instruction::with2(Code::Lea_r64_m, RCX, first));
        self.asm.add(Instruction::with1(Code::Neg_rm32, ECX));
        self.asm.add(Instruction::with2(Code::Shr_rm32_imm8, ECX, size.ilog2()));
        self.asm.add(Instruction::with2(Code::And_rm32_imm8, ECX, self.lanes as i32 - 1));
        self.partial_group(then);
    }

    /// Does as many turns as `rcx` says, unless the flags say that it is 0.
    fn partial_group(&mut self, then: u64) {
        self.asm.jump(Code::Je_rel32_64, then);
        self.asm.add(Instruction::with2(Code::Mov_rm64_imm32, RAX, -1));
        self.asm.add(Instruction::with3(Code::VEX_Bzhi_r64_rm64_r64, RAX, RAX, RCX));
        self.asm.add(Instruction::with2(Code::VEX_Kmovq_kr_r64, K1, RAX));
        self.group(true);
        self.asm.add(Instruction::with2(Code::Add_r64_rm64, RSI, RCX));
    }

    /// A plain search has nothing to do for the lanes before its exit, so it passes them.
    fn skip_to_exit(&mut self) {
        let effects: Vec<_> = self
            .program
            .steps
            .iter()
            .filter(|step| matches!(step.0, Step::Exit(_) | Step::Store(..) | Step::Update(..)))
            .collect();
        let [(Step::Exit(_), ty)] = effects[..] else { return };
        if self.asm.width.has_masks() {
            self.asm.add(Instruction::with2(Code::VEX_Kmovq_r64_kr, RAX, K2));
        }
        self.asm.add(Instruction::with2(Code::Tzcnt_r64_rm64, RAX, RAX));
        if !self.asm.width.has_masks() {
            self.asm.add(Instruction::with2(Code::Shr_rm32_imm8, EAX, ty.size().ilog2()));
        }
        self.asm.add(Instruction::with2(Code::Add_r64_rm64, RSI, RAX));
    }

    /// Folds each accumulator in half until one lane is left, and puts that in its slot.
    fn totals(&mut self) {
        let steps = self.program.steps.iter().enumerate();
        let accumulators = steps.filter_map(|(id, &(step, ty))| match step {
            Step::Accumulator(op) => Some((id, op, ty)),
            Step::Seeded(_) => Some((id, LaneOp::Add, ty)),
            _ => None,
        });
        for (index, (id, op, ty)) in accumulators.enumerate() {
            let (number, mut bytes) = (self.registers[id], self.bytes(ty));
            while bytes > ty.size() {
                let (code, selector) = match bytes {
                    64 => (Code::EVEX_Vextracti64x4_ymmm256_k1z_zmm_imm8, 1),
                    32 => (Code::VEX_Vextracti128_xmmm128_ymm_imm8, 1),
                    16 => (Code::VEX_Vpshufd_xmm_xmmm128_imm8, 0b1110),
                    _ => (Code::VEX_Vpshufd_xmm_xmmm128_imm8, 0b01),
                };
                self.asm.add(Instruction::with3(code, vector(SCRATCH, bytes / 2), vector(number, bytes), selector));
                bytes /= 2;
                self.operate(op, ty, bytes, &[number, number, SCRATCH]);
            }
            self.asm.add(Instruction::with2(Code::VEX_Vmovq_rm64_xmm, slot(index), vector(number, bytes)));
        }
    }
}

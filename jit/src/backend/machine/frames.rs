//! Makes a method's frame only on the paths that use it (shrink-wrapping). A leaf whose exits to the interpreter are
//! its only calls then has no prologue at all:
//!
//! ```text
//!       push rbp; mov rbp, rsp
//!       test esi, esi; je exit                test esi, esi; je exit
//!       mov eax, [rsi+8]                      mov eax, [rsi+8]
//!       mov rsp, rbp; pop rbp; ret            ret
//! exit: call deoptimise                 exit: push rbp; mov rbp, rsp
//!                                             call deoptimise
//! ```
//!
//! Code whose prologue or epilogues have another shape than [`Frame`] describes is left as it is.

use anyhow::{Context, Result};
use iced_x86::{Code, Instruction, MemoryOperand, Mnemonic, OpKind, Register};

use super::liveness::{Set, bit, mentions};
use super::{Block, BlockId, ENTRY, End, Function, Inst};

/// The registers that a prologue may save, apart from `rbp`.
const SAVED: [Register; 4] = [Register::RBX, Register::R12, Register::R13, Register::R14];

/// What one instruction of a prologue or an epilogue does.
#[derive(Clone, Copy, PartialEq)]
enum FrameOp {
    /// `push rbp`
    PushBase,
    /// `mov rbp, rsp`
    SetBase,
    /// `sub rsp, size`
    Grow(u64),
    /// `mov [rsp+offset], register`
    Save(Register, u64),
    /// `mov register, [rsp+offset]`
    Restore(Register, u64),
    /// `add rsp, size`
    Shrink(u64),
    /// `mov rsp, rbp`
    ResetStack,
    /// `pop rbp`
    PopBase,
    Return,
}

impl FrameOp {
    fn of(x86: &Instruction) -> Option<FrameOp> {
        use Register::{RBP, RSP};
        let is_slot = x86.memory_base() == RSP && x86.memory_index() == Register::None;
        let offset = x86.memory_displacement64();
        let has_immediate = matches!(x86.op1_kind(), OpKind::Immediate8to64 | OpKind::Immediate32to64);
        Some(match (x86.mnemonic(), x86.op0_register(), x86.op1_register()) {
            (Mnemonic::Push, RBP, _) => FrameOp::PushBase,
            (Mnemonic::Pop, RBP, _) => FrameOp::PopBase,
            (Mnemonic::Mov, RBP, RSP) => FrameOp::SetBase,
            (Mnemonic::Mov, RSP, RBP) => FrameOp::ResetStack,
            (Mnemonic::Sub, RSP, _) if has_immediate => FrameOp::Grow(x86.immediate(1)),
            (Mnemonic::Add, RSP, _) if has_immediate => FrameOp::Shrink(x86.immediate(1)),
            (Mnemonic::Mov, _, source) if is_slot && SAVED.contains(&source) => FrameOp::Save(source, offset),
            (Mnemonic::Mov, result, _) if is_slot && SAVED.contains(&result) => FrameOp::Restore(result, offset),
            (Mnemonic::Ret, ..) if x86.op_count() == 0 => FrameOp::Return,
            _ => return None,
        })
    }
}

/// A prologue is `PushBase` and `SetBase`, then perhaps a `Grow` and some `Save`s. Its epilogue is a `Restore` for each
/// `Save`, a `Shrink` for the `Grow`, then `ResetStack`, `PopBase` and `Return`.
struct Frame {
    /// In a form that keeps the flags, which may be in use where it goes.
    prologue: Vec<Inst>,
    epilogue: Vec<FrameOp>,
    /// The registers that may be used only once the frame is there.
    registers: Set,
}

impl Frame {
    fn of(entry: &Block) -> Option<Frame> {
        let mut ops = entry.insts.iter().map_while(|inst| FrameOp::of(&inst.x86)).peekable();
        ops.next_if_eq(&FrameOp::PushBase)?;
        ops.next_if_eq(&FrameOp::SetBase)?;
        let mut frame = Frame {
            prologue: entry.insts[..2].to_vec(),
            epilogue: Vec::new(),
            registers: bit(Register::RSP) | bit(Register::RBP),
        };
        if let Some(FrameOp::Grow(size)) = ops.next() {
            let mut grow = entry.insts[frame.prologue.len()];
            let top = MemoryOperand::with_base_displ(Register::RSP, -(size as i64));
            grow.change(Instruction::with2(Code::Lea_r64_m, Register::RSP, top).ok()?);
            frame.prologue.push(grow);
            while let Some(FrameOp::Save(register, offset)) = ops.next() {
                frame.prologue.push(entry.insts[frame.prologue.len()]);
                frame.epilogue.push(FrameOp::Restore(register, offset));
                frame.registers |= bit(register);
            }
            frame.epilogue.push(FrameOp::Shrink(size));
        }
        frame.epilogue.extend([FrameOp::ResetStack, FrameOp::PopBase, FrameOp::Return]);
        Some(frame)
    }

    /// A block's instructions between the prologue and the epilogue. `None` if it returns by another epilogue.
    fn body<'a>(&self, id: BlockId, block: &'a Block) -> Option<&'a [Inst]> {
        let start = if id == ENTRY { self.prologue.len() } else { 0 };
        let insts = &block.insts[start..];
        if !returns(block) {
            return Some(insts);
        }
        let (body, ending) = insts.split_at(insts.len().checked_sub(self.epilogue.len())?);
        let is_expected = ending.iter().zip(&self.epilogue).all(|(inst, &op)| FrameOp::of(&inst.x86) == Some(op));
        is_expected.then_some(body)
    }

    fn is_needed_by(&self, inst: &Inst) -> bool {
        let uses_stack = matches!(inst.x86.mnemonic(), Mnemonic::Call | Mnemonic::Push | Mnemonic::Pop);
        uses_stack || mentions(&inst.x86) & self.registers != 0
    }
}

pub(super) fn returns(block: &Block) -> bool {
    block.insts.last().is_some_and(|last| last.x86.mnemonic() == Mnemonic::Ret)
}

/// The bytes from `rsp` up that Cranelift uses.
pub(super) fn size(function: &Function) -> u32 {
    match function.blocks[ENTRY].insts.get(2).and_then(|inst| FrameOp::of(&inst.x86)) {
        Some(FrameOp::Grow(size)) => size as u32,
        _ => 0,
    }
}

/// Rounds `rsp` down in a frame that has been grown. Nothing depends on its distance from `rbp`.
pub(super) fn align(function: &mut Function, bytes: u32) -> Result<()> {
    let insts = &mut function.blocks[ENTRY].insts;
    let mut rounding = insts[2];
    rounding.change(Instruction::with2(Code::And_rm64_imm8, Register::RSP, -(bytes as i32))?);
    insts.insert(3, rounding);
    function.frame_growth += bytes;
    Ok(())
}

/// Makes room for so many more bytes, above Cranelift's own slots.
pub(super) fn grow(function: &mut Function, bytes: u32) -> Result<()> {
    let frame = Frame::of(&function.blocks[ENTRY]).context("the prologue has an unknown shape")?;
    let shrink = frame.epilogue.iter().position(|op| matches!(op, FrameOp::Shrink(_))).context("there is no frame")?;
    let enlarge = |inst: &mut Inst, code: Code| -> Result<()> {
        inst.change(Instruction::with2(code, Register::RSP, inst.x86.immediate(1) as i32 + bytes as i32)?);
        Ok(())
    };
    for (id, block) in function.blocks.iter_mut().enumerate().filter(|(_, block)| returns(block)) {
        frame.body(id, block).context("an epilogue has an unknown shape")?;
        let position = block.insts.len() - frame.epilogue.len() + shrink;
        enlarge(&mut block.insts[position], Code::Add_rm64_imm32)?;
    }
    function.frame_growth = bytes;
    enlarge(&mut function.blocks[ENTRY].insts[2], Code::Sub_rm64_imm32)
}

/// Says whether it changed anything.
pub(super) fn delay(function: &mut Function) -> bool {
    let Some(frame) = Frame::of(&function.blocks[ENTRY]) else { return false };
    let Some(is_framed) = framed_blocks(function, &frame) else { return false };
    let frameless: Vec<BlockId> = function.order.iter().copied().filter(|&block| !is_framed[block]).collect();
    let has_frameless_return = frameless.iter().any(|&block| returns(&function.blocks[block]));
    if !has_frameless_return || function.predecessor_counts()[ENTRY] > 1 {
        return false;
    }

    for &block in &frameless {
        let block = &mut function.blocks[block];
        if returns(block) {
            let ret = block.insts.len() - 1;
            block.insts.drain(block.insts.len() - frame.epilogue.len()..ret);
        }
    }
    function.blocks[ENTRY].insts.drain(..frame.prologue.len());
    add_prologues(function, &frame, &frameless, &is_framed);
    true
}

/// For each block, whether it or a block that leads to it needs the frame. `None` if an epilogue is not the frame's.
fn framed_blocks(function: &Function, frame: &Frame) -> Option<Vec<bool>> {
    let mut users = Vec::new();
    for &block in &function.order {
        let body = frame.body(block, &function.blocks[block])?;
        if body.iter().any(|inst| frame.is_needed_by(inst)) {
            users.push(block);
        }
    }
    Some(function.reachable_from(users))
}

/// Sends each edge from a frameless block to a framed one through a prologue, which lies just before the latter.
fn add_prologues(function: &mut Function, frame: &Frame, frameless: &[BlockId], is_framed: &[bool]) {
    let mut prologue_of: Vec<Option<BlockId>> = vec![None; is_framed.len()];
    for &block in frameless {
        let mut end = function.blocks[block].end.clone();
        for target in end.successors_mut().iter_mut().filter(|target| is_framed[**target]) {
            let prologue = prologue_of[*target].unwrap_or(function.blocks.len());
            if prologue_of[*target].is_none() {
                prologue_of[*target] = Some(prologue);
                let is_cold = function.blocks[*target].is_cold;
                let insts = frame.prologue.clone();
                function.blocks.push(Block { insts, end: End::Jump(*target), end_origin: 0, is_cold });
            }
            *target = prologue;
        }
        function.blocks[block].end = end;
    }
    for block in std::mem::take(&mut function.order) {
        function.order.extend(prologue_of[block]);
        function.order.push(block);
    }
}

//! The packed form of an instruction. The interpreter's opcodes say what each operand means.

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicU16;

use super::Inst;

/// The operands other than `a`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Operands {
    pub(crate) b: u16,
    pub(crate) c: u16,
    pub(crate) x: u32,
    pub(crate) y: u32,
}

/// There is one for each instruction of register code. It is *quickened* when it first runs: given a handler that knows
/// the operator, the width, and what the constant pool resolved to.
#[repr(C)]
pub(crate) struct Word {
    /// The index of the handler that runs it, and perhaps the next word too.
    pub(crate) handler: AtomicU16,
    /// Set from the start, since a frame that deoptimisation made can return to a call that has never run.
    pub(crate) a: u16,
    pub(crate) operands: UnsafeCell<Operands>,
}

// SAFETY: the operands are written once, under a lock, before a handler that reads them is published.
unsafe impl Sync for Word {}

impl Word {
    /// The handler of a word that has never run.
    pub(crate) const FIRST_HANDLER: u16 = 0;

    /// `spare` is the register for a result that nothing wants.
    pub(crate) fn new(inst: &Inst, spare: u16) -> Word {
        let handler = AtomicU16::new(Word::FIRST_HANDLER);
        Word { handler, a: first_operand(inst, spare), operands: UnsafeCell::default() }
    }
}

/// A word's `a`: the register written, stored or first tested.
fn first_operand(inst: &Inst, spare: u16) -> u16 {
    match inst {
        Inst::Branch { a: reg, .. }
        | Inst::Switch { value: reg, .. }
        | Inst::PutField { value: reg, .. }
        | Inst::PutStatic { value: reg, .. }
        | Inst::ArrayStore { value: reg, .. } => reg.index,
        _ => inst.dst().map_or(spare, |dst| dst.index),
    }
}

//! Register code: the form of a method that the interpreter runs, the JIT reads and deoptimisation returns to.
//!
//! Lowering removes the operand stack, inlines `jsr` subroutines and turns `synchronized` into explicit monitor
//! instructions with a handler, so nothing downstream knows of any of the three.

mod inst;
mod liveness;
mod locks;
mod lower;
mod retention;
mod word;

use std::sync::OnceLock;

pub use crease_classfile::bytecode::InvokeKind;
pub use crease_classfile::ops::{self, Kind};
pub use inst::{Handler, Inst, Operand, Pc, Reg};
pub(crate) use lower::{Fault, Source, lower};
pub(crate) use word::{Operands, Word};

type Registers = Box<[u16]>;

/// A method's register code. Every instruction is reachable, and the last does not fall through.
pub struct Code {
    pub insts: Box<[Inst]>,
    pub handlers: Box<[Handler]>,
    pub register_count: u16,
    /// In bytes.
    pub(crate) bytecode_size: u16,
    /// The bytecode offset that each instruction came from.
    offsets: Box<[u16]>,
    /// The JVM local variable slot behind each of the first registers.
    local_slots: Box<[u16]>,
    liveness: OnceLock<liveness::Liveness>,
    retention: OnceLock<retention::Retention>,
    locks: OnceLock<locks::HeldLocks>,
    /// For each instruction, what [`Code::references_across`] has found.
    references: OnceLock<Box<[OnceLock<Registers>]>>,
}

impl Code {
    #[inline]
    pub fn inst(&self, pc: Pc) -> &Inst {
        &self.insts[pc as usize]
    }

    pub fn bytecode_offset(&self, pc: Pc) -> u16 {
        self.offsets[pc as usize]
    }

    /// The JVM local variable slot that a register stands for; `None` for a temporary.
    pub fn local_slot(&self, register: u16) -> Option<u16> {
        self.local_slots.get(usize::from(register)).copied()
    }

    /// The handlers that cover `pc`, in the order they are tried.
    pub fn handlers_at(&self, pc: Pc) -> impl Iterator<Item = &Handler> {
        self.handlers.iter().filter(move |handler| (handler.start..handler.end).contains(&pc))
    }

    /// The registers of the objects that the method holds locked just before `pc`, innermost first.
    pub fn locks_before(&self, pc: Pc) -> impl Iterator<Item = u16> {
        self.locks.get_or_init(|| locks::HeldLocks::of(self)).before(pc)
    }

    /// Whether it holds any lock then, even one whose object is in no register.
    #[inline]
    pub fn is_locked_before(&self, pc: Pc) -> bool {
        self.locks.get_or_init(|| locks::HeldLocks::of(self)).any_before(pc)
    }

    /// The registers whose values matter just before `pc` runs, by index.
    pub fn live_before(&self, pc: Pc) -> &[Reg] {
        self.liveness().before(pc)
    }

    /// The registers that must survive the instruction at `pc`, whether it completes or throws. Its destination
    /// is among them only if a handler reads the old value.
    pub fn live_across(&self, pc: Pc) -> impl Iterator<Item = Reg> {
        self.liveness().across(self, pc)
    }

    /// The registers of the local variables that hold a reference just before `pc`, live or not, in order.
    fn retained_before(&self, pc: Pc, parameters: &[Kind]) -> &[u16] {
        self.retention.get_or_init(|| retention::Retention::of(self, parameters)).before(pc)
    }

    /// The registers that an interpreted frame keeps references in while the instruction at `pc` runs, each once. The
    /// answer is kept, since a virtual thread asks at every yield.
    #[inline]
    pub(crate) fn references_across(&self, pc: Pc, parameters: &[Kind]) -> &[u16] {
        let known = self.references.get_or_init(|| self.insts.iter().map(|_| OnceLock::new()).collect());
        known[pc as usize].get_or_init(|| self.references_among(self.live_across(pc), pc, parameters).collect())
    }

    /// Those of the `live` registers that are references, and the local variables that still hold one at `pc`.
    pub(crate) fn references_among(
        &self,
        live: impl Iterator<Item = Reg>,
        pc: Pc,
        parameters: &[Kind],
    ) -> impl Iterator<Item = u16> {
        let retained = self.retained_before(pc, parameters);
        let others = live.filter(|reg| reg.kind == Kind::Ref && retained.binary_search(&reg.index).is_err());
        retained.iter().copied().chain(others.map(|reg| reg.index))
    }

    /// The first so many registers are the local variables.
    pub(crate) fn local_count(&self) -> u16 {
        self.local_slots.len() as u16
    }

    fn liveness(&self) -> &liveness::Liveness {
        self.liveness.get_or_init(|| liveness::Liveness::of(self))
    }
}

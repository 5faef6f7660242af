//! The operand stack at lowering time. An entry only says where its value is, so loads, constants and `dup` cost
//! no instruction. Between blocks, the entry at each depth is in the temporary of that depth.

use super::Fault;
use crate::layout::code::{Inst, Kind, Reg};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    Reg(Reg),
    Const(Kind, u64),
}

impl Entry {
    pub(super) fn kind(self) -> Kind {
        match self {
            Entry::Reg(reg) => reg.kind,
            Entry::Const(kind, _) => kind,
        }
    }

    fn is_in(self, register: u16) -> bool {
        matches!(self, Entry::Reg(reg) if reg.index == register)
    }

    pub(super) fn copy_to(self, dst: Reg) -> Inst {
        match self {
            Entry::Reg(src) => Inst::Move { dst, src },
            Entry::Const(_, bits) => Inst::Const { dst, bits },
        }
    }
}

const UNDERFLOW: Fault = "operand stack underflow";

pub(super) struct Stack {
    pub(super) entries: Vec<Entry>,
    /// The instructions of the block so far.
    pub(super) insts: Vec<Inst>,
    pub(super) first_temporary: u16,
    pub(super) register_count: u16,
}

impl Stack {
    /// Starts a block whose stack holds these kinds.
    pub(super) fn reset(&mut self, kinds: &[Kind]) {
        self.entries.clear();
        for (depth, kind) in kinds.iter().enumerate() {
            let home = self.temporary(depth, *kind);
            self.entries.push(Entry::Reg(home));
        }
    }

    #[inline]
    pub(super) fn temporary(&mut self, depth: usize, kind: Kind) -> Reg {
        let index = self.first_temporary + depth as u16;
        self.register_count = self.register_count.max(index + 1);
        Reg { index, kind }
    }

    fn holds(&self, register: u16) -> bool {
        self.entries.iter().any(|entry| entry.is_in(register))
    }

    /// The first temporary from `depth` on that no entry is in.
    fn free_temporary(&mut self, mut depth: usize, kind: Kind) -> Reg {
        while self.holds(self.first_temporary + depth as u16) {
            depth += 1;
        }
        self.temporary(depth, kind)
    }

    /// Pushes the result of the instruction that is emitted next.
    #[inline]
    pub(super) fn push_result(&mut self, kind: Kind) -> Reg {
        let dst = self.free_temporary(self.entries.len(), kind);
        self.entries.push(Entry::Reg(dst));
        dst
    }

    #[inline]
    pub(super) fn pop(&mut self, kind: Kind) -> Result<Entry, Fault> {
        let entry = self.entries.pop().ok_or(UNDERFLOW)?;
        if entry.kind() == kind { Ok(entry) } else { Err("an operand of the wrong type") }
    }

    /// Pops operands into registers, in the order they were pushed.
    pub(super) fn pop_all(&mut self, kinds: &[Kind]) -> Result<Box<[Reg]>, Fault> {
        let mut regs = vec![Reg { index: 0, kind: Kind::Int }; kinds.len()];
        self.pop_into(kinds, &mut regs).map(|()| regs.into())
    }

    pub(super) fn pop_regs<const N: usize>(&mut self, kinds: [Kind; N]) -> Result<[Reg; N], Fault> {
        let mut regs = [Reg { index: 0, kind: Kind::Int }; N];
        self.pop_into(&kinds, &mut regs).map(|()| regs)
    }

    #[inline]
    fn pop_into(&mut self, kinds: &[Kind], regs: &mut [Reg]) -> Result<(), Fault> {
        let first = self.entries.len().checked_sub(kinds.len()).ok_or(UNDERFLOW)?;
        for (depth, reg) in (first..).zip(regs) {
            *reg = if let Entry::Reg(reg) = self.entries[depth] { reg } else { self.move_aside(depth) };
        }
        for kind in kinds.iter().rev() {
            self.pop(*kind)?;
        }
        Ok(())
    }

    /// Copies an entry into a free temporary.
    fn move_aside(&mut self, depth: usize) -> Reg {
        let entry = self.entries[depth];
        let dst = self.free_temporary(depth, entry.kind());
        self.insts.push(entry.copy_to(dst));
        self.entries[depth] = Entry::Reg(dst);
        dst
    }

    /// Saves the entries that are in a register that is about to be written.
    pub(super) fn vacate(&mut self, register: u16) {
        while let Some(depth) = self.entries.iter().position(|entry| entry.is_in(register)) {
            self.move_aside(depth);
        }
    }

    pub(super) fn store(&mut self, local: Reg) -> Result<(), Fault> {
        self.vacate(local.index);
        let value = self.pop(local.kind)?;
        match self.producer_of(value).and_then(Inst::dst_mut) {
            Some(dst) => *dst = local,
            None => self.insts.push(value.copy_to(local)),
        }
        Ok(())
    }

    /// The last instruction, if it computed a value that has been popped and has no other use.
    pub(super) fn producer_of(&mut self, value: Entry) -> Option<&mut Inst> {
        let Entry::Reg(reg) = value else { return None };
        let is_only_use = reg.index >= self.first_temporary && !self.holds(reg.index);
        self.insts.last_mut().filter(|last| is_only_use && last.dst() == Some(reg))
    }

    /// Where the entries begin that fill `slots` slots below `end`.
    pub(super) fn span(&self, end: usize, slots: u8) -> Result<usize, Fault> {
        let mut start = end;
        let mut counted = 0;
        while counted < slots {
            start = start.checked_sub(1).ok_or(UNDERFLOW)?;
            counted += 1 + u8::from(self.entries[start].kind().is_wide());
        }
        if counted == slots { Ok(start) } else { Err("half of a long or double is moved") }
    }

    /// Puts all but the top `operands` entries in their own temporaries, as a block must leave them.
    pub(super) fn settle(&mut self, operands: usize) -> Result<(), Fault> {
        let kept = self.entries.len().checked_sub(operands).ok_or(UNDERFLOW)?;
        for depth in 0..kept {
            let home = self.temporary(depth, self.entries[depth].kind());
            if self.entries[depth] != Entry::Reg(home) {
                self.vacate(home.index);
                self.insts.push(self.entries[depth].copy_to(home));
                self.entries[depth] = Entry::Reg(home);
            }
        }
        Ok(())
    }
}

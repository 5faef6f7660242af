//! `jsr` and `ret` (JVMS 4.10.2.5).
//!
//! A subroutine is verified once for all its callers, whose locals may differ. So after it returns, a local has the
//! type that it has at the `ret` only if the subroutine used it, and otherwise the type that it had at the `jsr`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::inference::{Blocks, State};
use super::method::Method;
use super::types::Type;
use super::{refuse, require};
use crate::Result;
use crate::bytecode::Instruction;

/// The subroutines in progress on every path to an instruction, outermost first.
#[derive(Clone, Default)]
pub(super) struct Calls(Vec<Call>);

#[derive(Clone)]
struct Call {
    subroutine: u16,
    /// By local: whether it may have been read or written since the `jsr`.
    used: Vec<bool>,
}

impl Calls {
    pub fn is_in_subroutine(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn size(&self) -> usize {
        self.0.first().map_or(0, |call| (size_of::<Call>() + call.used.len()) * self.0.len())
    }

    fn position(&self, subroutine: u16) -> Option<usize> {
        self.0.iter().position(|call| call.subroutine == subroutine)
    }

    /// Notes the locals that an instruction names, and those whose object it initialised or replaced.
    pub fn note_uses(&mut self, instruction: Instruction<'_>, before: &[Type], after: &[Type]) {
        use Instruction::*;
        let mut note = |local: usize| self.0.iter_mut().for_each(|call| call.used[local] = true);
        match instruction {
            Load(kind, local) | Store(kind, local) => (local.into()..).take(kind.slots()).for_each(note),
            Increment { local, .. } | Ret(local) => note(local.into()),
            New(_) | Invoke(..) => (0..before.len()).filter(|&local| before[local] != after[local]).for_each(note),
            _ => {}
        }
    }

    /// Keeps the calls that `other` has too, in the same order. Returns whether anything changed.
    pub fn merge(&mut self, other: &Self) -> bool {
        let mut rest = &other.0[..];
        let mut changed = false;
        self.0.retain_mut(|call| {
            let Some(position) = rest.iter().position(|same| same.subroutine == call.subroutine) else {
                changed = true;
                return false;
            };
            for (used, &also_used) in call.used.iter_mut().zip(&rest[position].used) {
                changed |= also_used && !std::mem::replace(used, true);
            }
            rest = &rest[position + 1..];
            true
        });
        changed
    }
}

/// By the offset at which each starts.
pub(super) type Subroutines = FxHashMap<u16, Subroutine>;

#[derive(Default)]
pub(super) struct Subroutine {
    /// The frame at each `jsr` that has been reached.
    callers: BTreeMap<u16, Frame>,
    /// Its one `ret`, once that has been reached.
    exit: Option<Exit>,
}

struct Exit {
    offset: u16,
    /// Without the call that ends here, or any inside it.
    state: State,
    used: Vec<bool>,
}

impl Method<'_, '_, '_> {
    pub fn enter(
        &mut self,
        blocks: &mut Blocks,
        subroutines: &mut Subroutines,
        mut state: State,
        offset: u16,
        subroutine: u16,
    ) -> Result<()> {
        require!(state.calls.position(subroutine).is_none(), "the subroutine at {subroutine} calls itself");
        self.keep(state.size() + usize::from(self.code.max_locals))?;
        let known = subroutines.entry(subroutine).or_default();
        if let Some(exit) = &known.exit {
            self.resume(blocks, exit, offset, &state.frame)?;
        }
        known.callers.insert(offset, state.frame.clone());
        forget_new_objects(&mut state.frame);
        let locals = state.frame.locals.len().max(self.code.max_locals.into());
        state.calls.0.push(Call { subroutine, used: vec![false; locals] });
        self.flow(blocks, &state, &state.frame.stack, subroutine)
    }

    pub fn leave(
        &mut self,
        blocks: &mut Blocks,
        subroutines: &mut Subroutines,
        mut state: State,
        offset: u16,
        local: u16,
    ) -> Result<()> {
        let found = state.frame.local(local.into());
        let Type::ReturnAddress(subroutine) = found else {
            refuse!("expected a return address in local {local}, found {}", self.types.show(found))
        };
        let Some(depth) = state.calls.position(subroutine) else {
            refuse!("the subroutine at {subroutine} is not in progress")
        };
        let known = subroutines.entry(subroutine).or_default();
        let is_only_exit = known.exit.as_ref().is_none_or(|exit| exit.offset == offset);
        require!(is_only_exit, "the subroutine at {subroutine} has more than one ret");
        self.keep(state.size())?;
        let used = state.calls.0.split_off(depth).swap_remove(0).used;
        forget_new_objects(&mut state.frame);
        let exit = known.exit.insert(Exit { offset, state, used });
        known.callers.iter().try_for_each(|(&jsr, caller)| self.resume(blocks, exit, jsr, caller))
    }

    /// Passes control to the instruction after a `jsr`.
    fn resume(&mut self, blocks: &mut Blocks, exit: &Exit, jsr: u16, caller: &Frame) -> Result<()> {
        let Some(&(next, _)) = self.instructions.get(self.position(jsr) + 1) else {
            refuse!("the jsr at {jsr} returns past the end of the code")
        };
        let locals = exit.used.iter().enumerate().map(|(local, &used)| {
            let found = if used { &exit.state.frame } else { caller }.local(local);
            let is_split = found.is_wide() && exit.used.get(local + 1) != Some(&used);
            if is_split { Type::Top } else { found }
        });
        let mut state = exit.state.clone();
        state.frame.locals = locals.collect();
        self.flow(blocks, &state, &state.frame.stack, next)
    }
}

/// An uninitialised object may not pass into or out of a subroutine, where its other copies are out of sight.
fn forget_new_objects(frame: &mut Frame) {
    frame.replace(|old| matches!(old, Type::Uninitialized(_)), Type::Top);
}

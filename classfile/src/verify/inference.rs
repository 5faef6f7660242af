//! Verification by type inference (JVMS 4.10.2): frames are merged where paths meet, until none changes.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::effects::Change;
use super::frame::Frame;
use super::method::{Marks, Method};
use super::subroutines::{Calls, Subroutines};
use super::types::Type;
use super::{refuse, require};
use crate::Result;
use crate::bytecode::Instruction;

#[derive(Clone)]
pub(super) struct State {
    pub frame: Frame,
    pub calls: Calls,
}

impl State {
    pub fn size(&self) -> usize {
        self.frame.size() + self.calls.size()
    }
}

/// What is known where each block starts.
#[derive(Default)]
pub(super) struct Blocks {
    states: FxHashMap<u16, State>,
    changed: BTreeSet<u16>,
}

impl Method<'_, '_, '_> {
    pub fn infer(&mut self, entry: Frame) -> Result<()> {
        let mut blocks = Blocks::default();
        let mut subroutines = Subroutines::default();
        self.flow(&mut blocks, &State { frame: entry, calls: Calls::default() }, &[], 0)?;
        while let Some(start) = blocks.changed.pop_first() {
            self.walk_block(&mut blocks, &mut subroutines, start)?;
        }
        Ok(())
    }

    fn walk_block(&mut self, blocks: &mut Blocks, subroutines: &mut Subroutines, start: u16) -> Result<()> {
        let mut state = blocks.states[&start].clone();
        let mut are_locals_new = true;
        for &(offset, instruction) in &self.instructions[self.position(start)..] {
            if offset != start && self.has(offset, Marks::BRANCH_TARGET) {
                return self.flow(blocks, &state, &state.frame.stack, offset);
            }
            self.at = Some(offset);
            // An instruction costs far more than a type does.
            self.spend(16 + state.calls.size())?;
            if are_locals_new || self.has(offset, Marks::TRY) {
                self.flow_to_handlers(blocks, &state, offset)?;
            }
            let was_constructing = state.frame.is_constructing;
            let before = state.calls.is_in_subroutine().then(|| state.frame.locals.clone());
            let change = self.apply(&mut state.frame, offset, instruction)?;
            if let Some(before) = &before {
                state.calls.note_uses(instruction, before, &state.frame.locals);
            }
            if change == Change::Constructed && !self.code.handlers.is_empty() {
                let mut failed = state.clone();
                failed.frame.is_constructing = was_constructing;
                self.flow_to_handlers(blocks, &failed, offset)?;
            }
            match instruction {
                Instruction::Jsr(subroutine) => return self.enter(blocks, subroutines, state, offset, subroutine),
                Instruction::Ret(local) => return self.leave(blocks, subroutines, state, offset, local),
                _ => instruction.targets().try_for_each(|to| self.flow(blocks, &state, &state.frame.stack, to))?,
            }
            if !instruction.falls_through() {
                return Ok(());
            }
            are_locals_new = change != Change::None || before.is_some();
        }
        refuse!("control runs off the end of the code")
    }

    fn flow_to_handlers(&mut self, blocks: &mut Blocks, state: &State, offset: u16) -> Result<()> {
        self.each_handler(offset, |method, handler, caught| method.flow(blocks, state, &[caught], handler))
    }

    /// Merges a state, with this stack in place of its own, into the block at `target`.
    pub fn flow(&mut self, blocks: &mut Blocks, state: &State, stack: &[Type], target: u16) -> Result<()> {
        self.spend(16 + state.size())?;
        let Some(State { frame: known, calls }) = blocks.states.get_mut(&target) else {
            self.keep(state.size())?;
            let mut first = state.clone();
            first.frame.stack = stack.to_vec();
            blocks.states.insert(target, first);
            blocks.changed.insert(target);
            return Ok(());
        };
        let depth = stack.len();
        let other_depth = known.stack.len();
        require!(depth == other_depth, "paths meet at {target} with stacks of {depth} and {other_depth} slots");
        let mut changed = calls.merge(&state.calls) | (state.frame.is_constructing && !known.is_constructing);
        known.is_constructing |= state.frame.is_constructing;
        for (old, &new) in known.stack.iter_mut().zip(stack).filter(|(old, new)| old != new) {
            let merged = self.types.merge(*old, new)?;
            let show = |shown| self.types.show(shown);
            require!(merged != Type::Top, "paths meet at {target} with {} and {} on the stack", show(new), show(*old));
            changed |= std::mem::replace(old, merged) != merged;
        }
        self.spend(known.locals.len())?;
        for (index, old) in known.locals.iter_mut().enumerate() {
            let merged = self.types.merge(*old, state.frame.local(index))?;
            changed |= std::mem::replace(old, merged) != merged;
        }
        if changed {
            blocks.changed.insert(target);
        }
        Ok(())
    }
}

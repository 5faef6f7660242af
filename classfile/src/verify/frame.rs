//! The types of the locals and the operand stack before an instruction.

use super::types::Type;
use super::{refuse, require};
use crate::Result;

/// A long or a double takes two slots, and the second is always `Top`.
#[derive(Clone, Default)]
pub(super) struct Frame {
    /// Those past the end are `Top`.
    pub locals: Vec<Type>,
    pub stack: Vec<Type>,
    /// Set in a constructor until it has called another.
    pub is_constructing: bool,
}

/// Appends a value's slots.
pub(super) fn append(slots: &mut Vec<Type>, value: Type) {
    slots.push(value);
    if value.is_wide() {
        slots.push(Type::Top);
    }
}

/// Removes the last value's slots.
pub(super) fn remove_last(slots: &mut Vec<Type>) -> Option<Type> {
    let last = slots.pop()?;
    Some(slots.pop_if(|first_half| first_half.is_wide()).unwrap_or(last))
}

impl Frame {
    pub fn size(&self) -> usize {
        self.locals.len() + self.stack.len()
    }

    pub fn local(&self, index: usize) -> Type {
        self.locals.get(index).copied().unwrap_or(Type::Top)
    }

    pub fn store(&mut self, index: usize, value: Type) {
        let end = index + value.slots();
        if self.locals.len() < end {
            self.locals.resize(end, Type::Top);
        }
        if let Some(cut) = self.locals[..index].last_mut().filter(|previous| previous.is_wide()) {
            *cut = Type::Top;
        }
        self.locals[end - 1] = Type::Top;
        self.locals[index] = value;
    }

    pub fn push(&mut self, value: Type) {
        append(&mut self.stack, value);
    }

    pub fn pop(&mut self) -> Result<Type> {
        let Some(value) = remove_last(&mut self.stack) else { refuse!("Operand stack underflow") };
        Ok(value)
    }

    /// Where the `slots` slots below `end` start. They must hold whole values.
    pub fn span(&self, end: usize, slots: u8) -> Result<usize> {
        let Some(start) = end.checked_sub(slots.into()) else { refuse!("Operand stack underflow") };
        let is_whole = |slot: usize| self.stack[slot] != Type::Top || (slot > start && self.stack[slot - 1].is_wide());
        require!(
            (start..end).all(is_whole),
            "Bad type on operand stack: half of a long or double, or an unusable value"
        );
        Ok(start)
    }

    pub fn replace(&mut self, is_replaced: impl Fn(Type) -> bool, new: Type) {
        self.locals.iter_mut().chain(&mut self.stack).filter(|old| is_replaced(**old)).for_each(|old| *old = new);
    }
}

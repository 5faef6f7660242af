//! `jsr` and `ret`. A subroutine is copied for each chain of calls that reaches it, so each `ret` is a plain jump.

use crease_classfile::bytecode::Instruction;

use super::{Fault, Lowering, Place};

/// Each level of nesting can multiply the copies.
const MAX_CALLS: usize = 4096;

/// A `jsr` that is in progress, or was left without a `ret`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SubroutineCall {
    subroutine: u16,
    returns_to: Place,
}

impl Lowering<'_> {
    /// Innermost first.
    fn chain(&self, context: usize) -> Vec<SubroutineCall> {
        let call = |context: usize| context.checked_sub(1).map(|index| self.calls[index]);
        std::iter::successors(call(context), |inner| call(inner.returns_to.context)).collect()
    }

    /// The context inside a subroutine.
    pub(super) fn enter_subroutine(&mut self, subroutine: u16, mut returns_to: Place) -> Result<usize, Fault> {
        if self.calls.len() >= MAX_CALLS {
            return Err("subroutines are nested too deeply");
        }
        // Subroutines cannot recurse, so one that is entered again was left without `ret`.
        if let Some(earlier) = self.chain(returns_to.context).iter().find(|call| call.subroutine == subroutine) {
            returns_to.context = earlier.returns_to.context;
        }
        let call = SubroutineCall { subroutine, returns_to };
        let known = self.calls.iter().position(|known| *known == call);
        Ok(1 + known.unwrap_or_else(|| {
            self.calls.push(call);
            self.calls.len() - 1
        }))
    }

    /// Where a `ret` goes. It may end several subroutines at once: the local says which.
    pub(super) fn return_place(&self, context: usize, local: u16) -> Result<Place, Fault> {
        let chain = self.chain(context);
        if let [only] = chain[..] {
            return Ok(only.returns_to);
        }
        let mut found = None;
        for call in chain {
            // A return address cannot be loaded, so it stays in the local where the subroutine first puts it.
            match self.instructions.iter().find(|(offset, _)| *offset == call.subroutine) {
                Some((_, Instruction::Store(_, holder))) if *holder == local => found = found.or(Some(call.returns_to)),
                Some((_, Instruction::Store(..) | Instruction::Pop(_))) => {}
                _ => {
                    return Err("a nested subroutine that does not start by storing its return address is unsupported");
                }
            }
        }
        found.ok_or("ret outside a subroutine")
    }
}

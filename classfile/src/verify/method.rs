//! The method being verified: what both walks need to know of it.

use super::frame::{Frame, append};
use super::types::{Type, Types};
use super::{Walk, require};
use crate::bytecode::Instruction;
use crate::error::ensure;
use crate::{AccessFlags, Code, ConstantPool, ErrorKind, Member, Result};

/// Locals times branches times handlers can be astronomical, so the work on a method is bounded. A step is one type
/// or handler looked at, or one byte kept.
const MAX_STEPS: usize = 1 << 28;

bitflags::bitflags! {
    /// What is at an offset.
    #[derive(Clone, Copy)]
    pub(super) struct Marks: u8 {
        const INSTRUCTION = 1;
        const BRANCH_TARGET = 2;
        /// The range of an exception handler starts here.
        const TRY = 4;
    }
}

pub(super) struct Method<'m, 'a, 'h> {
    pub types: &'m mut Types<'a, 'h>,
    pub pool: &'a ConstantPool<'a>,
    pub code: &'m Code<'a>,
    pub instructions: &'m [(u16, Instruction<'a>)],
    pub walk: Walk,
    pub is_constructor: bool,
    pub result: Option<Type>,
    /// The instruction being checked, for errors.
    pub at: Option<u16>,
    marks: Vec<Marks>,
    /// What each handler catches.
    caught: Vec<Type>,
    steps: usize,
}

impl<'a, 'h> Method<'_, 'a, 'h> {
    pub fn verify(types: &mut Types<'a, 'h>, member: &Member<'a>, walk: Walk) -> Result<()> {
        let pool = &types.class.pool;
        let Some(code) = &member.code(pool)? else { return Ok(()) };
        let mut instructions = Vec::with_capacity(code.bytes.len() / 2 + 1);
        let mut marks = vec![Marks::empty(); code.bytes.len()];
        for decoded in code.instructions() {
            let (offset, instruction) = decoded.map_err(|error| error.of_kind(ErrorKind::Verify))?;
            marks[usize::from(offset)] = Marks::INSTRUCTION;
            instructions.push((offset, instruction));
        }
        let signature = types.signature(member.descriptor)?;
        let mut method = Method {
            types,
            pool,
            code,
            instructions: &instructions,
            walk,
            is_constructor: member.name == "<init>",
            result: signature.result,
            at: None,
            marks,
            caught: Vec::new(),
            steps: 0,
        };
        let entry = method.entry_frame(member, &signature.parameters);
        method.check(entry).map_err(|error| match method.at {
            Some(offset) => error.within(format_args!("instruction at {offset}")),
            None => error,
        })
    }

    fn check(&mut self, entry: Frame) -> Result<()> {
        self.check_handlers()?;
        for &(offset, instruction) in self.instructions {
            self.at = Some(offset);
            self.check_operands(offset, instruction).map_err(|error| match error.kind() {
                ErrorKind::Format => error.of_kind(ErrorKind::Verify),
                _ => error,
            })?;
        }
        self.at = None;
        match self.walk {
            Walk::StackMaps => self.check_stack_maps(entry),
            Walk::Inference => self.infer(entry),
        }
    }

    fn entry_frame(&self, member: &Member<'a>, parameters: &[Type]) -> Frame {
        let is_constructing = self.is_constructor && self.types.this_type() != Type::OBJECT;
        let mut frame = Frame { is_constructing, ..Frame::default() };
        if !member.flags.contains(AccessFlags::STATIC) {
            frame.locals.push(if is_constructing { Type::UninitializedThis } else { self.types.this_type() });
        }
        parameters.iter().for_each(|&parameter| append(&mut frame.locals, parameter));
        frame
    }

    fn check_handlers(&mut self) -> Result<()> {
        for handler in &self.code.handlers {
            let is_aligned = self.is_range(handler.start, handler.end) && self.has(handler.handler, Marks::INSTRUCTION);
            ensure!(is_aligned, "the handler at {} or its range splits an instruction", handler.handler);
            require!(self.code.max_stack > 0, "the stack has no room for an exception");
            let throwable = self.types.instance("java/lang/Throwable");
            let caught = handler.catch_type.map_or(Ok(throwable), |class| self.types.of_class(class))?;
            let is_throwable = self.types.is_assignable(caught, throwable)?;
            require!(is_throwable, "the handler at {} catches {}", handler.handler, self.types.show(caught));
            self.caught.push(caught);
            self.mark(handler.start, Marks::TRY);
            self.mark(handler.handler, Marks::BRANCH_TARGET);
        }
        Ok(())
    }

    /// Calls `enter` with the offset and the exception type of each handler that covers an instruction.
    pub fn each_handler(
        &mut self,
        offset: u16,
        mut enter: impl FnMut(&mut Self, u16, Type) -> Result<()>,
    ) -> Result<()> {
        self.spend(self.code.handlers.len())?;
        for (position, handler) in self.code.handlers.iter().enumerate() {
            if (handler.start..handler.end).contains(&offset) {
                enter(self, handler.handler, self.caught[position])?;
            }
        }
        Ok(())
    }

    pub fn has(&self, offset: u16, mark: Marks) -> bool {
        self.marks.get(usize::from(offset)).is_some_and(|marks| marks.contains(mark))
    }

    pub fn mark(&mut self, offset: u16, mark: Marks) {
        self.marks[usize::from(offset)] |= mark;
    }

    /// Whether `start..end` is made of whole instructions.
    pub fn is_range(&self, start: u16, end: u16) -> bool {
        self.has(start, Marks::INSTRUCTION) && (self.has(end, Marks::INSTRUCTION) || self.marks.len() == end.into())
    }

    /// The position in `instructions` of the first one at or after `offset`.
    pub fn position(&self, offset: u16) -> usize {
        self.instructions.partition_point(|(start, _)| *start < offset)
    }

    /// The class operand of the `new` at `offset`, if there is one.
    pub fn class_made_at(&self, offset: u16) -> Option<u16> {
        match self.instructions.get(self.position(offset)) {
            Some(&(start, Instruction::New(class))) if start == offset => Some(class),
            _ => None,
        }
    }

    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        require!(self.steps <= MAX_STEPS, "it is too complex to verify in {MAX_STEPS} steps");
        Ok(())
    }

    /// Accounts for types that are kept until the method is done.
    pub fn keep(&mut self, types: usize) -> Result<()> {
        self.spend(types * size_of::<Type>())
    }
}

//! Verification by type checking (JVMS 4.10.1): one pass, against the frames in the `StackMapTable`.

use std::rc::Rc;

use super::effects::Change;
use super::frame::{Frame, append, remove_last};
use super::method::{Marks, Method};
use super::types::Type;
use super::{refuse, require};
use crate::Result;
use crate::attributes::{FrameChange, VerificationType};
use crate::error::ensure;

/// A frame of the table, in full.
struct Declared {
    offset: u16,
    /// Shared with the frame before, where they are the same.
    locals: Rc<Vec<Type>>,
    stack: Vec<Type>,
    is_constructing: bool,
}

impl Method<'_, '_, '_> {
    pub fn check_stack_maps(&mut self, mut frame: Frame) -> Result<()> {
        self.check_local_variables()?;
        let table = &self.read_table(&frame)?;
        let mut upcoming = table.iter().peekable();
        let mut is_reached = true;
        let mut are_locals_new = true;
        for &(offset, instruction) in self.instructions {
            self.at = Some(offset);
            if let Some(declared) = upcoming.next_if(|declared| declared.offset == offset) {
                if is_reached {
                    self.check_fit(&frame, &frame.stack, declared)?;
                }
                self.spend(declared.locals.len())?;
                frame.locals.clone_from(&declared.locals);
                frame.stack.clone_from(&declared.stack);
                (frame.is_constructing, are_locals_new) = (declared.is_constructing, true);
            } else {
                require!(is_reached, "no stack map frame follows the jump before it");
            }
            if are_locals_new || self.has(offset, Marks::TRY) {
                self.check_handler_frames(&frame, offset, table)?;
            }
            let was_constructing = frame.is_constructing;
            let change = self.apply(&mut frame, offset, instruction)?;
            if change == Change::Constructed && !self.code.handlers.is_empty() {
                let failed = Frame { is_constructing: was_constructing, ..frame.clone() };
                self.check_handler_frames(&failed, offset, table)?;
            }
            for target in instruction.targets() {
                self.check_fit(&frame, &frame.stack, frame_at(table, target)?)?;
            }
            (is_reached, are_locals_new) = (instruction.falls_through(), change != Change::None);
        }
        require!(!is_reached, "control runs off the end of the code");
        Ok(())
    }

    fn check_local_variables(&self) -> Result<()> {
        for variable in self.code.local_variables(self.pool)? {
            let is_aligned = self.is_range(variable.start, variable.start + variable.length);
            ensure!(is_aligned, "the range of the variable {} splits an instruction", variable.name);
        }
        Ok(())
    }

    fn check_handler_frames(&mut self, frame: &Frame, offset: u16, table: &[Declared]) -> Result<()> {
        self.each_handler(offset, |method, handler, caught| {
            method.check_fit(frame, &[caught], frame_at(table, handler)?)
        })
    }

    /// Checks that control may pass to a declared frame, with the locals of `frame` and this stack.
    fn check_fit(&mut self, frame: &Frame, stack: &[Type], declared: &Declared) -> Result<()> {
        let target = declared.offset;
        let depth = stack.len();
        let expected_depth = declared.stack.len();
        self.spend(declared.locals.len() + depth)?;
        require!(depth == expected_depth, "the frame at {target} has a stack of {expected_depth} slots, not {depth}");
        let types = &mut *self.types;
        let mut check = |place, index, found, expected| {
            let fits = types.is_assignable(found, expected)?;
            let show = |shown| types.show(shown);
            require!(fits, "the frame at {target} has {} in {place} {index}, not {}", show(expected), show(found));
            Ok(())
        };
        for (index, &expected) in declared.locals.iter().enumerate() {
            check("local", index, frame.local(index), expected)?;
        }
        for (index, &expected) in declared.stack.iter().enumerate() {
            check("stack slot", index, stack[index], expected)?;
        }
        require!(declared.is_constructing || !frame.is_constructing, "the frame at {target} takes this as initialised");
        Ok(())
    }

    fn read_table(&mut self, entry: &Frame) -> Result<Vec<Declared>> {
        let frames = self.code.stack_map(self.pool)?;
        let mut table = Vec::with_capacity(frames.len());
        let mut locals = Rc::new(entry.locals.clone());
        let mut is_constructing = entry.is_constructing;
        for frame in frames {
            let offset = frame.offset;
            require!(self.has(offset, Marks::INSTRUCTION), "the frame at {offset} is not at an instruction");
            match &frame.locals {
                FrameChange::Same => {}
                FrameChange::Chop(count) => {
                    let locals = Rc::make_mut(&mut locals);
                    ensure!((0..*count).all(|_| remove_last(locals).is_some()), "the frame at {offset} drops too much");
                    is_constructing = false;
                }
                FrameChange::Append(items) => self.read_types(items, Rc::make_mut(&mut locals))?,
                FrameChange::Full(items) => {
                    (locals, is_constructing) = (Rc::default(), false);
                    self.read_types(items, Rc::make_mut(&mut locals))?;
                }
            }
            if frame.locals != FrameChange::Same {
                self.keep(locals.len())?;
                is_constructing |= locals.contains(&Type::UninitializedThis);
            }
            let mut stack = Vec::new();
            self.read_types(&frame.stack, &mut stack)?;
            is_constructing |= stack.contains(&Type::UninitializedThis);
            let fits = locals.len() <= self.code.max_locals.into() && stack.len() <= self.code.max_stack.into();
            ensure!(fits, "the frame at {offset} is larger than the method's locals or stack");
            table.push(Declared { offset, locals: locals.clone(), stack, is_constructing });
        }
        Ok(table)
    }

    fn read_types(&mut self, items: &[VerificationType], slots: &mut Vec<Type>) -> Result<()> {
        for &item in items {
            let value = match item {
                VerificationType::Top => Type::Top,
                VerificationType::Int => Type::Int,
                VerificationType::Float => Type::Float,
                VerificationType::Double => Type::Double,
                VerificationType::Long => Type::Long,
                VerificationType::Null => Type::Null,
                VerificationType::UninitializedThis => Type::UninitializedThis,
                VerificationType::Object { class } => self.types.of_class(class)?,
                VerificationType::Uninitialized { new_offset } => {
                    ensure!(self.class_made_at(new_offset).is_some(), "a frame names a new at {new_offset}, in vain");
                    Type::Uninitialized(new_offset)
                }
            };
            append(slots, value);
        }
        Ok(())
    }
}

fn frame_at(table: &[Declared], offset: u16) -> Result<&Declared> {
    match table.binary_search_by_key(&offset, |declared| declared.offset) {
        Ok(position) => Ok(&table[position]),
        Err(_) => refuse!("there is no stack map frame at {offset}"),
    }
}

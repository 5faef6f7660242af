//! What each instruction needs of a frame, and what it leaves there (JVMS 4.10.1.9).

use super::frame::Frame;
use super::method::Method;
use super::types::Type;
use super::{Walk, refuse, require};
use crate::bytecode::{Comparison, Instruction, Kind, Operator};
use crate::{BasicType, Result};

/// What an instruction did to the locals. That decides whether its exception handlers need another look.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    None,
    /// The instruction cannot throw once it has changed them.
    Stored,
    /// A constructor may throw before or after its object is initialised.
    Constructed,
}

impl<'a> Method<'_, 'a, '_> {
    /// Applies an instruction whose operands have been checked.
    pub fn apply(&mut self, frame: &mut Frame, offset: u16, instruction: Instruction<'a>) -> Result<Change> {
        use Instruction::*;
        let mut change = Change::None;
        match instruction {
            Nop | Goto(_) => {}
            ConstNull => frame.push(Type::Null),
            ConstInt(_) => frame.push(Type::Int),
            ConstLong(_) => frame.push(Type::Long),
            ConstFloat(_) => frame.push(Type::Float),
            ConstDouble(_) => frame.push(Type::Double),
            Ldc(index) | Ldc2(index) => frame.push(self.constant_type(index)?),
            Load(kind, local) => frame.push(self.load(frame, kind, local)?),
            Increment { local, .. } => drop(self.load(frame, Kind::Int, local)?),
            Store(kind, local) => {
                let value = match (kind, frame.stack.last()) {
                    (Kind::Ref, Some(Type::ReturnAddress(_))) => frame.pop()?,
                    (Kind::Ref, _) => self.pop_reference(frame)?,
                    _ => self.pop(frame, Type::of(kind))?,
                };
                self.spend(usize::from(local).saturating_sub(frame.locals.len()))?;
                frame.store(local.into(), value);
                change = Change::Stored;
            }
            ArrayLoad(element) => {
                let value = self.pop_element(frame, element)?;
                frame.push(value);
            }
            ArrayStore(element) => {
                self.pop(frame, Type::widened(element))?;
                self.pop_element(frame, element)?;
            }
            Pop(slots) => frame.stack.truncate(frame.span(frame.stack.len(), slots)?),
            Dup { slots, under } => {
                let copied = frame.span(frame.stack.len(), slots)?;
                let place = frame.span(copied, under)?;
                frame.stack.extend_from_within(copied..);
                frame.stack[place..].rotate_right(slots.into());
            }
            Swap => {
                let lower = frame.span(frame.span(frame.stack.len(), 1)?, 1)?;
                frame.stack.swap(lower, lower + 1);
            }
            Arithmetic(Operator::Shl | Operator::Shr | Operator::Ushr, kind) => {
                self.compute(frame, &[Type::of(kind), Type::Int], Type::of(kind))?;
            }
            Arithmetic(_, kind) => self.compute(frame, &[Type::of(kind); 2], Type::of(kind))?,
            Negate(kind) => self.compute(frame, &[Type::of(kind)], Type::of(kind))?,
            Convert(from, to) => self.compute(frame, &[Type::of(from)], Type::widened(to))?,
            Compare(Comparison::Long) => self.compute(frame, &[Type::Long; 2], Type::Int)?,
            Compare(Comparison::FloatL | Comparison::FloatG) => self.compute(frame, &[Type::Float; 2], Type::Int)?,
            Compare(Comparison::DoubleL | Comparison::DoubleG) => self.compute(frame, &[Type::Double; 2], Type::Int)?,
            If(..) | Switch(_) => self.pop_all(frame, &[Type::Int])?,
            IfCompare(_, Kind::Ref, _) => (0..2).try_for_each(|_| self.pop_identity(frame))?,
            IfCompare(..) => self.pop_all(frame, &[Type::Int; 2])?,
            IfNull(_) | IfNonNull(_) => drop(self.pop_reference(frame)?),
            Jsr(_) | Ret(_) if self.walk == Walk::StackMaps => refuse!("jsr and ret cannot be used with stack maps"),
            Jsr(subroutine) => frame.push(Type::ReturnAddress(subroutine)),
            Ret(_) => {}
            Return(kind) => self.check_return(frame, kind)?,
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => {
                self.access_field(frame, instruction, index)?;
            }
            Invoke(kind, index) => change = self.call(frame, kind, index)?,
            New(_) => {
                // An object from an earlier turn of a loop must not be initialised along with this one.
                let made = Type::Uninitialized(offset);
                self.spend(frame.size())?;
                require!(!frame.stack.contains(&made), "its last object is still uninitialised on the stack");
                if frame.locals.contains(&made) {
                    frame.replace(|old| old == made, Type::Top);
                    change = Change::Stored;
                }
                frame.push(made);
            }
            NewArray(element) => self.compute(frame, &[Type::Int], Type::PrimitiveArray(element, 1))?,
            NewReferenceArray(class) => {
                let array = self.types.of_class(class)?.array().unwrap_or(Type::Top);
                self.compute(frame, &[Type::Int], array)?;
            }
            NewMultiArray { class, dimensions } => {
                (0..dimensions).try_for_each(|_| self.pop_all(frame, &[Type::Int]))?;
                frame.push(self.types.of_class(class)?);
            }
            ArrayLength => {
                let array = frame.pop()?;
                let is_array = array == Type::Null || array.dimensions() > 0;
                require!(is_array, "Bad type on operand stack: expected an array, found {}", self.types.show(array));
                frame.push(Type::Int);
            }
            Throw => {
                let throwable = self.types.instance("java/lang/Throwable");
                self.pop(frame, throwable)?;
            }
            CheckCast(class) => {
                self.pop(frame, Type::OBJECT)?;
                frame.push(self.types.of_class(class)?);
            }
            InstanceOf(_) => self.compute(frame, &[Type::OBJECT], Type::Int)?,
            MonitorEnter | MonitorExit => self.pop_identity(frame)?,
        }
        let limit = self.code.max_stack;
        require!(frame.stack.len() <= limit.into(), "Operand stack overflow: it has {limit} slots");
        Ok(change)
    }

    /// Pops a value that is assignable to `expected`, and returns its own type.
    pub fn pop(&mut self, frame: &mut Frame, expected: Type) -> Result<Type> {
        let found = frame.pop()?;
        let types = &mut *self.types;
        let fits = types.is_assignable(found, expected)?;
        require!(fits, "Bad type on operand stack: expected {}, found {}", types.show(expected), types.show(found));
        Ok(found)
    }

    /// Pops operands that were pushed in this order.
    pub fn pop_all(&mut self, frame: &mut Frame, operands: &[Type]) -> Result<()> {
        operands.iter().rev().try_for_each(|&operand| self.pop(frame, operand).map(drop))
    }

    fn compute(&mut self, frame: &mut Frame, operands: &[Type], result: Type) -> Result<()> {
        self.pop_all(frame, operands).map(|()| frame.push(result))
    }

    /// Pops a reference that need not be initialised.
    fn pop_reference(&self, frame: &mut Frame) -> Result<Type> {
        let found = frame.pop()?;
        require!(
            found.is_reference(),
            "Bad type on operand stack: expected a reference, found {}",
            self.types.show(found)
        );
        Ok(found)
    }

    /// Pops a reference to compare or lock. Only the older rules need it to be initialised.
    fn pop_identity(&mut self, frame: &mut Frame) -> Result<()> {
        match self.walk {
            Walk::StackMaps => self.pop_reference(frame).map(drop),
            Walk::Inference => self.pop_all(frame, &[Type::OBJECT]),
        }
    }

    fn load(&self, frame: &Frame, kind: Kind, local: u16) -> Result<Type> {
        let found = frame.local(local.into());
        let expected = Type::of(kind);
        let types = &self.types;
        let fits = found == expected || (kind == Kind::Ref && found.is_reference());
        require!(
            fits,
            "Bad local variable type: expected {} in local {local}, found {}",
            types.show(expected),
            types.show(found)
        );
        Ok(found)
    }

    /// Pops an index and an array, and returns the type of the element.
    fn pop_element(&mut self, frame: &mut Frame, element: BasicType) -> Result<Type> {
        self.pop(frame, Type::Int)?;
        let array = frame.pop()?;
        let found = match (element, array) {
            (BasicType::Reference, Type::Null) => Some(Type::Null),
            (BasicType::Reference, _) => array.reference_component(),
            (_, Type::Null) | (BasicType::Byte, Type::PrimitiveArray(BasicType::Boolean, 1)) => {
                Some(Type::widened(element))
            }
            _ => (array == Type::PrimitiveArray(element, 1)).then_some(Type::widened(element)),
        };
        let Some(found) = found else {
            refuse!(
                "Bad type on operand stack: expected an array of {}, found {}",
                element.java_name(),
                self.types.show(array)
            )
        };
        Ok(found)
    }

    fn check_return(&mut self, frame: &mut Frame, kind: Option<Kind>) -> Result<()> {
        match (kind, self.result) {
            (None, None) => {
                let is_early = self.is_constructor && frame.is_constructing;
                require!(!is_early, "the constructor returns before it has called another");
                Ok(())
            }
            (Some(Kind::Ref), Some(result)) if result.is_reference() => self.pop_all(frame, &[result]),
            (Some(kind), Some(result)) if Type::of(kind) == result => self.pop_all(frame, &[result]),
            (_, None) => refuse!("Method does not expect a return value"),
            (_, Some(result)) => refuse!("Method expects a return value of type {}", self.types.show(result)),
        }
    }
}

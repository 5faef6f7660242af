//! The effects of the instructions that use fields and methods.

use super::effects::Change;
use super::frame::Frame;
use super::method::Method;
use super::types::Type;
use super::{refuse, require};
use crate::bytecode::{Instruction, InvokeKind};
use crate::{MemberRef, Result};

impl<'a> Method<'_, 'a, '_> {
    pub fn access_field(&mut self, frame: &mut Frame, instruction: Instruction<'a>, index: u16) -> Result<()> {
        use Instruction::*;
        let field = self.pool.member_ref(index)?;
        let value = self.types.of_value(index, field.descriptor)?;
        let is_write = matches!(instruction, PutField(_) | PutStatic(_));
        if is_write {
            self.pop(frame, value)?;
        }
        match instruction {
            // An inner class stores its outer instance before it calls its superclass's constructor.
            PutField(_) if frame.stack.last() == Some(&Type::UninitializedThis) && self.is_own_field(field) => {
                frame.pop()?;
            }
            GetField(_) => self.pop_receiver(frame, field, "getfield")?,
            PutField(_) => self.pop_receiver(frame, field, "putfield")?,
            _ => {}
        }
        if !is_write {
            frame.push(value);
        }
        Ok(())
    }

    fn is_own_field(&self, field: MemberRef<'a>) -> bool {
        let class = self.types.class;
        field.class == class.name()
            && class.fields.iter().any(|own| own.name == field.name && own.descriptor == field.descriptor)
    }

    fn pop_receiver(&mut self, frame: &mut Frame, member: MemberRef<'a>, mnemonic: &str) -> Result<()> {
        let owner = self.types.of_class(member.class_index)?;
        let receiver = self.pop(frame, owner)?;
        self.types.check_protected(member, receiver, mnemonic)
    }

    pub fn call(&mut self, frame: &mut Frame, kind: InvokeKind, index: u16) -> Result<Change> {
        let method = (kind != InvokeKind::Dynamic).then(|| self.pool.member_ref(index)).transpose()?;
        let descriptor = match method {
            Some(method) => method.descriptor,
            None => self.pool.dynamic_ref(index)?.descriptor,
        };
        let signature = self.types.of_call(index, descriptor)?;
        self.pop_all(frame, &signature.parameters)?;
        match (kind, method) {
            (InvokeKind::Special, Some(method)) if method.name == "<init>" => {
                return self.construct(frame, method).map(|()| Change::Constructed);
            }
            (InvokeKind::Special, _) => self.pop_all(frame, &[self.types.this_type()])?,
            (InvokeKind::Virtual, Some(method)) => self.pop_receiver(frame, method, "invokevirtual")?,
            (InvokeKind::Interface, Some(method)) => {
                let owner = self.types.of_class(method.class_index)?;
                self.pop(frame, owner)?;
            }
            _ => {}
        }
        if let Some(result) = signature.result {
            frame.push(result);
        }
        Ok(Change::None)
    }

    fn construct(&mut self, frame: &mut Frame, constructor: MemberRef<'a>) -> Result<()> {
        let object = frame.pop()?;
        let owner = constructor.class;
        let initialized = match object {
            Type::UninitializedThis => {
                let class = self.types.class;
                let is_related = owner == class.name() || Some(owner) == class.super_name();
                require!(is_related, "{owner} is neither this class nor its superclass");
                frame.is_constructing = false;
                self.types.this_type()
            }
            Type::Uninitialized(offset) => {
                let made = self.class_made_at(offset).unwrap_or_default();
                let name = self.pool.class_name(made)?;
                require!(name == owner, "a new {name} is given to a constructor of {owner}");
                let made = self.types.of_class(made)?;
                self.types.check_protected(constructor, made, "invokespecial")?;
                made
            }
            _ => refuse!(
                "Bad type on operand stack: expected an uninitialised object, found {}",
                self.types.show(object)
            ),
        };
        frame.replace(|old| old == object, initialized);
        self.spend(frame.size())
    }
}

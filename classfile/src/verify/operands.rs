//! Static constraints (JVMS 4.9.1): what must hold of an instruction even if it is never reached.

use super::method::{Marks, Method};
use super::types::Type;
use super::{Walk, refuse, require};
use crate::bytecode::{Instruction, InvokeKind};
use crate::{Constant, MemberRef, Result};

impl<'a> Method<'_, 'a, '_> {
    pub fn check_operands(&mut self, offset: u16, instruction: Instruction<'a>) -> Result<()> {
        use Instruction::*;
        match instruction {
            Load(kind, local) | Store(kind, local) => self.check_local(local, kind.slots())?,
            Increment { local, .. } | Ret(local) => self.check_local(local, 1)?,
            Ldc(index) | Ldc2(index) => {
                let is_wide = self.constant_type(index)?.is_wide();
                require!(is_wide == matches!(instruction, Ldc2(_)), "constant #{index} is of the wrong size");
            }
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => {
                let Some(&Constant::FieldRef { class, .. }) = self.pool.get(index) else {
                    refuse!("constant #{index} is not a field reference")
                };
                let is_static = matches!(instruction, GetStatic(_) | PutStatic(_));
                require!(is_static || self.types.of_class(class)?.dimensions() == 0, "an array has no fields");
            }
            Invoke(kind, index) => self.check_call(offset, kind, index)?,
            New(class) => require!(self.types.of_class(class)?.dimensions() == 0, "new cannot make an array"),
            NewReferenceArray(class) => {
                require!(self.types.of_class(class)?.array().is_some(), "an array of more than 255 dimensions");
            }
            NewMultiArray { class, dimensions } => {
                let array = self.types.of_class(class)?;
                require!(array.dimensions() >= dimensions, "{} lacks {dimensions} dimensions", self.types.show(array));
            }
            CheckCast(class) | InstanceOf(class) => drop(self.types.of_class(class)?),
            Switch(_) if !self.types.class.is_from(7) => {
                let padding = &self.code.bytes[usize::from(offset) + 1..=usize::from(offset | 3)];
                require!(padding.iter().all(|&byte| byte == 0), "the padding of a switch is not zero");
            }
            _ => {}
        }
        for target in instruction.targets() {
            require!(self.has(target, Marks::INSTRUCTION), "branch target {target} is inside an instruction");
            self.mark(target, Marks::BRANCH_TARGET);
        }
        Ok(())
    }

    fn check_local(&self, local: u16, slots: usize) -> Result<()> {
        let locals = self.code.max_locals;
        require!(usize::from(local) + slots <= locals.into(), "local {local} does not fit in {locals} locals");
        Ok(())
    }

    /// The type that loading a constant pushes.
    pub fn constant_type(&mut self, index: u16) -> Result<Type> {
        let class = match self.pool.get(index) {
            Some(Constant::Integer(_)) => return Ok(Type::Int),
            Some(Constant::Float(_)) => return Ok(Type::Float),
            Some(Constant::Long(_)) => return Ok(Type::Long),
            Some(Constant::Double(_)) => return Ok(Type::Double),
            Some(Constant::Dynamic { .. }) => {
                return self.types.of_value(index, self.pool.dynamic_ref(index)?.descriptor);
            }
            Some(Constant::String { .. }) => "java/lang/String",
            Some(Constant::Class { .. }) if self.types.class.is_from(5) => "java/lang/Class",
            Some(Constant::MethodHandle { .. }) => "java/lang/invoke/MethodHandle",
            Some(Constant::MethodType { .. }) => "java/lang/invoke/MethodType",
            _ => refuse!("constant #{index} is not loadable"),
        };
        Ok(self.types.instance(class))
    }

    fn check_call(&mut self, offset: u16, kind: InvokeKind, index: u16) -> Result<()> {
        use InvokeKind::*;
        let in_interface = match (kind, self.pool.get(index)) {
            (Virtual | Special | Static, Some(Constant::MethodRef { .. })) => false,
            (Interface, Some(Constant::InterfaceMethodRef { .. })) => true,
            (Special | Static, Some(Constant::InterfaceMethodRef { .. })) if self.types.class.is_from(8) => true,
            (Dynamic, Some(Constant::InvokeDynamic { .. })) => {
                require!(
                    !self.pool.dynamic_ref(index)?.name.starts_with('<'),
                    "a call site is named as an initialiser"
                );
                return Ok(());
            }
            _ => refuse!("constant #{index} is not a method reference of the kind that this call needs"),
        };
        let method = self.pool.member_ref(index)?;
        if method.name.starts_with('<') {
            require!(kind == Special && method.name == "<init>", "{} cannot be called this way", method.name);
        } else if kind == Special {
            let is_inherited = self.is_special_target(method, in_interface)?;
            require!(is_inherited, "{} is not this class, a superclass or a direct superinterface", method.class);
        } else if kind == Interface {
            let parameters = &self.types.of_call(index, method.descriptor)?.parameters;
            let slots = 1 + parameters.iter().map(|parameter| parameter.slots()).sum::<usize>();
            let count = self.code.bytes[usize::from(offset) + 3];
            require!(slots == count.into(), "invokeinterface counts {count} slots of arguments, not {slots}");
        }
        Ok(())
    }

    fn is_special_target(&mut self, method: MemberRef<'a>, in_interface: bool) -> Result<bool> {
        let class = self.types.class;
        if method.class == class.name() || Some(method.class) == class.super_name() {
            return Ok(true);
        }
        if self.walk == Walk::Inference {
            return Ok(self.types.with_superclass(method.class, |_| ())?.is_some());
        }
        if class.interfaces.iter().any(|&interface| self.pool.class_name(interface) == Ok(method.class)) {
            return Ok(true);
        }
        let owner = self.types.of_class(method.class_index)?;
        Ok(self.types.is_assignable(self.types.this_type(), owner)? && !in_interface)
    }
}

//! One bytecode instruction to register code.

use crease_classfile::bytecode::{Comparison, Instruction};
use crease_classfile::{BasicType, Constant};
use smallvec::SmallVec;

use super::stack::Entry;
use super::{Fault, Lowering, Place};
use crate::layout::code::Kind::{self, Double, Float, Int, Long, Ref};
use crate::layout::code::ops::{BinaryOp, Condition, UnaryOp};
use crate::layout::code::{Inst, InvokeKind, Operand, Reg};

const BAD_ENTRY: Fault = "an instruction names the wrong kind of constant";

impl Lowering<'_> {
    /// `next` is the following instruction, or the fault of needing one.
    pub(super) fn translate(
        &mut self,
        instruction: Instruction<'_>,
        context: usize,
        next: Result<Place, Fault>,
    ) -> Result<(), Fault> {
        let at = |offset| Place { context, offset };
        let stack = &mut self.stack;
        let inst = match instruction {
            Instruction::Nop => return Ok(()),
            Instruction::ConstNull => return self.push(Entry::Const(Ref, 0)),
            Instruction::ConstInt(value) => return self.push(int(value)),
            Instruction::ConstLong(value) => return self.push(Entry::Const(Long, value as u64)),
            Instruction::ConstFloat(value) => return self.push(Entry::Const(Float, value.to_bits().into())),
            Instruction::ConstDouble(value) => return self.push(Entry::Const(Double, value.to_bits())),
            Instruction::Ldc(index) | Instruction::Ldc2(index) => return self.load_constant(index),
            Instruction::Load(kind, slot) => return self.push(Entry::Reg(self.local(slot, kind)?)),
            Instruction::Store(kind, slot) => {
                let local = self.local(slot, kind)?;
                return self.stack.store(local);
            }
            Instruction::Increment { local, by } => {
                let local = self.local(local, Int)?;
                self.stack.vacate(local.index);
                Inst::Binary { op: BinaryOp::Add, dst: local, a: local, b: Operand::Imm(by.into()) }
            }
            Instruction::Pop(slots) => {
                return stack.span(stack.entries.len(), slots).map(|start| stack.entries.truncate(start));
            }
            Instruction::Dup { slots, under } => {
                let start = stack.span(stack.entries.len(), slots)?;
                let (below, copies) = (stack.span(start, under)?, SmallVec::<[_; 2]>::from(&stack.entries[start..]));
                stack.entries.splice(below..below, copies);
                return Ok(());
            }
            Instruction::Swap => {
                let top = stack.span(stack.entries.len(), 1)?;
                return stack.span(top, 1).map(|below| stack.entries.swap(below, top));
            }
            Instruction::Arithmetic(operator, kind) => self.binary(operator.into(), kind, kind)?,
            Instruction::Compare(Comparison::Long) => self.binary(BinaryOp::Compare, Long, Int)?,
            Instruction::Compare(Comparison::FloatL) => self.binary(BinaryOp::Compare, Float, Int)?,
            Instruction::Compare(Comparison::FloatG) => self.binary(BinaryOp::CompareNanGreater, Float, Int)?,
            Instruction::Compare(Comparison::DoubleL) => self.binary(BinaryOp::Compare, Double, Int)?,
            Instruction::Compare(Comparison::DoubleG) => self.binary(BinaryOp::CompareNanGreater, Double, Int)?,
            Instruction::Negate(kind) => self.unary(UnaryOp::Neg, kind, kind)?,
            Instruction::Convert(from, to) => self.convert(from, to)?,
            Instruction::If(condition, target) => self.branch_on_zero(condition, Int, at(target))?,
            Instruction::IfNull(target) => self.branch_on_zero(Condition::Eq, Ref, at(target))?,
            Instruction::IfNonNull(target) => self.branch_on_zero(Condition::Ne, Ref, at(target))?,
            Instruction::IfCompare(condition, kind, target) => {
                stack.settle(2)?;
                let (a, b) = self.pop_operands(kind, kind)?;
                Inst::Branch { condition, a, b, target: self.successor(at(target))? }
            }
            Instruction::Goto(target) => return self.jump(at(target)),
            Instruction::Jsr(subroutine) => {
                // The copy of the subroutine knows where to return, so its return address need only fill a slot.
                stack.entries.push(Entry::Const(Ref, 0));
                let context = self.enter_subroutine(subroutine, next?)?;
                return self.jump(Place { context, offset: subroutine });
            }
            Instruction::Ret(local) => return self.jump(self.return_place(context, local)?),
            Instruction::Switch(switch) => {
                stack.settle(1)?;
                let [value] = stack.pop_regs([Int])?;
                let cases = switch
                    .cases()
                    .map(|(key, target)| Ok((key, self.successor(at(target))?)))
                    .collect::<Result<_, Fault>>()?;
                Inst::Switch { value, cases, default: self.successor(at(switch.default))? }
            }
            Instruction::Return(kind) => self.leave(kind)?,
            Instruction::Throw => Inst::Throw { exception: self.pop(Ref)? },
            Instruction::GetStatic(index) => {
                let kind = self.field_kind(index)?;
                Inst::GetStatic { dst: self.stack.push_result(kind), index }
            }
            Instruction::PutStatic(index) => Inst::PutStatic { value: self.pop(self.field_kind(index)?)?, index },
            Instruction::GetField(index) => {
                let object = self.pop(Ref)?;
                let kind = self.field_kind(index)?;
                Inst::GetField { dst: self.stack.push_result(kind), object, index }
            }
            Instruction::PutField(index) => {
                let kind = self.field_kind(index)?;
                let [object, value] = self.stack.pop_regs([Ref, kind])?;
                Inst::PutField { object, value, index }
            }
            Instruction::ArrayLength => Inst::ArrayLength { array: self.pop(Ref)?, dst: self.stack.push_result(Int) },
            Instruction::ArrayLoad(element) => {
                let [array, position] = stack.pop_regs([Ref, Int])?;
                Inst::ArrayLoad { element, dst: stack.push_result(kind_of(element)?), array, position }
            }
            Instruction::ArrayStore(element) => {
                let [array, position, value] = stack.pop_regs([Ref, Int, kind_of(element)?])?;
                Inst::ArrayStore { element, array, position, value }
            }
            Instruction::Invoke(kind, index) => self.invoke(kind, index)?,
            Instruction::New(index) => Inst::New { index: self.class_index(index)?, dst: self.stack.push_result(Ref) },
            Instruction::NewArray(element) => {
                Inst::NewPrimitiveArray { element, length: self.pop(Int)?, dst: self.stack.push_result(Ref) }
            }
            Instruction::NewReferenceArray(index) => Inst::NewObjectArray {
                index: self.class_index(index)?,
                length: self.pop(Int)?,
                dst: self.stack.push_result(Ref),
            },
            Instruction::NewMultiArray { class, dimensions } => {
                let lengths = stack.pop_all(&vec![Int; dimensions.into()])?;
                Inst::NewMultiArray { index: self.class_index(class)?, lengths, dst: self.stack.push_result(Ref) }
            }
            Instruction::CheckCast(index) => {
                let object = self.pop(Ref)?;
                self.stack.entries.push(Entry::Reg(object));
                Inst::CheckCast { object, index: self.class_index(index)? }
            }
            Instruction::InstanceOf(index) => Inst::InstanceOf {
                index: self.class_index(index)?,
                object: self.pop(Ref)?,
                dst: self.stack.push_result(Int),
            },
            Instruction::MonitorEnter => Inst::MonitorEnter { object: self.pop(Ref)? },
            Instruction::MonitorExit => Inst::MonitorExit { object: self.pop(Ref)? },
        };
        self.stack.insts.push(inst);
        Ok(())
    }

    fn push(&mut self, entry: Entry) -> Result<(), Fault> {
        self.stack.entries.push(entry);
        Ok(())
    }

    fn pop(&mut self, kind: Kind) -> Result<Reg, Fault> {
        self.stack.pop_regs([kind]).map(|[reg]| reg)
    }

    fn local(&self, slot: u16, kind: Kind) -> Result<Reg, Fault> {
        self.registers.get(usize::from(slot)).map(|&index| Reg { index, kind }).ok_or("a local variable out of range")
    }

    fn class_index(&self, index: u16) -> Result<u16, Fault> {
        if let Some(Constant::Class { .. }) = self.pool.get(index) { Ok(index) } else { Err(BAD_ENTRY) }
    }

    fn field_kind(&self, index: u16) -> Result<Kind, Fault> {
        descriptor_kind(self.pool.member_ref(index).map_err(|_| BAD_ENTRY)?.descriptor)
    }

    fn load_constant(&mut self, index: u16) -> Result<(), Fault> {
        let kind = match *self.pool.get(index).ok_or(BAD_ENTRY)? {
            Constant::Integer(value) => return self.push(int(value)),
            Constant::Long(value) => return self.push(Entry::Const(Long, value as u64)),
            Constant::Float(value) => return self.push(Entry::Const(Float, value.to_bits().into())),
            Constant::Double(value) => return self.push(Entry::Const(Double, value.to_bits())),
            Constant::Class { .. }
            | Constant::String { .. }
            | Constant::MethodHandle { .. }
            | Constant::MethodType { .. } => Ref,
            _ => descriptor_kind(self.pool.dynamic_ref(index).map_err(|_| BAD_ENTRY)?.descriptor)?,
        };
        let dst = self.stack.push_result(kind);
        self.stack.insts.push(Inst::LoadConstant { dst, index });
        Ok(())
    }

    /// Pops two operands, the second as an immediate if it can be one.
    fn pop_operands(&mut self, first: Kind, second: Kind) -> Result<(Reg, Operand), Fault> {
        let immediate = match self.stack.entries.last() {
            Some(Entry::Const(Int | Ref, bits)) => Some(*bits as i32),
            Some(Entry::Const(Long, bits)) => i32::try_from(*bits as i64).ok(),
            _ => None,
        };
        match immediate {
            Some(immediate) => self.stack.pop(second).and_then(|_| Ok((self.pop(first)?, Operand::Imm(immediate)))),
            None => self.stack.pop_regs([first, second]).map(|[a, b]| (a, Operand::Reg(b))),
        }
    }

    fn binary(&mut self, op: BinaryOp, kind: Kind, result: Kind) -> Result<Inst, Fault> {
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr);
        let (a, b) = self.pop_operands(kind, if is_shift { Int } else { kind })?;
        Ok(Inst::Binary { op, dst: self.stack.push_result(result), a, b })
    }

    fn unary(&mut self, op: UnaryOp, kind: Kind, result: Kind) -> Result<Inst, Fault> {
        Ok(Inst::Unary { op, src: self.pop(kind)?, dst: self.stack.push_result(result) })
    }

    fn convert(&mut self, from: Kind, to: BasicType) -> Result<Inst, Fault> {
        let op = match to {
            BasicType::Byte => UnaryOp::ToByte,
            BasicType::Char => UnaryOp::ToChar,
            BasicType::Short => UnaryOp::ToShort,
            _ => UnaryOp::Convert(kind_of(to)?),
        };
        self.unary(op, from, kind_of(to)?)
    }

    fn branch_on_zero(&mut self, condition: Condition, kind: Kind, target: Place) -> Result<Inst, Fault> {
        self.stack.settle(1)?;
        let tested = self.pop(kind)?;
        // `lcmp` and the branch on its result become one instruction.
        let (a, b) = match self.stack.producer_of(Entry::Reg(tested)) {
            Some(&mut Inst::Binary { op: BinaryOp::Compare, a, b, .. }) if a.kind == Long => {
                self.stack.insts.pop();
                (a, b)
            }
            _ => (tested, Operand::Imm(0)),
        };
        Ok(Inst::Branch { condition, a, b, target: self.successor(target)? })
    }

    fn invoke(&mut self, kind: InvokeKind, index: u16) -> Result<Inst, Fault> {
        let descriptor = match kind {
            InvokeKind::Dynamic => self.pool.dynamic_ref(index).map(|site| site.descriptor),
            _ => self.pool.member_ref(index).map(|member| member.descriptor),
        };
        let descriptor = descriptor.map_err(|_| BAD_ENTRY)?;
        let has_receiver = !matches!(kind, InvokeKind::Static | InvokeKind::Dynamic);
        let args = self.stack.pop_all(&Kind::of_arguments(descriptor, has_receiver))?;
        let dst =
            Kind::of(BasicType::returned_by(descriptor).ok_or(BAD_ENTRY)?).map(|kind| self.stack.push_result(kind));
        Ok(Inst::Invoke { kind, index, dst, args })
    }

    fn leave(&mut self, kind: Option<Kind>) -> Result<Inst, Fault> {
        if kind != Kind::of(self.method.return_type) {
            return Err("a return of the wrong type");
        }
        // `ireturn` narrows its value, which javac's code, and so the JDK's, never needs.
        let is_trivial = self.method.is_boot || matches!(self.stack.entries.last(), Some(Entry::Const(_, 0 | 1)));
        let narrowing = match self.method.return_type {
            _ if is_trivial => None,
            BasicType::Boolean => Some(self.push(int(1)).and_then(|()| self.binary(BinaryOp::And, Int, Int))?),
            ty @ (BasicType::Byte | BasicType::Char | BasicType::Short) => Some(self.convert(Int, ty)?),
            _ => None,
        };
        self.stack.insts.extend(narrowing);
        let value = kind.map(|kind| self.pop(kind)).transpose()?;
        self.stack.insts.extend(self.lock.map(|object| Inst::MonitorExit { object }));
        Ok(Inst::Return { value })
    }
}

fn int(value: i32) -> Entry {
    Entry::Const(Int, u64::from(value as u32))
}

fn kind_of(ty: BasicType) -> Result<Kind, Fault> {
    Kind::of(ty).ok_or(BAD_ENTRY)
}

fn descriptor_kind(descriptor: &str) -> Result<Kind, Fault> {
    kind_of(BasicType::of(descriptor).ok_or(BAD_ENTRY)?)
}

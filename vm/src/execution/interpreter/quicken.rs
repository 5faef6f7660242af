//! Quickening: choosing an instruction's opcode and operands when it first runs. `op` says what each operand means.

use crease_classfile::{BasicType, Constant};
use smallvec::SmallVec;

use super::op::Op;
use super::slow;
use super::type_counts::TypeCounts;
use super::word::{self, CallSite};
use crate::layout::address_of;
use crate::layout::code::ops::BinaryOp;
use crate::layout::code::{Inst, InvokeKind, Operand, Operands, Pc, Reg, Word};
use crate::runtime::class::{Class, Dispatch, Method};
use crate::runtime::thread::Thread;
use crate::runtime::{Result, unloading};

/// The types of volatile fields, as [`Op::PutVolatile`] numbers them.
pub(super) const FIELD_TYPES: [BasicType; 9] = {
    use BasicType::*;
    [Boolean, Byte, Char, Short, Int, Long, Float, Double, Reference]
};

/// What a word is rewritten to.
#[derive(Clone, Copy)]
pub(super) struct Quickened {
    pub(super) op: Op,
    pub(super) operands: Operands,
}

impl From<Op> for Quickened {
    fn from(op: Op) -> Quickened {
        Quickened { op, operands: Operands::default() }
    }
}

impl Op {
    /// The opcode, with the register that it reads first.
    fn reading(self, register: Reg) -> Quickened {
        Quickened::from(self).b(register.index)
    }

    fn with_x(self, value: u32) -> Quickened {
        Quickened::from(self).x(value)
    }

    /// Until the class is initialised, the instruction takes the slow path and is looked at again.
    fn once_initialised(self, class: &Class) -> Op {
        if class.is_initialised() { self } else { Op::Relink }
    }
}

impl Quickened {
    fn b(mut self, value: u16) -> Quickened {
        self.operands.b = value;
        self
    }

    fn c(mut self, value: u16) -> Quickened {
        self.operands.c = value;
        self
    }

    fn x(mut self, value: u32) -> Quickened {
        self.operands.x = value;
        self
    }

    fn y(mut self, value: u32) -> Quickened {
        self.operands.y = value;
        self
    }
}

/// Resolves what the instruction names.
pub(super) fn quicken(thread: &mut Thread, method: &'static Method, pc: Pc, inst: &Inst) -> Result<Quickened> {
    unloading::make_room_to_link(thread)?;
    let class = method.class();
    Ok(match *inst {
        Inst::Const { bits, .. } => number(bits),
        Inst::LoadOwnClass { .. } => number(class.mirror.bits().into()),
        Inst::LoadConstant { index, .. } => constant(thread, class, index)?,
        Inst::Move { src, .. } => Op::Move.reading(src),
        Inst::Unary { op, src, .. } => Op::unary(op, src.kind).reading(src),
        Inst::Binary { op, a: left, b: right, .. } => binary(op, left, right),

        Inst::Goto { target } => Op::Goto.with_x(distance(pc, target)),
        Inst::Branch { condition, a: left, b: right, target } => {
            let forms = Op::branch(condition, left.kind);
            let test = match right {
                Operand::Reg(register) => forms.register.reading(register),
                Operand::Imm(value) => Quickened::from(forms.immediate).b(value as u16).c((value >> 16) as u16),
            };
            test.x(distance(pc, target))
        }
        Inst::Switch { ref cases, default, .. } => switch(class, pc, cases, default),
        Inst::Return { value: Some(value) } => Op::Return.reading(value),
        Inst::Return { value: None } => Op::ReturnVoid.into(),
        Inst::Invoke { kind, index, ref args, .. } => call(thread, method, pc, kind, index, args)?,
        Inst::Throw { .. } | Inst::NewMultiArray { .. } => Op::Slow.into(),

        Inst::GetField { object, .. } => {
            let field = Class::link_field_site(thread, method, inst)?;
            Op::load(field.ty()).field.reading(object).x(field.offset())
        }
        Inst::PutField { object, .. } => {
            let field = Class::link_field_site(thread, method, inst)?;
            let op = if field.is_volatile() { Op::PutVolatile } else { Op::store(field.ty()).field };
            op.reading(object).c(type_number(field.ty())).x(field.offset())
        }
        Inst::GetStatic { .. } | Inst::PutStatic { .. } => {
            let field = Class::link_field_site(thread, method, inst)?;
            let op = match inst {
                Inst::GetStatic { .. } => Op::load(field.ty()).static_field,
                _ if field.is_volatile() => Op::PutStaticVolatile,
                _ => Op::store(field.ty()).static_field,
            };
            let address = field.class().mirror_address() + field.offset();
            op.once_initialised(field.class()).with_x(address).c(type_number(field.ty()))
        }
        Inst::ArrayLength { array, .. } => Op::ArrayLength.reading(array),
        Inst::ArrayLoad { element, array, position, .. } => Op::load(element).element.reading(array).c(position.index),
        Inst::ArrayStore { element, array, position, .. } => {
            let counts = if element == BasicType::Reference { new_type_counts(class) } else { 0 };
            Op::store(element).element.reading(array).c(position.index).y(counts)
        }

        Inst::New { index, .. } => {
            let made = slow::link_new(thread, class, index)?;
            let op = if made.has_finalizer { Op::Slow } else { Op::New };
            op.once_initialised(made).with_x(made.address())
        }
        Inst::NewPrimitiveArray { element, length, .. } => {
            Op::NewArray.reading(length).x(Class::primitive_array(element).address())
        }
        Inst::NewObjectArray { index, length, .. } => {
            let array_class = class.resolve_class(thread, index)?.array_class(thread);
            Op::NewArray.reading(length).x(array_class.address())
        }
        Inst::CheckCast { object, index } | Inst::InstanceOf { object, index, .. } => {
            let op = if inst.dst().is_some() { Op::InstanceOf } else { Op::CheckCast };
            let target = class.resolve_class(thread, index)?;
            op.reading(object).x(target.address()).y(new_type_counts(class))
        }
        Inst::MonitorEnter { object } => Op::MonitorEnter.reading(object),
        Inst::MonitorExit { object } => Op::MonitorExit.reading(object),
    })
}

/// In bytes, between two words.
fn distance(from: Pc, to: Pc) -> u32 {
    to.wrapping_sub(from).wrapping_mul(size_of::<Word>() as u32)
}

fn number(bits: u64) -> Quickened {
    Op::Const.with_x(bits as u32).y((bits >> 32) as u32)
}

fn binary(op: BinaryOp, left: Reg, right: Operand) -> Quickened {
    match right {
        Operand::Reg(register) => Op::binary(op, left.kind).register.reading(left).c(register.index),
        // Additions are fused with their neighbours, and subtractions are not.
        Operand::Imm(value) if op == BinaryOp::Sub && value != i32::MIN => {
            binary(BinaryOp::Add, left, Operand::Imm(-value))
        }
        Operand::Imm(value) => Op::binary(op, left.kind).immediate.reading(left).x(value as u32),
    }
}

/// `cases` are sorted by key.
fn switch(class: &Class, pc: Pc, cases: &[(i32, Pc)], default: Pc) -> Quickened {
    let keys: Vec<i32> = cases.iter().map(|&(key, _)| key).collect();
    let is_dense = keys.array_windows().all(|&[key, next]| key.checked_add(1) == Some(next));

    let mut table = Vec::new();
    if !is_dense {
        table.extend(keys.iter().map(|&key| key as u32));
    }
    table.extend(cases.iter().map(|&(_, target)| distance(pc, target)));
    table.push(distance(pc, default));
    // A counter for each jump.
    table.resize(table.len() + cases.len() + 1, 0);
    let table = class.arena().place_all(table.into_iter());

    let op = if is_dense { Op::DenseSwitch } else { Op::SparseSwitch };
    let first_key = keys.first().copied().unwrap_or(0);
    op.with_x(first_key as u32).c(keys.len() as u16).y(address_of(table))
}

fn call(
    thread: &mut Thread,
    caller: &'static Method,
    pc: Pc,
    kind: InvokeKind,
    index: u16,
    args: &[Reg],
) -> Result<Quickened> {
    let target = Class::link_call(thread, caller, pc, kind, index)?;
    let callee = target.method;
    let holder = callee.class();

    let is_object_constructor = callee.is_constructor() && holder.superclass().is_none() && !callee.is_native();
    if is_object_constructor {
        // It is not called, but the compiler must see that it has run.
        let words = &callee.runnable().expect("it only returns").words;
        // SAFETY: this opcode has no operands.
        unsafe { word::rewrite(words, 0, Op::ReturnVoid, Operands::default()) };
        return Ok(Op::Nop.into());
    }

    let spare = caller.linked_runnable().code.register_count;
    let has_appendix = target.appendix.is_some();
    let call = match target.dispatch {
        Dispatch::Virtual(index) => Op::InvokeVirtual.with_x(callee.address()).c(index),
        Dispatch::Interface(index) => Op::InvokeInterface.with_x(holder.address()).c(index),
        Dispatch::Direct if target.required_interface.is_some() => Op::InvokeChecked.with_x(callee.address()),
        Dispatch::Direct if !callee.is_static() && !has_appendix => Op::InvokeDirect.with_x(callee.address()),
        Dispatch::Direct if !holder.is_initialised() => return Ok(Op::Relink.into()),
        Dispatch::Direct if has_appendix => Op::InvokeWithAppendix.with_x(callee.address()).c(spare),
        Dispatch::Direct => Op::InvokeStatic.with_x(callee.address()),
    };

    let mut registers: SmallVec<[u16; 8]> = args.iter().map(|arg| arg.index).collect();
    let receiver = registers.first().copied().unwrap_or(0);
    if has_appendix {
        registers.push(spare);
    }
    Ok(call.b(receiver).y(address_of(CallSite::create(caller.class().arena(), &registers, &target))))
}

fn constant(thread: &mut Thread, class: &'static Class, index: u16) -> Result<Quickened> {
    let op = match class.constants().get(index) {
        Some(Constant::Class { .. }) => Op::LoadClassLiteral,
        Some(Constant::String { .. }) => Op::LoadStringLiteral,
        _ => {
            class.resolve_constant(thread, index)?;
            return Ok(match class.resolved_constant(index).expect("just resolved") {
                Ok(bits) => number(bits),
                Err(root) => Op::LoadRoot.with_x(root.address()),
            });
        }
    };
    let (slot, id) = class.table_slot(index);
    Ok(op.with_x(address_of(slot)).b(id))
}

fn type_number(ty: BasicType) -> u16 {
    FIELD_TYPES.iter().position(|known| *known == ty).expect("no field is void") as u16
}

fn new_type_counts(class: &Class) -> u32 {
    address_of(class.arena().place(TypeCounts::default()))
}

//! Rewriting a word when its instruction first runs.
#![forbid(unsafe_code)]

use crease_classfile::{BasicType, Constant};

use super::op::Op;
use super::profile::TypeCounts;
use super::slow;
use super::word::{self, CallSite, Operands, Word};
use crate::class::{Class, Dispatch, Method};
use crate::code::ops::BinaryOp;
use crate::code::{Inst, Operand, Pc, Reg};

use crate::thread::Thread;
use crate::{Result, memory};

/// The types of volatile fields, as [`Op::PutVolatile`] numbers them.
pub(super) const FIELD_TYPES: [BasicType; 9] = {
    use BasicType::*;
    [Boolean, Byte, Char, Short, Int, Long, Float, Double, Reference]
};

/// A word's `a`: the register written, stored or first tested. `spare` takes a result that nothing wants.
pub(super) fn first_operand(inst: &Inst, spare: u16) -> u16 {
    match inst {
        Inst::Branch { a: reg, .. }
        | Inst::Switch { value: reg, .. }
        | Inst::PutField { value: reg, .. }
        | Inst::PutStatic { value: reg, .. }
        | Inst::ArrayStore { value: reg, .. } => reg.index,
        _ => inst.dst().map_or(spare, |dst| dst.index),
    }
}

/// Resolves what the instruction names, and packs it.
pub(super) fn pack(thread: &mut Thread, method: &'static Method, pc: Pc, inst: &Inst) -> Result<(Op, Operands)> {
    let class = method.class();
    let none = Operands::default();
    let from = |reg: Reg| Operands { b: reg.index, ..none };
    let jump = |target: Pc| target.wrapping_sub(pc).wrapping_mul(size_of::<Word>() as u32);
    let once_initialised = |class: &Class, op| if class.is_initialised() { op } else { Op::Relink };
    Ok(match *inst {
        Inst::Const { bits, .. } => (Op::Const, Operands { x: bits as u32, y: (bits >> 32) as u32, ..none }),
        Inst::LoadOwnClass { .. } => (Op::Const, Operands { x: class.mirror_address(), ..none }),
        Inst::Move { src, .. } => (Op::Move, from(src)),
        Inst::Unary { op, src, .. } => (Op::unary(op, src.kind), from(src)),
        Inst::Binary { op, a, b: Operand::Reg(b), .. } => {
            (Op::binary(op, a.kind)[0], Operands { c: b.index, ..from(a) })
        }
        Inst::Binary { op: BinaryOp::Sub, a, b: Operand::Imm(b), .. } if b != i32::MIN => {
            (Op::binary(BinaryOp::Add, a.kind)[1], Operands { x: -b as u32, ..from(a) })
        }
        Inst::Binary { op, a, b: Operand::Imm(b), .. } => {
            (Op::binary(op, a.kind)[1], Operands { x: b as u32, ..from(a) })
        }
        Inst::Goto { target } => (Op::Goto, Operands { x: jump(target), ..none }),
        Inst::Branch { condition, a, b: Operand::Reg(b), target } => {
            (Op::branch(condition, a.kind)[0], Operands { x: jump(target), ..from(b) })
        }
        Inst::Branch { condition, a, b: Operand::Imm(b), target } => {
            (Op::branch(condition, a.kind)[1], Operands { b: b as u16, c: (b >> 16) as u16, x: jump(target), y: 0 })
        }
        Inst::Switch { ref cases, default, .. } => {
            let is_dense = cases.windows(2).all(|pair| pair[0].0.checked_add(1) == Some(pair[1].0));
            let keys = cases.iter().filter(|_| !is_dense).map(|(key, _)| *key as u32);
            let table: Vec<u32> =
                keys.chain(cases.iter().map(|(_, target)| jump(*target))).chain([jump(default)]).collect();
            let y = memory::address_of(memory::leak_all(table.into_iter()));
            let operands =
                Operands { c: cases.len() as u16, x: cases.first().map_or(0, |(key, _)| *key as u32), y, ..none };
            (if is_dense { Op::DenseSwitch } else { Op::SparseSwitch }, operands)
        }
        Inst::Return { value } => value.map_or((Op::ReturnVoid, none), |value| (Op::Return, from(value))),
        Inst::Throw { .. } | Inst::NewMultiArray { .. } => (Op::Slow, none),
        Inst::LoadConstant { index, .. } => constant(thread, class, index)?,
        Inst::GetField { object, .. } => {
            let field = Class::link_field_site(thread, method, inst)?;
            (Op::load(field.ty())[0], Operands { x: field.offset(), ..from(object) })
        }
        Inst::PutField { object, .. } => {
            let field = Class::link_field_site(thread, method, inst)?;
            let op = if field.is_volatile() { Op::PutVolatile } else { Op::store(field.ty())[0] };
            (op, Operands { c: type_number(field.ty()), x: field.offset(), ..from(object) })
        }
        Inst::GetStatic { .. } | Inst::PutStatic { .. } => {
            let field = Class::link_field_site(thread, method, inst)?;
            let op = match inst {
                Inst::GetStatic { .. } => Op::load(field.ty())[1],
                _ if field.is_volatile() => Op::PutStaticVolatile,
                _ => Op::store(field.ty())[1],
            };
            let address = field.class().mirror_address() + field.offset();
            (once_initialised(field.class(), op), Operands { c: type_number(field.ty()), x: address, ..none })
        }
        Inst::ArrayLength { array, .. } => (Op::ArrayLength, from(array)),
        Inst::ArrayLoad { element, array, position, .. } => {
            (Op::load(element)[2], Operands { c: position.index, ..from(array) })
        }
        Inst::ArrayStore { element, array, position, .. } => {
            let y = if element == BasicType::Reference { new_type_counts() } else { 0 };
            (Op::store(element)[2], Operands { c: position.index, y, ..from(array) })
        }
        Inst::New { index, .. } => {
            let class = slow::link_new(thread, class, index)?;
            (
                once_initialised(class, if class.has_finalizer { Op::Slow } else { Op::New }),
                Operands { x: class.address(), ..none },
            )
        }
        Inst::NewPrimitiveArray { element, length, .. } => {
            (Op::NewArray, Operands { x: Class::primitive_array(element).address(), ..from(length) })
        }
        Inst::NewObjectArray { index, length, .. } => (
            Op::NewArray,
            Operands { x: class.resolve_class(thread, index)?.array_class(thread).address(), ..from(length) },
        ),
        Inst::CheckCast { object, index } | Inst::InstanceOf { object, index, .. } => {
            let op = if inst.dst().is_some() { Op::InstanceOf } else { Op::CheckCast };
            (op, Operands { x: class.resolve_class(thread, index)?.address(), y: new_type_counts(), ..from(object) })
        }
        Inst::MonitorEnter { object } => (Op::MonitorEnter, from(object)),
        Inst::MonitorExit { object } => (Op::MonitorExit, from(object)),
        Inst::Invoke { kind, index, ref args, .. } => {
            let target = Class::link_call(thread, method, pc, kind, index)?;
            let (callee, holder) = (target.method.address(), target.method.class());
            if target.method.is_constructor() && holder.superclass().is_none() && !target.method.is_native() {
                // To the compiler it has still run.
                word::link(&target.method.runnable().expect("it only returns").words, 0, Op::ReturnVoid, none);
                return Ok((Op::Nop, none));
            }
            let spare = method.linked_runnable().code.register_count;
            let (op, x, c) = match target.dispatch {
                Dispatch::Virtual(index) => (Op::InvokeVirtual, callee, index),
                Dispatch::Interface(index) => (Op::InvokeInterface, holder.address(), index),
                Dispatch::Direct if target.required_interface.is_some() => (Op::InvokeChecked, callee, 0),
                Dispatch::Direct if !target.method.is_static() && target.appendix.is_none() => {
                    (Op::InvokeDirect, callee, 0)
                }
                Dispatch::Direct if !holder.is_initialised() => return Ok((Op::Relink, none)),
                Dispatch::Direct => {
                    (if target.appendix.is_some() { Op::InvokeWithAppendix } else { Op::InvokeStatic }, callee, spare)
                }
            };
            let y =
                CallSite::create(args, target.appendix.map(|appendix| (appendix, spare)), target.required_interface);
            (op, Operands { b: args.first().map_or(0, |receiver| receiver.index), c, x, y })
        }
    })
}

fn constant(thread: &mut Thread, class: &'static Class, index: u16) -> Result<(Op, Operands)> {
    let none = Operands::default();
    let op = match class.constants().get(index) {
        Some(Constant::Class { .. }) => Op::LoadClassLiteral,
        Some(Constant::String { .. }) => Op::LoadStringLiteral,
        _ => {
            class.resolve_constant(thread, index)?;
            return Ok(match class.resolved_constant(index).expect("just resolved") {
                Ok(bits) => (Op::Const, Operands { x: bits as u32, y: (bits >> 32) as u32, ..none }),
                Err(root) => (Op::LoadRoot, Operands { x: root.address(), ..none }),
            });
        }
    };
    let (slot, id) = class.table_slot(index);
    Ok((op, Operands { b: id, x: memory::address_of(slot), ..none }))
}

fn type_number(ty: BasicType) -> u16 {
    FIELD_TYPES.iter().position(|known| *known == ty).expect("no field is void") as u16
}

fn new_type_counts() -> u32 {
    memory::address_of(memory::leak_with_tail::<_, u8>(TypeCounts::default(), &[]))
}

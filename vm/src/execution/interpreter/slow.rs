//! The complete meaning of each instruction that can link, collect, block or throw. The dispatch loop and compiled
//! code do the usual case themselves, and come here for the rest.

use std::sync::atomic::Ordering::Relaxed;

use crease_classfile::BasicType;
use smallvec::SmallVec;

use crate::execution::call::{call_raw, with_arguments};
use crate::heap::{Handle, Value};
use crate::layout::code::{Inst, InvokeKind, Operand, Pc, Reg, ops};
use crate::runtime::class::{Class, Dispatch, Method};
use crate::runtime::thread::{Thread, monitor};
use crate::runtime::{Error, Result, Thrown};

/// Runs the instruction at `pc`. `read` gives the value of each register that it reads, with its position among them.
///
/// # Safety
/// `read` gives values of the registers' kinds, as of the last safepoint. The caller's Rust frames are as
/// [`call_raw`] needs them.
pub(crate) unsafe fn execute(
    thread: &mut Thread,
    method: &'static Method,
    pc: Pc,
    read: impl Fn(usize, Reg) -> u64,
) -> Result<u64> {
    let inst = method.linked_runnable().code.inst(pc);
    if let Inst::LoadConstant { index, .. } = *inst {
        // A literal comes here each time it misses its table, so it is spared the work of gathering no operands.
        return method.class().resolve_constant(thread, index).map(|constant| constant.bits(thread));
    }
    let mut operands = SmallVec::<[Value; 8]>::new();
    inst.for_each_use(|reg| {
        // SAFETY: by the contract.
        operands.push(unsafe { Value::from_bits(thread, Some(reg.kind), read(operands.len(), reg)) })
    });
    // SAFETY: by the contract.
    unsafe {
        match *inst {
            Inst::Invoke { kind, index, .. } => invoke(thread, method, pc, kind, index, operands),
            Inst::MonitorEnter { .. } => {
                let object = non_null(thread, operands[0])?;
                monitor::enter_or_unmount(thread, object);
                Ok(0)
            }
            _ => evaluate(thread, method, inst, &operands).map(|result| result.bits(thread)),
        }
    }
}

/// # Safety
/// As for [`execute`], and these are the call's operands.
unsafe fn invoke(
    thread: &mut Thread,
    caller: &'static Method,
    pc: Pc,
    kind: InvokeKind,
    index: u16,
    mut operands: SmallVec<[Value; 8]>,
) -> Result<u64> {
    let target = Class::link_call(thread, caller, pc, kind, index)?;
    operands.extend(target.appendix.map(|appendix| appendix.handle().into()));
    let mut callee = target.method;
    if !callee.is_static() {
        let receiver = non_null(thread, operands[0])?.get(thread).class();
        target.check_receiver(kind, receiver).map_err(|failure| failure.throw(thread))?;
        if !matches!(target.dispatch, Dispatch::Direct) {
            callee = thread.select(receiver, callee)?;
        }
    }
    let kinds = callee.parameters().iter().map(|kind| Some(*kind));
    assert!(operands.iter().map(|operand| operand.kind()).eq(kinds), "wrong arguments for {callee}");
    with_arguments(operands.len(), |args| {
        // This uses the operands up, so a continuation that yields in the call leaks nothing.
        for (arg, operand) in args.iter_mut().zip(operands) {
            *arg = operand.bits(thread);
        }
        // SAFETY: by the contract; the arguments are of the method's kinds, and were just read.
        unsafe { call_raw(thread, callee, args) }
    })
}

fn evaluate<'s>(
    thread: &mut Thread<'s>,
    method: &'static Method,
    inst: &Inst,
    operands: &[Value],
) -> Result<Value<'s>> {
    let class = method.class();
    match *inst {
        Inst::Binary { op, dst, a, b } => {
            let right = if let Operand::Imm(value) = b { value as u64 } else { operands[1].bits(thread) };
            let bits = ops::binary(op, a.kind, operands[0].bits(thread), right)
                .ok_or_else(|| thread.throw(Error::Arithmetic, "/ by zero"))?;
            // SAFETY: a number's bits are valid at any time.
            Ok(unsafe { Value::from_bits(thread, Some(dst.kind), bits) })
        }
        Inst::Throw { .. } => {
            let exception = non_null(thread, operands[0])?;
            Err(thread.throw_object(exception.get(thread)))
        }

        Inst::GetField { .. } | Inst::PutField { .. } | Inst::GetStatic { .. } | Inst::PutStatic { .. } => {
            let field = Class::link_field_site(thread, method, inst)?;
            let holder = if field.is_static() { field.class().mirror() } else { non_null(thread, operands[0])? };
            if inst.dst().is_some() {
                return Ok(field.get(thread, holder.get(thread)));
            }
            field.set(thread, holder.get(thread), operands[operands.len() - 1]);
            Ok(Value::Void)
        }
        Inst::ArrayLength { .. } => Ok(Value::Int(non_null(thread, operands[0])?.get(thread).length() as i32)),
        Inst::ArrayLoad { .. } | Inst::ArrayStore { .. } => {
            let array = non_null(thread, operands[0])?;
            access_element(thread, array, operands[1].int(), operands.get(2).copied())
        }
        Inst::New { index, .. } => {
            link_new(thread, class, index).and_then(|class| thread.new_instance(class)).map(Value::from)
        }
        Inst::NewPrimitiveArray { element, .. } => {
            thread.new_array(Class::primitive_array(element), operands[0].int()).map(Value::from)
        }
        Inst::NewObjectArray { index, .. } => {
            let array_class = class.resolve_class(thread, index)?.array_class(thread);
            thread.new_array(array_class, operands[0].int()).map(Value::from)
        }
        Inst::NewMultiArray { index, .. } => {
            let array_class = class.resolve_class(thread, index)?;
            if !(1..=array_class.dimensions()).contains(&operands.len()) {
                return Err(
                    thread.throw(Error::Verify, format_args!("{array_class} cannot take {} lengths", operands.len()))
                );
            }
            thread
                .new_multi_array(array_class, &operands.iter().map(|length| length.int()).collect::<Vec<_>>())
                .map(Value::from)
        }
        Inst::CheckCast { index, .. } | Inst::InstanceOf { index, .. } => {
            let Some(object) = operands[0].reference() else { return Ok(false.into()) };
            let target = class.resolve_class(thread, index)?;
            let actual = object.get(thread).class();
            match actual.is_subtype_of(target) {
                false if inst.dst().is_none() => Err(throw_class_cast(thread, actual, target)),
                passes => Ok(passes.into()),
            }
        }
        Inst::MonitorExit { .. } => {
            non_null(thread, operands[0]).and_then(|object| monitor::exit(thread, object)).map(|()| Value::Void)
        }
        _ => unreachable!("{inst:?} has no slow path"),
    }
}

/// Resolves and initialises the class of a `new`.
pub(super) fn link_new(thread: &mut Thread, user: &'static Class, index: u16) -> Result<&'static Class> {
    let class = user.resolve_class(thread, index)?;
    if !class.is_instantiable() {
        return Err(thread.throw(Error::Instantiation, class));
    }
    class.initialise(thread).map(|()| class)
}

fn non_null<'s>(thread: &mut Thread, value: Value<'s>) -> Result<Handle<'s>> {
    value.reference().ok_or_else(|| thread.throw_bare(Error::NullPointer))
}

/// Loads an element, or stores `value` in it.
fn access_element<'s>(
    thread: &mut Thread<'s>,
    array: Handle,
    position: i32,
    value: Option<Value>,
) -> Result<Value<'s>> {
    let (length, component) =
        (array.get(thread).length(), array.get(thread).class().component().expect("it has a length"));
    if position as u32 >= length {
        return Err(thread
            .throw(Error::ArrayIndexOutOfBounds, format_args!("Index {position} out of bounds for length {length}")));
    }
    let ty = component.basic_type();
    let position = position as u32;
    let Some(value) = value else {
        // SAFETY: the array has that element.
        return Ok(unsafe {
            let bits = array.get(thread).load_element(ty, position, Relaxed);
            Value::from_bits(thread, crate::layout::code::Kind::of(ty), bits)
        });
    };
    if ty == BasicType::Reference
        && let Some(class) = value.reference().map(|object| object.get(thread).class())
        && !class.is_subtype_of(component)
    {
        return Err(thread.throw(Error::ArrayStore, class));
    }
    // SAFETY: the array has that element, and the value fits it.
    unsafe { array.get(thread).store_element(ty, position, value.bits(thread), Relaxed) };
    Ok(Value::Void)
}

fn throw_class_cast(thread: &mut Thread, actual: &Class, target: &Class) -> Thrown {
    let homes = actual.homes(target);
    thread.throw(Error::ClassCast, format_args!("class {actual} cannot be cast to class {target} ({homes})"))
}

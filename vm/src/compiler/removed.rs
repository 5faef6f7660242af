//! The objects that a compiler has done without, and making them when their frames go on in the interpreter.

use std::sync::atomic::Ordering::Relaxed;

use crease_classfile::BasicType;

use super::DeoptPoint;
use crate::Result;
use crate::class::{Class, Method};
use crate::code::{Inst, Kind};
use crate::heap::object::DATA_OFFSET;
use crate::heap::{Handle, Value};
use crate::thread::{Thread, monitor};

/// How an object is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blueprint {
    Instance(&'static Class),
    Array(&'static Class, u32),
    /// By this `valueOf`, which may give an object from its cache.
    Box(&'static Method),
}

impl Blueprint {
    pub fn class(self) -> &'static Class {
        match self {
            Blueprint::Instance(class) | Blueprint::Array(class, _) => class,
            Blueprint::Box(method) => method.class(),
        }
    }

    /// The offset and type of each field or element.
    pub fn slots(self) -> Vec<(u32, BasicType)> {
        if let Blueprint::Array(class, length) = self {
            let ty = class.component().expect("it is an array class").basic_type();
            return (0..length).map(|index| (DATA_OFFSET + index * ty.size() as u32, ty)).collect();
        }
        let fields = self.class().ancestry().flat_map(Class::fields).filter(|field| !field.is_static());
        fields.map(|field| (field.offset(), field.ty())).collect()
    }
}

/// Positions count the values in a deopt point's buffer.
pub struct RemovedObject {
    pub blueprint: Blueprint,
    /// Of its first slot's value. The others follow.
    pub start: usize,
    /// Of how many times the thread has locked it.
    pub lock_count: Option<usize>,
    /// Those that refer to it, whatever they hold.
    pub mentions: Vec<usize>,
}

/// Makes the objects, and gives the values of the registers and the result alone. If there is no room for them, the
/// frames cannot go on: their locks are released, and their caller gets the error.
///
/// # Safety
/// `values` are laid out as `point` says, and were written since the last safepoint. So are those returned.
pub(super) unsafe fn restore(thread: &mut Thread, point: &DeoptPoint, values: &[u64]) -> Result<Vec<u64>> {
    let mut kinds = vec![Kind::Long; values.len()];
    let mut kept = Vec::new();
    let mut locks = Vec::new();
    let mut start = 0;
    for frame in &point.frames {
        let code = frame.scope.method.code().expect("it was compiled from its code");
        let handlers = || code.handlers_at(frame.scope.pc).filter(|handler| handler.catch_type.is_none());
        for (position, &reg) in (start..).zip(&frame.registers) {
            kinds[position] = reg.kind;
            kept.push(position);
            // The handler that guards a lock keeps the exception, and then unlocks.
            let unlocks = |target| {
                code.insts[target as usize..].iter().take(2).any(|inst| *inst == Inst::MonitorExit { object: reg })
            };
            locks.extend(handlers().any(|handler| unlocks(handler.target)).then_some(position));
        }
        start += frame.registers.len() + frame.extra;
        if start + 1 == values.len() && std::ptr::eq(frame, &point.frames[point.frames.len() - 1]) {
            let result = code.inst(frame.scope.pc).dst().filter(|_| thread.exception().is_none());
            kinds[start] = result.map_or(Kind::Long, |reg| reg.kind);
            kept.push(start);
        }
    }
    for object in &point.objects {
        for (position, (_, ty)) in (object.start..).zip(object.blueprint.slots()) {
            kinds[position] = Kind::of(ty).expect("no slot is void");
        }
    }
    thread.scope(|thread| {
        // SAFETY: by the contract.
        let held = |(kind, bits): (&Kind, &u64)| unsafe { Value::from_bits(thread, Some(*kind), *bits) };
        let mut values: Vec<Value> = kinds.iter().zip(values).map(held).collect();
        let exception = thread.take_exception();
        let made: Result<Vec<Handle>> = point.objects.iter().map(|object| make(thread, object, &values)).collect();
        let made = made.inspect_err(|_| {
            for lock in locks.iter().filter_map(|&position| values[position].reference()) {
                monitor::try_exit(thread, lock.get(thread));
            }
        })?;
        for (object, &handle) in point.objects.iter().zip(&made) {
            object.mentions.iter().for_each(|&position| values[position] = handle.into());
        }
        point.objects.iter().zip(made).for_each(|(object, handle)| fill(thread, object, handle, &values));
        exception.inspect(|exception| _ = thread.throw_object(exception.get(thread)));
        Ok(kept.iter().map(|&position| values[position].bits(thread)).collect())
    })
}

fn make(thread: &mut Thread, object: &RemovedObject, values: &[Value]) -> Result<Handle> {
    match object.blueprint {
        Blueprint::Instance(class) => thread.new_instance(class),
        Blueprint::Array(class, length) => thread.new_array(class, length as i32),
        Blueprint::Box(method) => {
            // The frames may be leaving because the stack is full.
            let boxed = thread.with_stack_reserve(|thread| thread.call(method, &[values[object.start]]))?;
            Ok(boxed.reference().expect("valueOf gives a box"))
        }
    }
}

fn fill(thread: &mut Thread, object: &RemovedObject, handle: Handle, values: &[Value]) {
    if !matches!(object.blueprint, Blueprint::Box(_)) {
        for ((offset, ty), value) in object.blueprint.slots().into_iter().zip(&values[object.start..]) {
            // SAFETY: the object has this slot, and the value was stored in it by type-correct code.
            unsafe { handle.get(thread).store_as(ty, offset, value.bits(thread), Relaxed) };
        }
    }
    for _ in 0..object.lock_count.map_or(0, |position| values[position].bits(thread) as u32) {
        monitor::enter(thread, handle);
    }
}

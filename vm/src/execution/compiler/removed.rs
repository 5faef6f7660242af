//! Making the objects that a compiler has done without, when their frames go on in the interpreter.

use std::sync::atomic::Ordering::Relaxed;

use crease_classfile::BasicType;

use crate::heap::{Handle, Value};
use crate::layout::code::Kind;
use crate::runtime::Result;
use crate::runtime::compiled::{Blueprint, DeoptFrame, DeoptPoint, RemovedObject, Resume, Scope, VectorBlueprint};
use crate::runtime::thread::{Thread, monitor};

/// What each position in a deopt point's buffer holds.
struct Contents {
    /// A position that holds no reference may be given as `Long`.
    kinds: Vec<Kind>,
    /// Those of the frames' registers, and then of the result.
    for_interpreter: Vec<usize>,
    /// Those of the objects that the frames have locked.
    locks: Vec<usize>,
}

impl Contents {
    fn of(point: &DeoptPoint, length: usize, is_throwing: bool) -> Contents {
        let mut contents = Contents { kinds: vec![Kind::Long; length], for_interpreter: Vec::new(), locks: Vec::new() };
        let mut start = 0;
        for (depth, frame) in point.frames.iter().enumerate() {
            let is_innermost = depth + 1 == point.frames.len();
            let locked = locked_registers(frame, is_innermost && point.resume == Resume::After && !is_throwing);
            for (position, &register) in (start..).zip(&frame.registers) {
                contents.kinds[position] = register.kind;
                contents.for_interpreter.push(position);
                if locked.contains(&register.index) {
                    contents.locks.push(position);
                }
            }
            start += frame.registers.len() + frame.extra;
        }

        let has_result = start < length;
        if has_result {
            let scope = point.frames.last().expect("a deopt point has a frame").scope;
            let destination = scope.method.linked_runnable().code.inst(scope.pc).dst();
            // An instruction that threw has left nothing there.
            contents.kinds[start] = destination.filter(|_| !is_throwing).map_or(Kind::Long, |register| register.kind);
            contents.for_interpreter.push(start);
        }

        for object in point.objects.iter().filter(|object| !matches!(object.blueprint, Blueprint::Vector(_))) {
            for (position, (_, ty)) in (object.start..).zip(object.blueprint.slots()) {
                contents.kinds[position] = Kind::of(ty).expect("no slot is void");
            }
        }
        contents
    }
}

/// The registers of the objects that a frame has locked. `is_done` says that its instruction has run.
fn locked_registers(frame: &DeoptFrame, is_done: bool) -> Vec<u16> {
    let Scope { method, pc } = frame.scope;
    let code = &method.linked_runnable().code;
    let has_moved_on = is_done && code.inst(pc).falls_through();
    code.locks_before(pc + u32::from(has_moved_on)).collect()
}

/// Makes the objects, and gives the values of the registers and the result alone. If there is no room for them, the
/// frames cannot go on: their locks are released, and their caller gets the error.
///
/// # Safety
/// `buffer` is laid out as `point` says, and was written since the last safepoint. So are the values returned.
pub(super) unsafe fn restore(thread: &mut Thread, point: &DeoptPoint, buffer: &[u64]) -> Result<Vec<u64>> {
    let contents = Contents::of(point, buffer.len(), thread.exception().is_some());
    thread.scope(|thread| {
        // Making an object may collect, so every reference gets a handle first.
        let mut values = Vec::with_capacity(buffer.len());
        for (&kind, &bits) in contents.kinds.iter().zip(buffer) {
            // SAFETY: by the contract.
            values.push(unsafe { Value::from_bits(thread, Some(kind), bits) });
        }
        let exception = thread.take_exception();

        // SAFETY: by the contract.
        let make = |object| unsafe { make(thread, object, &values) };
        let made: Result<Vec<Handle>> = point.objects.iter().map(make).collect();
        if made.is_err() {
            for lock in contents.locks.iter().filter_map(|&position| values[position].reference()) {
                monitor::try_exit(thread, lock.get(thread));
            }
        }
        let made = made?;

        // The objects may refer to one another, so none is filled until all are in place.
        for (object, &handle) in point.objects.iter().zip(&made) {
            for &position in &object.mentions {
                values[position] = handle.into();
            }
        }
        for (object, handle) in point.objects.iter().zip(made) {
            // SAFETY: it was made from that blueprint, and compiled code has given the values of its slots.
            unsafe { fill(thread, object, handle, &values) };
        }

        if let Some(exception) = exception {
            thread.throw_object(exception.get(thread));
        }
        Ok(contents.for_interpreter.iter().map(|&position| values[position].bits(thread)).collect())
    })
}

/// # Safety
/// `values` has what the object's blueprint says for each slot.
unsafe fn make<'s>(thread: &mut Thread<'s>, object: &RemovedObject, values: &[Value]) -> Result<Handle<'s>> {
    match object.blueprint {
        Blueprint::Instance(class) => thread.new_instance(class),
        Blueprint::Array(class, length) => thread.new_array(class, length as i32),
        Blueprint::Vector(vector) => {
            let array = thread.new_array(vector.array, (vector.parts * vector.part_lanes) as i32)?;
            // SAFETY: the slots are as the blueprint says, and the frame with their lanes is this thread's caller.
            unsafe { fill_lanes(thread, array, vector, &values[object.start..]) };
            let holder = thread.new_instance(vector.class)?;
            let (offset, ty) = object.blueprint.slots()[0];
            // SAFETY: that is its field for the array.
            unsafe { holder.get(thread).store_as(ty, offset, Value::from(array).bits(thread), Relaxed) };
            Ok(holder)
        }
        Blueprint::Box(method) => {
            // The frames may be leaving because the stack is full.
            let boxed = thread.with_stack_reserve(|thread| thread.call(method, &[values[object.start]]))?;
            Ok(boxed.reference().expect("valueOf gives a box"))
        }
    }
}

/// # Safety
/// `array` was made for `vector`, and `addresses` starts with that of each part's lanes.
unsafe fn fill_lanes(thread: &Thread, array: Handle, vector: VectorBlueprint, addresses: &[Value]) {
    let elements = Blueprint::Array(vector.array, vector.parts * vector.part_lanes).slots();
    for (elements, address) in elements.chunks(vector.part_lanes as usize).zip(addresses) {
        let size = (vector.part_lanes * vector.lane_size) as usize;
        // SAFETY: by the contract.
        let lanes = unsafe { std::slice::from_raw_parts(address.bits(thread) as *const u8, size) };
        for (&(offset, ty), lane) in elements.iter().zip(lanes.chunks(vector.lane_size as usize)) {
            let bits = lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let bits = if ty == BasicType::Boolean { bits & 1 } else { bits };
            // SAFETY: that is an element's offset and type.
            unsafe { array.get(thread).store_as(ty, offset, bits, Relaxed) };
        }
    }
}

/// # Safety
/// `handle` was made for `object`, and `values` has one of the right type for each slot.
unsafe fn fill(thread: &mut Thread, object: &RemovedObject, handle: Handle, values: &[Value]) {
    if !matches!(object.blueprint, Blueprint::Box(_) | Blueprint::Vector(_)) {
        for ((offset, ty), value) in object.blueprint.slots().into_iter().zip(&values[object.start..]) {
            // SAFETY: by the contract.
            unsafe { handle.get(thread).store_as(ty, offset, value.bits(thread), Relaxed) };
        }
    }
    for _ in 0..object.lock_count.map_or(0, |position| values[position].bits(thread) as u32) {
        monitor::enter(thread, handle);
    }
}

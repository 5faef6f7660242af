//! Instances, their monitors, and direct buffers.
#![forbid(unsafe_code)]

use super::env::Caller;
use super::references::Object;
use super::status;
use crate::heap::Handle;
use crate::runtime::jdk::known_jni::{self, BUFFER_ADDRESS, BUFFER_CAPACITY, DIRECT_BUFFER};
use crate::runtime::thread::{Thread, monitor};
use crate::runtime::{Error, Result, vm};

/// An instance on which no constructor has run.
pub(super) fn instantiate<'s>(thread: &mut Thread<'s>, class: Object) -> Result<Handle<'s>> {
    let class = class.class(thread)?;
    if !class.is_instantiable() {
        return Err(thread.throw(Error::ReflectiveInstantiation, class));
    }
    class.initialise(thread)?;
    thread.new_instance(class)
}

pub(super) extern "C" fn allocate(caller: Caller, class: Object) -> Object {
    caller.make(|thread| instantiate(thread, class))
}

pub(super) extern "C" fn class_of(caller: Caller, object: Object) -> Object {
    caller.make(|thread| Ok(object.required(thread)?.get(thread).class().mirror()))
}

pub(super) extern "C" fn is_instance_of(caller: Caller, object: Object, class: Object) -> bool {
    caller.run(|thread| {
        class.class(thread).map(|class| object.get(thread).is_none_or(|object| object.is_instance_of(class)))
    })
}

pub(super) extern "C" fn is_virtual_thread(caller: Caller, object: Object) -> bool {
    caller.run(|thread| Ok(object.get(thread).is_some_and(crate::runtime::jdk::continuations::is_virtual)))
}

pub(super) extern "C" fn monitor_enter(caller: Caller, object: Object) -> i32 {
    caller.run(|thread| {
        Ok(status(object.required(thread).map(|object| {
            monitor::enter(thread, object);
            let root = vm().heap.keep(object.get(thread));
            thread.jni.monitors.push(root);
        })))
    })
}

pub(super) extern "C" fn monitor_exit(caller: Caller, object: Object) -> i32 {
    caller.run(|thread| Ok(status(object.required(thread).and_then(|object| exit_monitor(thread, object)))))
}

fn exit_monitor(thread: &mut Thread, object: Handle) -> Result<()> {
    monitor::exit(thread, object)?;
    if let Some(position) = thread.jni.monitors.iter().rposition(|held| held.handle().get(thread) == object.get(thread))
    {
        let held = thread.jni.monitors.remove(position);
        vm().heap.release(thread, held);
    }
    Ok(())
}

pub(super) extern "C" fn new_direct_buffer(caller: Caller, address: i64, capacity: i64) -> Object {
    caller.make(|thread| known_jni::new_direct_buffer(thread, address, capacity))
}

pub(super) extern "C" fn direct_buffer_address(caller: Caller, buffer: Object) -> i64 {
    caller.run(|thread| Ok(direct(thread, buffer)?.map_or(0, |buffer| BUFFER_ADDRESS.get(buffer.get(thread)))))
}

pub(super) extern "C" fn direct_buffer_capacity(caller: Caller, buffer: Object) -> i64 {
    caller.run(|thread| Ok(direct(thread, buffer)?.map_or(-1, |buffer| BUFFER_CAPACITY.get(buffer.get(thread)).into())))
}

/// The object, if it is a direct buffer.
fn direct<'s>(thread: &mut Thread<'s>, buffer: Object) -> Result<Option<Handle<'s>>> {
    let class = DIRECT_BUFFER.load(thread)?;
    Ok(buffer.handle(thread).filter(|buffer| buffer.get(thread).is_instance_of(class)))
}

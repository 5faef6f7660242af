//! `jdk.internal.perf.Perf`: the JDK's own counters. They live in plain memory, which no tool can attach to.

use super::convert::{bindings, nothing};
use super::system::NANOS_PER_SECOND;
use crate::base::clock::nano_time;
use crate::heap::Handle;
use crate::runtime::jdk::known_jni::new_direct_buffer;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

bindings! {
    "jdk/internal/perf/Perf" {
        "registerNatives"() = nothing;
        "createLong"([perf] name, variability, units, value) = new_long;
        "createByteArray"([perf] name, variability, units, value, capacity) = new_bytes;
        "highResCounter"([perf]) = |_| nano_time();
        "highResFrequency"([perf]) = |_| NANOS_PER_SECOND;
    }
}

fn new_long<'s>(
    thread: &mut Thread<'s>,
    _name: Handle,
    _variability: i32,
    _units: i32,
    value: i64,
) -> Result<Handle<'s>> {
    new_buffer(thread, value.to_ne_bytes().into())
}

fn new_bytes<'s>(
    thread: &mut Thread<'s>,
    _name: Handle,
    _variability: i32,
    _units: i32,
    value: Handle,
    capacity: i32,
) -> Result<Handle<'s>> {
    let Ok(capacity) = usize::try_from(capacity) else { return Err(thread.throw_bare(Error::IllegalArgument)) };
    let mut bytes: Vec<u8> = value.get(thread).elements().to_vec();
    bytes.resize(capacity, 0);
    new_buffer(thread, bytes)
}

fn new_buffer<'s>(thread: &mut Thread<'s>, bytes: Vec<u8>) -> Result<Handle<'s>> {
    let bytes = bytes.leak();
    new_direct_buffer(thread, bytes.as_mut_ptr().expose_provenance() as i64, bytes.len() as i64)
}

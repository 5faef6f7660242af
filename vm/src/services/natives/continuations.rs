//! `Continuation` and `VirtualThread`.

use super::convert::{bindings, exports, nothing};
use crate::heap::Handle;
use crate::runtime::thread::Thread;
use crate::runtime::thread::monitor::unmounted;
use crate::runtime::{Error, Result};

exports! {
    without_env:
    JVM_IsContinuationsSupported() = |_| true;
}

exports! {
    // Its natives are bound below, or have entries of the engine's.
    JVM_RegisterContinuationMethods() = nothing;
    JVM_SetCurrentThread([carrier] current) = set_current;
    JVM_TakeVirtualThreadListToUnblock() = unmounted::take_unblocked;

    // These tell agents and the Flight Recorder, of which there are none.
    JVM_VirtualThreadDisableSuspend() = nothing;
    JVM_VirtualThreadEnd() = nothing;
    JVM_VirtualThreadHideFrames() = nothing;
    JVM_VirtualThreadMount() = nothing;
    JVM_VirtualThreadPinnedEvent() = nothing;
    JVM_VirtualThreadStart() = nothing;
    JVM_VirtualThreadUnmount() = nothing;
}

bindings! {
    "jdk/internal/vm/Continuation" {
        "isPinned0"(scope) = pinned_reason;
        "pin"() = |thread| change_pins(thread, 1, "Pin overflow");
        "unpin"() = |thread| change_pins(thread, -1, "Not pinned");
    }
    "java/lang/Thread" {
        "setCurrentThread"([carrier] current) = set_current;
    }
    "java/lang/VirtualThread" {
        "notifyJvmtiDisableSuspend"() = nothing;
        "notifyJvmtiEnd"() = nothing;
        "notifyJvmtiHideFrames"() = nothing;
        "notifyJvmtiMount"() = nothing;
        "notifyJvmtiStart"() = nothing;
        "notifyJvmtiUnmount"() = nothing;
    }
}

fn pinned_reason(thread: &Thread, scope: Option<Handle>) -> i32 {
    thread.pinned_in(scope.map(|scope| scope.get(thread))).map_or(0, |reason| reason as i32)
}

fn change_pins(thread: &mut Thread, step: i32, complaint: &str) -> Result<()> {
    if thread.try_to_change_pins(step) { Ok(()) } else { Err(thread.throw(Error::IllegalState, complaint)) }
}

fn set_current(thread: &Thread, object: Handle) {
    thread.set_current_object(object.get(thread));
}

//! `java.lang.Thread`, and parking.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::convert::{bindings, exports, nothing};
use super::{arrays, object, stack_traces, system};
use crate::heap::Handle;
use crate::layout::Obj;
use crate::runtime::class::Hints;
use crate::runtime::jdk::core;
use crate::runtime::jdk::known_natives::{ELEMENT, sleep_time};
use crate::runtime::jdk::threads::{THREAD_SCOPED_VALUE_CACHE, THREAD_STACK_SIZE};
use crate::runtime::thread::survey::survey;
use crate::runtime::thread::walk::JavaFrame;
use crate::runtime::thread::{Control, Thread, lifecycle, monitor, os};
use crate::runtime::{Result, vm};

exports! {
    JVM_CurrentThread([class]) = Thread::current_object;
    JVM_StartThread(target) = start;
    JVM_Yield([class]) = yield_now;
    JVM_Sleep([class] time) = sleep;
    JVM_SleepNanos([class] time) = sleep;
    JVM_Interrupt(target) = interrupt;
    JVM_HoldsLock([class] object) = holds_lock;
    JVM_SetNativeThreadName(target, name) = set_native_name;
    // As on HotSpot by default, Linux is not told of priorities.
    JVM_SetThreadPriority() = nothing;
    JVM_GetAllThreads([class]) = all_threads;
    JVM_DumpThreads([class] targets) = dump;
    JVM_GetStackTrace(target) = stack_trace;
    JVM_GetNextThreadIdOffset() = |_| vm().threads.next_java_id.as_ptr().expose_provenance() as i64;

    JVM_CurrentCarrierThread([class]) = Thread::object;
    JVM_ScopedValueCache([class]) = scoped_value_cache;
    JVM_SetScopedValueCache([class] cache) = set_scoped_value_cache;
    JVM_FindScopedValueBindings() = scoped_bindings;
    // The bindings are stored in the thread, so the compiler never does without them.
    JVM_EnsureMaterializedForStackWalk_func() = nothing;
}

bindings! {
    "java/lang/Thread" {
        "currentThread"() = Thread::current_object;
        "holdsLock"(object) = holds_lock;
        "currentCarrierThread"() = Thread::object;
        "scopedValueCache"() = scoped_value_cache;
        "setScopedValueCache"(cache) = set_scoped_value_cache;
        "ensureMaterializedForStackWalk"() = nothing;
    }
}

fn start(thread: &mut Thread, target: Handle) -> Result<()> {
    let stack_size = usize::try_from(THREAD_STACK_SIZE.get(target.get(thread))).ok().filter(|size| *size > 0);
    lifecycle::start(thread, target, stack_size)
}

fn yield_now(thread: &mut Thread) {
    thread.blocking(std::thread::yield_now);
}

fn sleep(thread: &mut Thread, amount: i64) -> Result<()> {
    let time = sleep_time(object::timeout(thread, amount)?);
    if time.is_zero() {
        yield_now(thread);
    }
    thread.sleep(time)
}

fn interrupt(thread: &Thread, target: Handle) {
    if let Some(control) = Control::of(target.get(thread)) {
        control.interrupt();
    }
}

/// `time` is milliseconds since the epoch if absolute, and else nanoseconds from now, where 0 means for ever.
pub(super) fn park(thread: &mut Thread, is_absolute: bool, time: i64) {
    let time = match (is_absolute, time) {
        (true, deadline) => {
            Some(Duration::from_millis(deadline.saturating_sub(system::current_millis(thread)).max(0) as u64))
        }
        (false, 0) => None,
        (false, nanos) => Some(Duration::from_nanos(nanos.max(0) as u64)),
    };
    thread.park(time);
}

pub(super) fn unpark(thread: &Thread, target: Option<Handle>) {
    let target = target.map(|target| target.get(thread)).filter(|target| target.is_instance_of(core().thread));
    if let Some(control) = target.and_then(Control::of) {
        control.unpark();
    }
}

fn holds_lock(thread: &Thread, object: Handle) -> bool {
    monitor::is_held(thread, object.get(thread))
}

/// A thread can name only itself, and one that C has started keeps the name that it has from there.
fn set_native_name(thread: &Thread, target: Handle, name: String) {
    if target.get(thread) == thread.object().get(thread) && !thread.is_attached() {
        os::set_current_name(&name);
    }
}

fn scoped_bindings<'s>(thread: &Thread<'s>) -> Option<Handle<'s>> {
    thread.find_scoped_bindings().map(|bindings| thread.handle(bindings))
}

fn scoped_value_cache<'s>(thread: &Thread<'s>) -> Option<Handle<'s>> {
    THREAD_SCOPED_VALUE_CACHE.get(thread.current_object().get(thread)).map(|cache| thread.handle(cache))
}

fn set_scoped_value_cache(thread: &Thread, cache: Option<Handle>) {
    THREAD_SCOPED_VALUE_CACHE.set(thread.current_object().get(thread), cache.map(|cache| cache.get(thread)));
}

fn all_threads<'s>(thread: &mut Thread<'s>) -> Result<Handle<'s>> {
    let objects = survey(thread, |survey| Vec::from_iter(survey.threads().map(|(_, object)| survey.keep(object))));
    arrays::of_handles(thread, core().thread, &objects)
}

fn shown_frames(frames: Vec<JavaFrame>) -> Vec<JavaFrame> {
    let shown = frames.into_iter().filter(|frame| !frame.method.hints().contains(Hints::HIDDEN));
    shown.take(vm().options.traces.max_depth).collect()
}

/// Null for a thread that is not alive, or is virtual and not mounted.
fn stack_trace<'s>(thread: &mut Thread<'s>, target: Handle) -> Result<Option<Handle<'s>>> {
    let frames = survey(thread, |survey| survey.running_frames(target)).map(shown_frames);
    frames.map(|frames| stack_traces::new_trace(thread, &frames)).transpose()
}

/// For each thread, all of its frames, the hidden ones too; or null if it is not alive.
fn dump<'s>(thread: &mut Thread<'s>, targets: Handle) -> Result<Handle<'s>> {
    let stacks: Vec<Option<Vec<JavaFrame>>> = survey(thread, |survey| {
        let by_address: FxHashMap<_, _> = survey.threads().map(|(other, object)| (object.address(), other)).collect();
        let frames_of =
            |target: Obj<'_>| Some(survey.keep_frames(by_address.get(&target.address())?.platform_frames()));
        arrays::elements(survey.get(targets)).map(|target| frames_of(target?)).collect()
    });
    let trace_class = ELEMENT.load(thread)?.array_class(thread);
    arrays::of_nullable(thread, trace_class, &stacks, |thread, frames| {
        frames.as_ref().map(|frames| stack_traces::new_trace(thread, frames)).transpose()
    })
}

//! The thread bean. It names a thread by `Thread.getId`, and the calling one by 0.

use std::sync::atomic::Ordering::Relaxed;

use crease_classfile::BasicType;
use rustc_hash::FxHashMap;

use super::management;
use crate::heap::{Handle, Value};
use crate::runtime::Result;
use crate::runtime::jdk::core;
use crate::runtime::jdk::known_management::{NEW_THREAD_INFO, THREAD_ID, THREAD_INFO};
use crate::runtime::thread::survey::{EnteredMonitor, Snapshot, Survey, survey};
use crate::runtime::thread::{Status, Tally, Thread, census, safepoint};
use crate::services::natives::convert::bindings;
use crate::services::natives::{arrays, is_written_in_c, stack_traces};

/// What is told of a thread that is not alive, and of a time that is not being measured.
const UNKNOWN: i64 = -1;
/// Added to the status of a thread that runs a native method.
const IN_NATIVE: i32 = 0x40_0000;
/// The depth of a monitor that C code has entered.
const NO_FRAME: i32 = -1;

bindings! {
    "sun/management/VMManagementImpl" {
        "getLiveThreadCount"([this]) = |_| census::read().live as i32;
        "getDaemonThreadCount"([this]) = |_| census::read().daemons as i32;
        "getPeakThreadCount"([this]) = |_| census::read().peak as i32;
        "getTotalThreadCount"([this]) = |_| census::read().started as i64;
        // These cost nothing, so they are always measured. The bean keeps its own switches.
        "isThreadCpuTimeEnabled"([this]) = |_| true;
        "isThreadAllocatedMemoryEnabled"([this]) = |_| true;
        "isThreadContentionMonitoringEnabled"([this]) = |_| management().reports_contention.load(Relaxed);
    }
    "sun/management/ThreadImpl" {
        "setThreadCpuTimeEnabled0"(is_on) = |_, _: bool| ();
        "setThreadAllocatedMemoryEnabled0"(is_on) = |_, _: bool| ();
        "setThreadContentionMonitoringEnabled0"(is_on) = |_, is_on| management().reports_contention.store(is_on, Relaxed);
        "resetContentionTimes0"([all]) = reset_contention_times;
        "resetPeakThreadCount0"() = |_| census::reset_peak();
        "getThreadTotalCpuTime0"(id) = measure_one(cpu_time);
        "getThreadTotalCpuTime1"(ids, results) = measure_many(cpu_time);
        "getThreadUserCpuTime0"(id) = measure_one(user_time);
        "getThreadUserCpuTime1"(ids, results) = measure_many(user_time);
        "getThreadAllocatedMemory0"(id) = measure_one(allocated_bytes);
        "getThreadAllocatedMemory1"(ids, results) = measure_many(allocated_bytes);
        "getTotalThreadAllocatedMemory"() = total_allocated_bytes;
        "findMonitorDeadlockedThreads0"() = |thread| deadlocked(thread, false);
        "findDeadlockedThreads0"() = |thread| deadlocked(thread, true);
        "getThreadInfo1"(ids, depth, results) = fill_infos;
        "dumpThreads0"(ids, with_monitors, with_synchronizers, depth) = infos;
    }
}

fn reset_contention_times(thread: &mut Thread) {
    survey(thread, |survey| survey.threads().for_each(|(other, _)| other.activity.reset_times()));
}

fn cpu_time(thread: &Thread) -> i64 {
    thread.cpu_time().map_or(UNKNOWN, |time| time.as_nanos() as i64)
}

fn user_time(thread: &Thread) -> i64 {
    thread.user_time().map_or(UNKNOWN, |time| time.as_nanos() as i64)
}

fn allocated_bytes(thread: &Thread) -> i64 {
    thread.buffer.allocated() as i64
}

fn total_allocated_bytes(thread: &mut Thread) -> i64 {
    safepoint::stop_the_world(thread, |world| {
        world.allocated_by_ended as i64 + world.threads().map(allocated_bytes).sum::<i64>()
    })
}

fn by_id<'w>(survey: &Survey<'w, '_>) -> FxHashMap<i64, &'w Thread<'w>> {
    survey.threads().map(|(other, object)| (THREAD_ID.get(object), other)).collect()
}

fn find_all<'w>(survey: &Survey<'w, '_>, ids: &[i64]) -> impl Iterator<Item = Option<&'w Thread<'w>>> {
    let threads = by_id(survey);
    ids.iter().map(move |id| threads.get(id).copied())
}

fn read_ids(thread: &Thread, ids: Handle) -> Vec<i64> {
    ids.get(thread).elements().to_vec()
}

fn measure_one(measure: fn(&Thread) -> i64) -> impl Fn(&mut Thread, i64) -> i64 {
    move |thread, id| match id {
        0 => measure(thread),
        _ => survey(thread, |survey| by_id(survey).remove(&id).map_or(UNKNOWN, measure)),
    }
}

fn measure_many(measure: fn(&Thread) -> i64) -> impl Fn(&mut Thread, Handle, Handle) {
    move |thread, ids, results| {
        let ids = read_ids(thread, ids);
        let values: Vec<_> = survey(thread, |survey| find_all(survey, &ids).map(|other| other.map(measure)).collect());
        results.get(thread).elements().write(values.into_iter().map(|value| value.unwrap_or(UNKNOWN)));
    }
}

/// Null if there is none.
fn deadlocked<'s>(thread: &mut Thread<'s>, with_synchronizers: bool) -> Result<Option<Handle<'s>>> {
    let threads: Vec<_> = survey(thread, |survey| {
        let members = survey.deadlocks(with_synchronizers).into_iter().flatten();
        members.map(|member| survey.keep(member.object().get(member))).collect()
    });
    (!threads.is_empty()).then(|| arrays::of_handles(thread, core().thread, &threads)).transpose()
}

fn fill_infos(thread: &mut Thread, ids: Handle, depth: i32, results: Handle) -> Result<()> {
    let infos = infos(thread, Some(ids), false, false, depth)?;
    for (info, position) in arrays::elements(infos.get(thread)).zip(0..) {
        results.get(thread).set_element(position, info);
    }
    Ok(())
}

/// No `ids` means every thread, and a negative `depth` every frame.
fn infos<'s>(
    thread: &mut Thread<'s>,
    ids: Option<Handle>,
    with_monitors: bool,
    with_synchronizers: bool,
    depth: i32,
) -> Result<Handle<'s>> {
    let ids = ids.map(|ids| read_ids(thread, ids));
    let (mut snapshots, owned): (Vec<_>, _) = survey(thread, |survey| {
        let wanted: Vec<_> = match ids {
            Some(ids) => find_all(survey, &ids).collect(),
            None => survey.threads().map(|(other, _)| Some(other)).collect(),
        };
        let owned = if with_synchronizers { survey.owned_synchronizers() } else { Vec::new() };
        (wanted.into_iter().map(|other| Some(survey.snapshot(other?))).collect(), owned)
    });
    for snapshot in snapshots.iter_mut().flatten() {
        // As on HotSpot, a carrier is said to wait for its virtual thread.
        if snapshot.carried.is_some() {
            snapshot.status = Status::Waiting;
            snapshot.blocker = snapshot.carried;
            snapshot.blocker_owner = snapshot.carried;
        }
        let is_in_trace = |lock: &EnteredMonitor| lock.depth.is_none_or(|locker| locker < depth as usize);
        snapshot.locks.retain(|lock| with_monitors && lock.is_held && is_in_trace(lock));
    }
    let class = THREAD_INFO.load(thread)?;
    arrays::of_nullable(thread, class, &snapshots, |thread, snapshot| {
        snapshot.as_ref().map(|snapshot| new_info(thread, snapshot, depth as usize, &owned)).transpose()
    })
}

/// `owned` pairs each synchronizer with its owner.
fn new_info<'s>(
    thread: &mut Thread<'s>,
    snapshot: &Snapshot,
    depth: usize,
    owned: &[(Handle, Handle)],
) -> Result<Handle<'s>> {
    let own = owned.iter().filter(|(_, owner)| owner.get(thread) == snapshot.object.get(thread));
    let synchronizers: Vec<_> = own.map(|(synchronizer, _)| *synchronizer).collect();
    let monitors: Vec<_> = snapshot.locks.iter().map(|lock| lock.object).collect();
    let depths: Vec<_> = snapshot.locks.iter().map(|lock| lock.depth.map_or(NO_FRAME, |depth| depth as i32)).collect();
    // A thread with no frames is one that C has attached.
    let is_in_native = matches!(snapshot.status, Status::Runnable)
        && snapshot.frames.first().is_none_or(|frame| is_written_in_c(frame.method));
    let millis = |tally: Tally| {
        if management().reports_contention.load(Relaxed) { tally.time().as_millis() as i64 } else { UNKNOWN }
    };
    let args = [
        snapshot.object.into(),
        Value::Int(snapshot.status as i32 | if is_in_native { IN_NATIVE } else { 0 }),
        snapshot.blocker.into(),
        snapshot.blocker_owner.into(),
        snapshot.vitals.blocked.count.into(),
        millis(snapshot.vitals.blocked).into(),
        snapshot.vitals.waited.count.into(),
        millis(snapshot.vitals.waited).into(),
        stack_traces::new_trace(thread, &snapshot.frames[..depth.min(snapshot.frames.len())])?.into(),
        arrays::of_handles(thread, core().object, &monitors)?.into(),
        arrays::of_primitives(thread, BasicType::Int, &depths)?.into(),
        arrays::of_handles(thread, core().object, &synchronizers)?.into(),
    ];
    THREAD_INFO.load(thread).and_then(|class| thread.construct(class, NEW_THREAD_INFO, &args))
}

//! The listing of all threads that SIGQUIT prints, laid out as HotSpot's is so that the same tools read it.

#![forbid(unsafe_code)]

use std::io::{self, Write};

use crate::heap::Handle;
use crate::runtime::jdk::known_management::THREAD_ID;
use crate::runtime::jdk::threads::{THREAD_DAEMON, THREAD_PRIORITY, name_of};
use crate::runtime::jdk::{Release, core};
use crate::runtime::thread::survey::{Snapshot, survey};
use crate::runtime::thread::walk::JavaFrame;
use crate::runtime::thread::{Status, Thread};
use crate::runtime::vm;

pub(super) fn print(thread: &mut Thread) {
    let (snapshots, deadlocks) = survey(thread, |survey| {
        let with_carried = |(other, _)| (survey.snapshot(other), survey.carried_snapshot(other));
        let snapshots: Vec<_> = survey.threads().map(with_carried).collect();
        let snapshots_of = |ring: Vec<_>| ring.into_iter().map(|member| survey.snapshot(member)).collect();
        let deadlocks: Vec<Vec<_>> = survey.deadlocks(true).into_iter().map(snapshots_of).collect();
        (snapshots, deadlocks)
    });
    let mut lines = vec![format!("Full thread dump Crease ({}):\n", env!("CARGO_PKG_VERSION"))];
    for (snapshot, carried) in &snapshots {
        lines.push(heading(thread, snapshot));
        match carried {
            Some(carried) => describe_carrier(thread, snapshot, carried, &mut lines),
            None => {
                lines.push(format!("   java.lang.Thread.State: {}", state(snapshot.status)));
                describe_stack(thread, snapshot, &mut lines);
            }
        }
        lines.push(String::new());
    }
    for ring in &deadlocks {
        describe_deadlock(thread, ring, &mut lines);
    }
    match deadlocks.len() {
        0 => {}
        1 => lines.push("Found 1 deadlock.\n".into()),
        count => lines.push(format!("Found {count} deadlocks.\n")),
    }
    _ = thread.blocking(|| writeln!(io::stdout(), "{}", lines.join("\n")));
}

fn heading(thread: &Thread, snapshot: &Snapshot) -> String {
    let object = snapshot.object.get(thread);
    let name = name_of(object);
    let id = THREAD_ID.get(object);
    let priority = THREAD_PRIORITY.get(object);
    let daemon = if THREAD_DAEMON.get(object) != 0 { " daemon" } else { "" };
    let (os_id, nid) = match vm().release {
        Release::Java17 => (String::new(), format!("{:#x}", snapshot.vitals.os_id)),
        _ => (format!(" [{}]", snapshot.vitals.os_id), snapshot.vitals.os_id.to_string()),
    };
    let cpu_millis = snapshot.vitals.cpu_time.unwrap_or_default().as_secs_f64() * 1000.0;
    let times = format!("cpu={cpu_millis:.2}ms elapsed={:.2}s", snapshot.vitals.age.as_secs_f64());
    let activity = match snapshot.status {
        Status::Runnable | Status::Terminated => "runnable",
        Status::Blocked => "waiting for monitor entry",
        Status::Waiting | Status::WaitingTimed => "in Object.wait()",
        Status::Sleeping | Status::Parked | Status::ParkedTimed => "waiting on condition",
    };
    let tid = snapshot.vitals.address;
    let doing = if snapshot.carried.is_some() { String::new() } else { format!(" nid={nid} {activity}") };
    format!("\"{name}\" #{id}{os_id}{daemon} prio={priority} os_prio=0 {times} tid={tid:#018x}{doing}")
}

fn describe_carrier(thread: &Thread, carrier: &Snapshot, carried: &Snapshot, lines: &mut Vec<String>) {
    let id = THREAD_ID.get(carried.object.get(thread));
    lines.push(format!("   Carrying virtual thread #{id}"));
    describe_stack(thread, carrier, lines);
    if vm().release >= Release::Java25 {
        lines.push(format!("   Mounted virtual thread #{id}"));
        describe_stack(thread, carried, lines);
    }
}

fn state(status: Status) -> &'static str {
    match status {
        Status::Runnable => "RUNNABLE",
        Status::Terminated => "TERMINATED",
        Status::Blocked => "BLOCKED (on object monitor)",
        Status::Sleeping => "TIMED_WAITING (sleeping)",
        Status::Waiting => "WAITING (on object monitor)",
        Status::WaitingTimed => "TIMED_WAITING (on object monitor)",
        Status::Parked => "WAITING (parking)",
        Status::ParkedTimed => "TIMED_WAITING (parking)",
    }
}

fn describe_stack(thread: &Thread, snapshot: &Snapshot, lines: &mut Vec<String>) {
    for (depth, frame) in snapshot.frames.iter().enumerate() {
        lines.push(describe_frame(frame));
        if let Some(blocker) = snapshot.blocker.filter(|_| depth == 0 && snapshot.carried.is_none()) {
            let verb = match snapshot.status {
                Status::Blocked if frame.method.class() == core().object => "waiting to re-lock in wait()",
                Status::Blocked => "waiting to lock",
                Status::Parked | Status::ParkedTimed => "parking to wait for ",
                _ => "waiting on",
            };
            lines.push(describe_lock(thread, verb, blocker));
        }
        let entered = snapshot.locks.iter().filter(|lock| lock.depth == Some(depth));
        lines.extend(entered.map(|lock| describe_lock(thread, "locked", lock.object)));
    }
}

fn describe_lock(thread: &Thread, verb: &str, lock: Handle) -> String {
    let lock = lock.get(thread);
    let mirrored = if lock.class() == core().class { format!(" for {}", lock.mirrored_class()) } else { String::new() };
    format!("\t- {verb} <{:#018x}> (a {}{mirrored})", lock.address(), lock.class())
}

fn describe_deadlock(thread: &Thread, ring: &[Snapshot], lines: &mut Vec<String>) {
    let title = |member: &Snapshot| format!("\"{}\":", name_of(member.object.get(thread)));
    lines.push("Found one Java-level deadlock:\n=============================".into());
    for member in ring {
        let Some((blocker, owner)) = member.blocker.zip(member.blocker_owner) else { continue };
        let address = blocker.get(thread).address();
        let class = blocker.get(thread).class();
        lines.push(title(member));
        lines.push(match member.status {
            Status::Blocked => {
                format!("  waiting to lock monitor {address:#018x} (object {address:#018x}, a {class}),")
            }
            _ => format!("  waiting for ownable synchronizer {address:#018x}, (a {class}),"),
        });
        lines.push(format!("  which is held by \"{}\"\n", name_of(owner.get(thread))));
    }
    lines.push("Java stack information for the threads listed above:".into());
    lines.push("===================================================".into());
    for member in ring {
        lines.push(title(member));
        describe_stack(thread, member, lines);
    }
    lines.push(String::new());
}

pub(crate) fn describe_frame(&JavaFrame { method, pc }: &JavaFrame) -> String {
    let class = method.class();
    let module = match class.module().map(|module| (&module.name, &module.version)) {
        Some((name, Some(version))) => format!("{name}@{version}/"),
        Some((name, None)) => format!("{name}/"),
        None => String::new(),
    };
    let place = match (class.source_file(), pc.and_then(|pc| method.line_at(pc))) {
        _ if method.is_native() => "Native Method".to_owned(),
        (Some(file), Some(line)) => format!("{file}:{line}"),
        (file, _) => file.unwrap_or("Unknown Source").to_owned(),
    };
    format!("\tat {class}.{}({module}{place})", method.name())
}

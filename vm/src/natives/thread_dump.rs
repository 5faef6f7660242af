//! The listing of all threads that SIGQUIT prints, laid out as HotSpot's is.

#![forbid(unsafe_code)]

use std::io::{self, Write};

use crate::class::Hints;
use crate::heap::Handle;
use crate::jdk::known_jni::THREAD_NAME;
use crate::jdk::known_management::THREAD_ID;
use crate::jdk::strings;
use crate::jdk::threads::{THREAD_DAEMON, THREAD_PRIORITY};
use crate::thread::survey::{Snapshot, survey};
use crate::thread::walk::JavaFrame;
use crate::thread::{Status, Thread};

/// Each status, with its name and what it does to the object that holds it up.
const STATES: [(Status, &str, &str); 7] = [
    (Status::Runnable, "RUNNABLE", "waiting to lock"),
    (Status::Blocked, "BLOCKED (on object monitor)", "waiting to lock"),
    (Status::Sleeping, "TIMED_WAITING (sleeping)", "waiting on"),
    (Status::Waiting, "WAITING (on object monitor)", "waiting on"),
    (Status::WaitingTimed, "TIMED_WAITING (on object monitor)", "waiting on"),
    (Status::Parked, "WAITING (parking)", "parking to wait for "),
    (Status::ParkedTimed, "TIMED_WAITING (parking)", "parking to wait for "),
];

pub(super) fn print(thread: &mut Thread) {
    let (snapshots, deadlocked): (Vec<_>, _) = survey(thread, |survey| {
        (survey.threads().map(|(other, _)| survey.snapshot(other)).collect(), survey.deadlocked(true))
    });
    let mut lines = vec![format!("Full thread dump Crease ({}):\n", env!("CARGO_PKG_VERSION"))];
    snapshots.iter().for_each(|snapshot| describe_thread(thread, snapshot, &mut lines));
    if !deadlocked.is_empty() {
        let names: Vec<_> = deadlocked.iter().map(|object| quoted_name(thread, *object)).collect();
        lines.push(format!("Found a Java-level deadlock among {}.\n", names.join(", ")));
    }
    _ = thread.blocking(|| writeln!(io::stdout(), "{}", lines.join("\n")));
}

fn describe_thread(thread: &Thread, snapshot: &Snapshot, lines: &mut Vec<String>) {
    let object = snapshot.object.get(thread);
    let (id, priority) = (THREAD_ID.get(object), THREAD_PRIORITY.get(object));
    let daemon = if THREAD_DAEMON.get(object) != 0 { " daemon" } else { "" };
    let (_, state, verb) = STATES.iter().find(|(status, ..)| *status as i32 == snapshot.status).unwrap_or(&STATES[0]);
    lines.push(format!("{} #{id}{daemon} prio={priority}", quoted_name(thread, snapshot.object)));
    lines.push(format!("   java.lang.Thread.State: {state}"));
    let lock_line = |verb, lock: Handle| {
        let lock = lock.get(thread);
        format!("\t- {verb} <{:#018x}> (a {})", lock.address(), lock.class())
    };
    for (depth, frame) in snapshot.frames.iter().enumerate() {
        lines.extend((!frame.method.hints().contains(Hints::HIDDEN)).then(|| describe_frame(frame)));
        lines.extend(snapshot.blocker.filter(|_| depth == 0).map(|blocker| lock_line(*verb, blocker)));
        let locked = snapshot.monitors.iter().filter(|(_, locker)| *locker == depth);
        lines.extend(locked.map(|(lock, _)| lock_line("locked", *lock)));
    }
    lines.push(String::new());
}

pub(crate) fn describe_frame(&JavaFrame { method, pc }: &JavaFrame) -> String {
    let place = match (method.class().source_file(), pc.and_then(|pc| method.line_at(pc))) {
        _ if method.is_native() => "Native Method".to_owned(),
        (Some(file), Some(line)) => format!("{file}:{line}"),
        (file, _) => file.unwrap_or("Unknown Source").to_owned(),
    };
    format!("\tat {}.{}({place})", method.class(), method.name())
}

fn quoted_name(thread: &Thread, object: Handle) -> String {
    format!("\"{}\"", THREAD_NAME.get(object.get(thread)).map(strings::to_string).unwrap_or_default())
}

//! A child process that cannot outlive us, and whose own children end with it.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Command, ExitStatus};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::interrupt;

/// How much is kept of the end of what a child prints.
const OUTPUT_BYTES: usize = 16 * 1024;

pub struct Process {
    process: process::Child,
    status: Option<ExitStatus>,
    output: Option<JoinHandle<String>>,
}

impl Process {
    /// Takes the command, which holds the child's ends of its streams: they must close for its death to be noticed.
    pub fn spawn(mut command: Command) -> Result<Process> {
        let (reader, writer) = io::pipe()?;
        // In a group of its own it does not get the terminal's Ctrl-C, which would look like a failure.
        command.stdout(writer.try_clone()?).stderr(writer).process_group(0);
        // SAFETY: the closure makes one system call, which is allowed between fork and exec and touches no memory.
        unsafe {
            command.pre_exec(|| match libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) {
                0 => Ok(()),
                _ => Err(io::Error::last_os_error()),
            });
        }
        let process = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
        Ok(Process { process, status: None, output: Some(thread::spawn(|| read_tail(reader))) })
    }

    /// Gives it time to exit, then kills whatever is left of its group.
    pub fn end(&mut self, grace: Duration) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        poll(grace, || interrupt::is_pending() || !matches!(self.process.try_wait(), Ok(None)));
        // SAFETY: it takes no pointer. It fails only if the group is empty already.
        unsafe { libc::killpg(self.process.id() as libc::pid_t, libc::SIGKILL) };
        let status = self.process.wait()?;
        self.status = Some(status);
        Ok(status)
    }

    /// Ends it, and returns the end of what it printed on either stream.
    pub fn into_output(mut self) -> String {
        let Some(reader) = self.output.take() else { return String::new() };
        drop(self);
        // A process that has left the group may hold the pipe open for ever.
        let has_ended = poll(Duration::from_secs(2), || reader.is_finished());
        if has_ended { reader.join().unwrap_or_default() } else { String::new() }
    }

    /// The memory that it has touched and still holds.
    pub fn resident_bytes(&self) -> u64 {
        const PAGE_BYTES: u64 = 4096;
        let sizes = fs::read_to_string(format!("/proc/{}/statm", self.process.id())).unwrap_or_default();
        // The file gives the total size, and then the resident size.
        let resident_pages = sizes.split(' ').nth(1).and_then(|pages| pages.parse().ok());
        resident_pages.unwrap_or(0) * PAGE_BYTES
    }

    /// The processor time of the threads with "compiler" in their names, as HotSpot's and Crease's have. Asking the
    /// kernel treats every engine alike, and runs no code in the JVM that is being measured.
    pub fn compiler_time(&self) -> Duration {
        let Ok(tasks) = fs::read_dir(format!("/proc/{}/task", self.process.id())) else { return Duration::ZERO };
        Duration::from_nanos(tasks.flatten().filter_map(|task| compiler_nanos(&task.path())).sum())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end(Duration::ZERO).ok();
    }
}

/// The processor time of a thread, given its folder in `/proc`. None unless it is a compiler's.
fn compiler_nanos(task: &Path) -> Option<u64> {
    let name = fs::read_to_string(task.join("comm")).ok()?;
    if !name.to_lowercase().contains("compiler") {
        return None;
    }
    let statistics = fs::read_to_string(task.join("schedstat")).ok()?;
    let (nanos_running, _) = statistics.split_once(' ')?;
    nanos_running.parse().ok()
}

/// Whether the condition came true in time.
fn poll(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > limit {
            return false;
        }
        thread::sleep(Duration::from_millis(2));
    }
    true
}

fn read_tail(mut stream: impl Read) -> String {
    let mut tail = VecDeque::<u8>::new();
    let mut omission = "";
    let mut chunk = [0; 8192];
    while let Ok(length @ 1..) = stream.read(&mut chunk) {
        tail.extend(&chunk[..length]);
        if tail.len() > OUTPUT_BYTES {
            tail.drain(..tail.len() - OUTPUT_BYTES);
            omission = "[earlier output omitted]\n";
        }
    }
    format!("{omission}{}", String::from_utf8_lossy(tail.make_contiguous()))
}

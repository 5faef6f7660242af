//! A child process that cannot outlive us, and whose own children end with it.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{self, Command, ExitStatus};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fs, mem};

use anyhow::{Context, Result};

use crate::bench::interrupt;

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
        let (printed, printer) = io::pipe()?;
        // In a group of its own it does not get the terminal's Ctrl-C, which would look like a failure.
        command.stdout(printer.try_clone()?).stderr(printer).process_group(0);
        // SAFETY: the closure makes one system call, which is allowed between fork and exec and touches no memory.
        unsafe {
            command.pre_exec(|| match libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) {
                0 => Ok(()),
                _ => Err(io::Error::last_os_error()),
            });
        }
        let process = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
        Ok(Process { process, status: None, output: Some(thread::spawn(|| read_tail(printed))) })
    }

    /// Gives it time to exit, then kills whatever is left of its group.
    pub fn end(&mut self, grace: Duration) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        poll(grace, || interrupt::is_pending() || !matches!(self.process.try_wait(), Ok(None)));
        // SAFETY: it takes no pointer. It fails only if the group is empty already.
        unsafe { libc::killpg(self.process.id() as libc::pid_t, libc::SIGKILL) };
        Ok(*self.status.insert(self.process.wait()?))
    }

    /// Ends it, and returns the end of what it printed on either stream.
    pub fn into_output(mut self) -> String {
        let output = mem::take(&mut self.output);
        drop(self);
        // A process that has left the group may hold the pipe open for ever.
        let ended = output.filter(|reader| poll(Duration::from_secs(2), || reader.is_finished()));
        ended.and_then(|reader| reader.join().ok()).unwrap_or_default()
    }

    /// The memory that it has touched and still holds.
    pub fn resident_bytes(&self) -> u64 {
        const PAGE_BYTES: u64 = 4096;
        let sizes = fs::read_to_string(format!("/proc/{}/statm", self.process.id())).unwrap_or_default();
        sizes.split(' ').nth(1).and_then(|pages| pages.parse().ok()).unwrap_or(0) * PAGE_BYTES
    }

    /// The processor time of the threads with "compiler" in their names, as HotSpot's and Crease's have. Asking the
    /// kernel treats every engine alike, and runs no code in the JVM that is being measured.
    pub fn compiler_time(&self) -> Duration {
        let time_of = |task: io::Result<fs::DirEntry>| {
            let task = task.ok()?.path();
            let name = fs::read_to_string(task.join("comm")).ok()?;
            name.to_lowercase().find("compiler")?;
            fs::read_to_string(task.join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
        };
        let tasks = fs::read_dir(format!("/proc/{}/task", self.process.id()));
        Duration::from_nanos(tasks.into_iter().flatten().filter_map(time_of).sum())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end(Duration::ZERO).ok();
    }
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
    let (mut tail, mut chunk, mut omission) = (VecDeque::<u8>::new(), [0; 8192], "");
    while let Ok(length @ 1..) = stream.read(&mut chunk) {
        tail.extend(&chunk[..length]);
        if tail.len() > OUTPUT_BYTES {
            tail.drain(..tail.len() - OUTPUT_BYTES);
            omission = "[earlier output omitted]\n";
        }
    }
    format!("{omission}{}", String::from_utf8_lossy(tail.make_contiguous()))
}

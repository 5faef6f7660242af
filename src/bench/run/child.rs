//! One JVM that runs one benchmark's driver, and the conversation with it.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use super::protocol::{self, Kind, Reader, Reply, Request, VmIdentity, Work};
use crate::bench::units::format_time;
use crate::interrupt;
use crate::process::Process;

const TIME_TO_BOOT: Duration = Duration::from_secs(120);
/// How long a JVM that has no more to say may take to exit.
const TIME_TO_EXIT: Duration = Duration::from_secs(30);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
/// How often a wait looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(100);

pub struct Child {
    process: Process,
    channel: BufReader<Channel>,
    /// How long a reply may be overdue.
    pub timeout: Duration,
    /// The most bytes that the process has been seen to hold.
    peak: u64,
}

pub struct Iteration {
    /// One for each thread.
    pub work: Vec<Work>,
    /// From request to reply, fixtures included.
    pub elapsed: Duration,
    /// The processor time that the JIT's threads took meanwhile.
    pub compiling: Duration,
    /// By how many bytes the process grew past its earlier peak. Memory that it gives back and takes again is a lasting
    /// cost, which is to be measured.
    pub growth: u64,
}

impl Child {
    /// Returns at once, so that several children can boot together.
    pub fn spawn(mut command: Command, params: &[(String, String)]) -> Result<Child> {
        let (mut socket, far_end) = UnixStream::pair()?;
        socket.set_read_timeout(Some(POLL))?;
        command.stdin(OwnedFd::from(far_end));
        let process = Process::spawn(command)?;
        // If the child has died already, `booted` finds that out and says why.
        socket.write_all(&protocol::greeting(params)).ok();
        let channel = BufReader::new(Channel { socket, deadline: Instant::now() });
        Ok(Child { process, channel, timeout: DEFAULT_TIMEOUT, peak: 0 })
    }

    /// Waits until the JVM has started. None of the benchmark's code has run by then.
    pub fn booted(&mut self) -> Result<VmIdentity> {
        self.exchange("the JVM's start", &[], TIME_TO_BOOT, protocol::read_identity)
    }

    /// Runs the trial's first fixtures.
    pub fn set_up(&mut self) -> Result<()> {
        self.exchange("the set-up", protocol::SET_UP, Duration::ZERO, |_| Ok(()))
    }

    pub fn iterate(&mut self, request: Request) -> Result<Iteration> {
        let peak_before = self.peak.max(self.process.resident_bytes());
        let compiled_before = self.process.compiler_time();
        let start = Instant::now();
        let work = self.exchange("an iteration", &request.to_bytes(), request.time, protocol::read_work_of_threads)?;
        let elapsed = start.elapsed();
        self.peak = peak_before.max(self.process.resident_bytes());
        Ok(Iteration {
            work,
            elapsed,
            growth: self.peak - peak_before,
            compiling: self.process.compiler_time().saturating_sub(compiled_before),
        })
    }

    /// Runs an iteration of exactly `count` calls.
    pub fn repeat(&mut self, count: u32) -> Result<()> {
        self.iterate(Request { kind: Kind::Shot, is_measured: false, time: Duration::ZERO, batch_size: count })?;
        Ok(())
    }

    /// Runs the trial's last fixtures, and waits for the JVM to exit.
    pub fn finish(&mut self) -> Result<()> {
        // The end of its input is what asks the driver to tear down.
        self.channel.get_ref().socket.shutdown(Shutdown::Write).ok();
        self.exchange("the tear-down", &[], Duration::ZERO, |_| Ok(()))?;
        let status = self.process.end(TIME_TO_EXIT)?;
        ensure!(status.success(), "the JVM failed as it shut down ({status})");
        Ok(())
    }

    /// Ends the child, and returns the end of what it printed on either stream.
    pub fn into_output(self) -> String {
        self.process.into_output()
    }

    /// Sends a message, and reads the reply that is due after the `expected` time. After an error the child is gone, so
    /// that it takes no time from the others.
    fn exchange<T>(&mut self, step: &str, message: &[u8], expected: Duration, read_body: Reader<T>) -> Result<T> {
        let channel = self.channel.get_mut();
        channel.deadline = Instant::now() + expected + self.timeout;
        let sent = channel.socket.write_all(message);
        match sent.and_then(|()| protocol::read_reply(&mut self.channel, read_body)) {
            Ok(Reply::Done(body)) => Ok(body),
            Ok(Reply::Threw(exception)) => {
                self.process.end(TIME_TO_EXIT)?;
                Err(anyhow!("{}", exception.trim_end()))
            }
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                self.process.end(Duration::ZERO)?;
                Err(anyhow!("{step} overran by {} and was ended; -to allows longer", format_time(self.timeout)))
            }
            Err(_) => {
                let status = self.process.end(TIME_TO_EXIT)?;
                Err(anyhow!("the JVM ended before the benchmark did ({status})"))
            }
        }
    }
}

/// A socket whose reads give up at a deadline, or at Ctrl-C.
struct Channel {
    socket: UnixStream,
    deadline: Instant,
}

impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !interrupt::is_pending() {
            match self.socket.read(buffer) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                result => return result,
            }
            if Instant::now() > self.deadline {
                break;
            }
        }
        Err(ErrorKind::TimedOut.into())
    }
}

//! One JVM that runs one benchmark's driver. `bench-programs/api/crease/Driver.java` is the protocol's other half.

mod process;

use std::collections::BTreeMap;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use self::process::Process;
use super::interrupt;
use super::units::format_time;

const DONE: u8 = 1;

const TIME_TO_BOOT: Duration = Duration::from_secs(120);
/// How long a JVM that has no more to say may take to exit.
const TIME_TO_EXIT: Duration = Duration::from_secs(30);
/// How often a wait looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(100);
/// A sampled time keeps this many leading bits, as in JMH's histograms.
const SAMPLE_BITS: u32 = 10;

pub struct Child {
    process: Process,
    channel: BufReader<Channel>,
    /// How long a reply may be overdue.
    pub timeout: Duration,
}

/// The JVM, in its own words.
#[derive(Clone, Default)]
pub struct VmIdentity {
    pub jdk_version: String,
    pub name: String,
    pub version: String,
}

/// `crease/Request.java` says what each means.
#[derive(Clone, Copy)]
pub enum Kind {
    WarmUp,
    Measure,
    Sample,
    Shot,
}

pub struct Request {
    pub kind: Kind,
    pub is_measured: bool,
    pub time: Duration,
    pub batch_size: u32,
}

pub struct Iteration {
    /// One for each thread.
    pub work: Vec<Work>,
    /// From request to reply, fixtures included.
    pub elapsed: Duration,
    /// The processor time that the JIT's threads took meanwhile.
    pub compiling: Duration,
    /// By how many bytes the process grew meanwhile.
    pub growth: u64,
}

/// What one thread did in one iteration.
pub struct Work {
    pub role: usize,
    pub calls: u64,
    pub nanos: u64,
    /// How often it has entered its loop, in all iterations so far.
    pub loop_entries: u64,
    pub bytes_per_call: Option<f64>,
    pub counters: Vec<f64>,
    /// In sample mode, how many batches took each time in nanoseconds.
    pub samples: BTreeMap<u64, u64>,
}

impl Work {
    pub fn nanos_per_call(&self) -> f64 {
        self.nanos as f64 / self.calls as f64
    }
}

impl Child {
    /// Returns at once, so that several children can boot together.
    pub fn spawn(mut command: Command, params: &[(String, String)]) -> Result<Child> {
        let (mut socket, far_end) = UnixStream::pair()?;
        socket.set_read_timeout(Some(POLL))?;
        command.stdin(OwnedFd::from(far_end));
        let process = Process::spawn(command)?;
        let mut greeting = (params.len() as u32).to_be_bytes().to_vec();
        for text in params.iter().flat_map(|(name, value)| [name, value]) {
            greeting.extend((text.len() as u32).to_be_bytes());
            greeting.extend(text.as_bytes());
        }
        // If the child has died already, `booted` finds that out and says why.
        socket.write_all(&greeting).ok();
        let channel = BufReader::new(Channel { socket, deadline: Instant::now() });
        Ok(Child { process, channel, timeout: Duration::from_secs(600) })
    }

    /// Waits until the JVM has started. None of the benchmark's code has run by then.
    pub fn booted(&mut self) -> Result<VmIdentity> {
        self.exchange("the JVM's start", &[], TIME_TO_BOOT, |reply| {
            Ok(VmIdentity { jdk_version: read_text(reply)?, name: read_text(reply)?, version: read_text(reply)? })
        })
    }

    /// Has the trial's first fixtures run.
    pub fn set_up(&mut self) -> Result<()> {
        self.exchange("the set-up", &[0], Duration::ZERO, |_| Ok(()))
    }

    pub fn iterate(&mut self, request: Request) -> Result<Iteration> {
        let size_before = self.process.resident_bytes();
        let (compiled_before, start) = (self.process.compiler_time(), Instant::now());
        let mut bytes = vec![request.kind as u8, request.is_measured.into()];
        bytes.extend((request.time.as_nanos() as u64).to_be_bytes());
        bytes.extend(request.batch_size.to_be_bytes());
        let work = self.exchange("an iteration", &bytes, request.time, |reply| read_list(reply, read_work))?;
        let elapsed = start.elapsed();
        let growth = self.process.resident_bytes().saturating_sub(size_before);
        Ok(Iteration { work, elapsed, growth, compiling: self.process.compiler_time().saturating_sub(compiled_before) })
    }

    /// Runs an iteration of exactly `count` calls.
    pub fn repeat(&mut self, count: u32) -> Result<()> {
        self.iterate(Request { kind: Kind::Shot, is_measured: false, time: Duration::ZERO, batch_size: count })
            .map(drop)
    }

    /// Has the trial's last fixtures run, and waits for the JVM to exit.
    pub fn finish(&mut self) -> Result<()> {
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

    /// After an error the child is gone, so that it takes no time from the others.
    fn exchange<T>(
        &mut self,
        step: &str,
        request: &[u8],
        expected: Duration,
        read_reply: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<T> {
        let channel = &mut self.channel;
        channel.get_mut().deadline = Instant::now() + expected + self.timeout;
        let talk = || -> io::Result<Result<T, String>> {
            channel.get_mut().socket.write_all(request)?;
            Ok(if read_array(channel)? == [DONE] { Ok(read_reply(channel)?) } else { Err(read_text(channel)?) })
        };
        match talk() {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(exception)) => {
                self.process.end(TIME_TO_EXIT)?;
                Err(anyhow!("{}", exception.trim_end()))
            }
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                self.process.end(Duration::ZERO)?;
                Err(anyhow!("{step} overran by {} and was ended; -to allows longer", format_time(self.timeout)))
            }
            Err(_) => Err(anyhow!("the JVM ended before the benchmark did ({})", self.process.end(TIME_TO_EXIT)?)),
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

fn read_work(reply: &mut dyn Read) -> io::Result<Work> {
    let role = u32::from_be_bytes(read_array(reply)?) as usize;
    let [calls, nanos, loop_entries] = [read_u64(reply)?, read_u64(reply)?, read_u64(reply)?];
    let bytes_per_call = Some(read_f64(reply)?).filter(|&bytes| bytes >= 0.0);
    let counters = read_list(reply, read_f64)?;
    let mut samples = BTreeMap::new();
    for time in read_list(reply, read_u64)? {
        let dropped = (u64::BITS - time.leading_zeros()).saturating_sub(SAMPLE_BITS);
        *samples.entry(time >> dropped << dropped).or_default() += 1;
    }
    Ok(Work { role, calls, nanos, loop_entries, bytes_per_call, counters, samples })
}

fn read_list<T>(reply: &mut dyn Read, read: fn(&mut dyn Read) -> io::Result<T>) -> io::Result<Vec<T>> {
    (0..u32::from_be_bytes(read_array(reply)?)).map(|_| read(reply)).collect()
}

fn read_array<const N: usize>(reply: &mut dyn Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reply.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn read_u64(reply: &mut dyn Read) -> io::Result<u64> {
    read_array(reply).map(u64::from_be_bytes)
}

fn read_f64(reply: &mut dyn Read) -> io::Result<f64> {
    read_array(reply).map(f64::from_be_bytes)
}

fn read_text(reply: &mut dyn Read) -> io::Result<String> {
    let (length, mut bytes) = (u32::from_be_bytes(read_array(reply)?), Vec::new());
    reply.take(length.into()).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

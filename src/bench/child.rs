//! One JVM that runs one benchmark's driver. `bench-programs/api/crease/Driver.java` is the protocol's other half.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{self, Command};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fs, mem};

use anyhow::{Context, Result, anyhow};

const WARM_UP: u8 = 1;
const MEASURE: u8 = 2;
const REPEAT: u8 = 3;
const FINISH: u8 = 4;

const DONE: u8 = 1;

/// How long a reply may be overdue: JMH's default timeout.
const PATIENCE: Duration = Duration::from_secs(600);
/// How long a JVM that has no more to say may take to exit.
const TIME_TO_EXIT: Duration = Duration::from_secs(30);
/// How much is kept of the end of what a child prints.
const OUTPUT_BYTES: usize = 16 * 1024;

pub struct Child {
    process: process::Child,
    socket: UnixStream,
    output: Option<JoinHandle<String>>,
}

/// The JVM, in its own words.
#[derive(Clone, Default)]
pub struct VmIdentity {
    pub jdk_version: String,
    pub name: String,
    pub version: String,
}

pub struct Iteration {
    pub nanos_per_call: f64,
    /// How often the driver has entered its loop, in all iterations so far.
    pub loop_entries: u64,
    /// The processor time that the JIT's threads took meanwhile.
    pub compiling: Duration,
}

impl Child {
    /// Returns at once, so that several children can boot together.
    pub fn spawn(mut command: Command, params: &[(String, String)]) -> Result<Child> {
        let (mut socket, far_end) = UnixStream::pair()?;
        let (printed, printer) = io::pipe()?;
        command.stdin(OwnedFd::from(far_end)).stdout(printer.try_clone()?).stderr(printer);
        let mut greeting = (params.len() as u32).to_be_bytes().to_vec();
        for text in params.iter().flat_map(|(name, value)| [name, value]) {
            greeting.extend((text.len() as u32).to_be_bytes());
            greeting.extend(text.as_bytes());
        }
        let process = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
        // The command holds the child's ends, which must close here if its death is to be noticed.
        drop(command);
        let output = Some(thread::spawn(|| read_tail(printed)));
        // If the child has died already, `ready` finds that out and says why.
        socket.write_all(&greeting).ok();
        Ok(Child { process, socket, output })
    }

    /// Waits until the trial's fixtures have run.
    pub fn ready(&mut self) -> Result<VmIdentity> {
        self.exchange(&[], Duration::ZERO, |socket| {
            Ok(VmIdentity { jdk_version: read_text(socket)?, name: read_text(socket)?, version: read_text(socket)? })
        })
    }

    pub fn warm_up(&mut self, time: Duration) -> Result<Iteration> {
        self.iterate(WARM_UP, time.as_nanos() as u64, time)
    }

    pub fn measure(&mut self, time: Duration) -> Result<Iteration> {
        self.iterate(MEASURE, time.as_nanos() as u64, time)
    }

    /// Runs an iteration of exactly `count` operations, without a look at the clock.
    pub fn repeat(&mut self, count: u32) -> Result<()> {
        self.iterate(REPEAT, count.into(), Duration::ZERO).map(drop)
    }

    /// Has the trial's last fixtures run, and waits for the JVM to exit.
    pub fn finish(&mut self) -> Result<()> {
        self.exchange(&[FINISH], Duration::ZERO, |_| Ok(()))?;
        let status = self.wait()?;
        anyhow::ensure!(status.success(), "the JVM failed as it shut down ({status})");
        Ok(())
    }

    /// Ends the child, and returns the end of what it printed on either stream.
    pub fn into_output(mut self) -> String {
        let output = mem::take(&mut self.output);
        drop(self);
        // A process that the benchmark started may hold the pipe open for ever.
        let ended = output.filter(|reader| poll(Duration::from_secs(2), || reader.is_finished()));
        ended.and_then(|reader| reader.join().ok()).unwrap_or_default()
    }

    fn iterate(&mut self, request: u8, amount: u64, expected: Duration) -> Result<Iteration> {
        let compiled_before = self.compiler_time();
        let request = [[request].as_slice(), &amount.to_be_bytes()].concat();
        let [calls, nanos, loop_entries] =
            self.exchange(&request, expected, |socket| Ok([read_u64(socket)?, read_u64(socket)?, read_u64(socket)?]))?;
        let compiling = self.compiler_time().saturating_sub(compiled_before);
        Ok(Iteration { nanos_per_call: nanos as f64 / calls as f64, loop_entries, compiling })
    }

    fn exchange<T>(
        &mut self,
        request: &[u8],
        expected: Duration,
        read_reply: impl FnOnce(&mut UnixStream) -> io::Result<T>,
    ) -> Result<T> {
        let socket = &mut self.socket;
        let talk = || -> io::Result<Result<T, String>> {
            socket.set_read_timeout(Some(expected + PATIENCE))?;
            socket.write_all(request)?;
            Ok(if read_array(socket)? == [DONE] { Ok(read_reply(socket)?) } else { Err(read_text(socket)?) })
        };
        match talk() {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(exception)) => {
                self.wait()?;
                Err(anyhow!("{}", exception.trim_end()))
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                Err(anyhow!("an iteration did not end within {} minutes", PATIENCE.as_secs() / 60))
            }
            Err(_) => Err(anyhow!("the JVM ended before the benchmark did ({})", self.wait()?)),
        }
    }

    fn wait(&mut self) -> io::Result<process::ExitStatus> {
        if !poll(TIME_TO_EXIT, || !matches!(self.process.try_wait(), Ok(None))) {
            self.process.kill()?;
        }
        self.process.wait()
    }

    /// The processor time of the threads with "compiler" in their names, as HotSpot's and Crease's have. Asking the
    /// kernel treats every engine alike, and runs no code in the JVM that is being measured.
    fn compiler_time(&self) -> Duration {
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

impl Drop for Child {
    fn drop(&mut self) {
        // This fails only for a process that has ended already.
        self.process.kill().and_then(|()| self.process.wait()).ok();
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

fn read_array<const N: usize>(socket: &mut UnixStream) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    socket.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn read_u64(socket: &mut UnixStream) -> io::Result<u64> {
    read_array(socket).map(u64::from_be_bytes)
}

fn read_text(socket: &mut UnixStream) -> io::Result<String> {
    let length = u32::from_be_bytes(read_array(socket)?);
    io::read_to_string(socket.take(length.into()))
}

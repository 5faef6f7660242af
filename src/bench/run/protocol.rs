//! The messages between `crease bench` and a benchmark's driver. `bench-programs/api/crease/Driver.java` is the other
//! half. Numbers are big-endian, and a text or a list starts with its length.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::time::Duration;

/// The message that asks for the trial's first fixtures.
pub const SET_UP: &[u8] = &[0];
/// The first byte of a reply, unless the benchmark threw an exception.
const DONE: u8 = 1;
/// A sampled time keeps this many leading bits, as in JMH's histograms.
const SAMPLE_BITS: u32 = 10;

/// Asks for one iteration.
pub struct Request {
    pub kind: Kind,
    pub is_measured: bool,
    pub time: Duration,
    pub batch_size: u32,
}

/// `crease/Request.java` says what each means, and has them in the same order.
#[derive(Clone, Copy)]
pub enum Kind {
    WarmUp,
    Measure,
    Sample,
    Shot,
}

pub enum Reply<T> {
    Done(T),
    /// With the exception's stack trace.
    Threw(String),
}

/// The JVM, in its own words.
#[derive(Clone, Default)]
pub struct VmIdentity {
    pub jdk_version: String,
    pub name: String,
    pub version: String,
}

/// What one thread did in one iteration.
pub struct Work {
    /// An index into the benchmark's roles.
    pub role: usize,
    pub calls: u64,
    pub nanos: u64,
    /// How often it has entered its loop, in all iterations so far.
    pub loop_entries: u64,
    /// None if the JVM cannot tell.
    pub bytes_per_call: Option<f64>,
    /// In the order of its role's counters.
    pub counters: Vec<f64>,
    /// In sample mode, how many batches took each time in nanoseconds.
    pub samples: BTreeMap<u64, u64>,
}

impl Work {
    pub fn nanos_per_call(&self) -> f64 {
        self.nanos as f64 / self.calls as f64
    }
}

/// The first message, which gives the value of each `@Param`.
pub fn greeting(params: &[(String, String)]) -> Vec<u8> {
    let mut bytes = (params.len() as u32).to_be_bytes().to_vec();
    for text in params.iter().flat_map(|(name, value)| [name, value]) {
        bytes.extend((text.len() as u32).to_be_bytes());
        bytes.extend(text.as_bytes());
    }
    bytes
}

impl Request {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![self.kind as u8, self.is_measured.into()];
        bytes.extend((self.time.as_nanos() as u64).to_be_bytes());
        bytes.extend(self.batch_size.to_be_bytes());
        bytes
    }
}

/// Reads one value of a reply.
pub type Reader<T> = fn(&mut dyn Read) -> io::Result<T>;

pub fn read_reply<T>(reply: &mut dyn Read, read_body: Reader<T>) -> io::Result<Reply<T>> {
    match read_array(reply)? {
        [DONE] => read_body(reply).map(Reply::Done),
        _ => read_text(reply).map(Reply::Threw),
    }
}

/// The body of the reply to the greeting.
pub fn read_identity(reply: &mut dyn Read) -> io::Result<VmIdentity> {
    Ok(VmIdentity { jdk_version: read_text(reply)?, name: read_text(reply)?, version: read_text(reply)? })
}

/// The body of the reply to a [`Request`].
pub fn read_work_of_threads(reply: &mut dyn Read) -> io::Result<Vec<Work>> {
    read_list(reply, read_work)
}

fn read_work(reply: &mut dyn Read) -> io::Result<Work> {
    Ok(Work {
        role: read_u32(reply)? as usize,
        calls: read_u64(reply)?,
        nanos: read_u64(reply)?,
        loop_entries: read_u64(reply)?,
        bytes_per_call: Some(read_f64(reply)?).filter(|&bytes| bytes >= 0.0),
        counters: read_list(reply, read_f64)?,
        samples: histogram(&read_list(reply, read_u64)?),
    })
}

fn histogram(times: &[u64]) -> BTreeMap<u64, u64> {
    let mut counts = BTreeMap::new();
    for time in times {
        let significant_bits = u64::BITS - time.leading_zeros();
        let dropped_bits = significant_bits.saturating_sub(SAMPLE_BITS);
        let rounded = time >> dropped_bits << dropped_bits;
        *counts.entry(rounded).or_default() += 1;
    }
    counts
}

fn read_list<T>(reply: &mut dyn Read, read: Reader<T>) -> io::Result<Vec<T>> {
    let length = read_u32(reply)?;
    (0..length).map(|_| read(reply)).collect()
}

fn read_text(reply: &mut dyn Read) -> io::Result<String> {
    let length = read_u32(reply)?;
    let mut bytes = Vec::new();
    reply.take(length.into()).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn read_u32(reply: &mut dyn Read) -> io::Result<u32> {
    read_array(reply).map(u32::from_be_bytes)
}

fn read_u64(reply: &mut dyn Read) -> io::Result<u64> {
    read_array(reply).map(u64::from_be_bytes)
}

fn read_f64(reply: &mut dyn Read) -> io::Result<f64> {
    read_array(reply).map(f64::from_be_bytes)
}

fn read_array<const N: usize>(reply: &mut dyn Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reply.read_exact(&mut bytes)?;
    Ok(bytes)
}

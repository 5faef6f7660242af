//! Writes random Java programs, and checks that every engine of Crease runs them as HotSpot does.
#![forbid(unsafe_code)]

mod batch;
mod diagnose;
mod engine;
mod program;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::{NonZeroU32, NonZeroUsize};
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use batch::Javac;
use diagnose::Failure;
use engine::Crease;
use program::Program;

/// Programs in one process.
const BATCH_SIZE: u64 = 200;

/// Checks that every engine of Crease runs random Java programs as HotSpot does, and stops at the first that does not
#[derive(Parser)]
struct Options {
    /// One program for each seed, as in 0..20000
    #[arg(value_parser = parse_seeds)]
    seeds: Range<u64>,
    /// The binary to test
    #[arg(long, default_value = "target/debug/crease")]
    crease: PathBuf,
    /// Only these engines, as in eager,vector-128 [default: all]
    #[arg(long, value_delimiter = ',')]
    engines: Vec<String>,
    /// Processes at once [default: one for each processor]
    #[arg(long)]
    jobs: Option<NonZeroUsize>,
    /// Allocations between collections under stress
    #[arg(long, default_value = "2000")]
    gcstress: NonZeroU32,
    /// Where to leave a failure's source and classes
    #[arg(long, default_value = "target/generator")]
    keep: PathBuf,
    /// Print the programs and run nothing
    #[arg(long)]
    print: bool,
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    let (first, end) = text.split_once("..").context("expected FIRST..END")?;
    let (first, end): (u32, u32) = (first.parse()?, end.parse()?);
    ensure!(first < end, "the range is empty");
    Ok(first.into()..end.into())
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    if options.print {
        let programs: Vec<_> = options.seeds.map(Program::generate).collect();
        io::stdout().write_all(batch::source_of(&programs).as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let start = Instant::now();
    let crease = Crease::new(&options.crease, options.gcstress.get())?;
    let known: Vec<_> = crease.engines(0).iter().map(|engine| engine.name).collect();
    for name in &options.engines {
        ensure!(known.contains(&name.as_str()), "no engine is named `{name}`; there are {}", known.join(", "));
    }
    let search = Search {
        crease,
        engines: options.engines,
        javac: Javac::start()?,
        next_seed: options.seeds.start.into(),
        end: options.seeds.end,
        has_failed: false.into(),
        times: Mutex::default(),
    };
    let jobs = options.jobs.map_or_else(thread::available_parallelism, Ok)?;
    let failures = thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs.get()).map(|_| scope.spawn(|| search.work())).collect();
        workers.into_iter().map(|worker| worker.join().expect("a worker panicked")).collect::<Result<Vec<_>>>()
    })?;
    if let Some(failure) = failures.into_iter().flatten().next() {
        eprintln!("{} disagrees with HotSpot; shrinking", failure.engine.name);
        print!("{}", diagnose::diagnose(failure, &search.javac, &search.crease, &options.keep)?);
        return Ok(ExitCode::FAILURE);
    }
    let times = search.times.into_inner()?;
    let times: Vec<_> = times.iter().map(|(step, time)| format!("{step} {time:.0?}")).collect();
    println!(
        "{} programs agree on every engine, in {:.0?} ({})",
        options.seeds.count(),
        start.elapsed(),
        times.join(", ")
    );
    Ok(ExitCode::SUCCESS)
}

struct Search {
    crease: Crease,
    /// The names of those to run. Empty for all.
    engines: Vec<String>,
    javac: Javac,
    next_seed: AtomicU64,
    end: u64,
    has_failed: AtomicBool,
    times: Mutex<BTreeMap<&'static str, Duration>>,
}

impl Search {
    /// Checks batches until there are no more, or any worker has failed.
    fn work(&self) -> Result<Option<Failure>> {
        loop {
            let first = self.next_seed.fetch_add(BATCH_SIZE, Relaxed);
            if first >= self.end || self.has_failed.load(Relaxed) {
                return Ok(None);
            }
            let seeds = first..self.end.min(first + BATCH_SIZE);
            let result = self.check(seeds.clone()).with_context(|| format!("in seeds {seeds:?}"));
            if !matches!(result, Ok(None)) {
                self.has_failed.store(true, Relaxed);
                return result;
            }
            eprintln!("{seeds:?} agree");
        }
    }

    fn check(&self, seeds: Range<u64>) -> Result<Option<Failure>> {
        let mut programs: Vec<_> = seeds.clone().map(Program::generate).collect();
        let batch = self.timed("javac", || self.javac.compile(&programs))?;
        let expected = self.timed("hotspot", || batch.expected())?;
        let is_wanted = |name| self.engines.is_empty() || self.engines.iter().any(|wanted| wanted == name);
        for engine in self.crease.engines(seeds.start).into_iter().filter(|engine| is_wanted(engine.name)) {
            if let Some((index, outcome)) = self.timed(engine.name, || batch.first_failure(&engine, &expected))? {
                programs.truncate(index + 1);
                return Ok(Some(Failure { engine, programs, outcome }));
            }
        }
        Ok(None)
    }

    fn timed<T>(&self, step: &'static str, run: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = run();
        *self.times.lock().expect("no worker panics while it adds").entry(step).or_default() += start.elapsed();
        result
    }
}

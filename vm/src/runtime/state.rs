//! The VM, which owns the state of every floor.

use std::io::Write;
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::anyhow;
use crease_classfile::Image;

use super::class::{Classes, Units};
use super::collection::Collections;
use super::compiled::CodeCache;
use super::jdk::Release;
use super::jdk::strings::InternTable;
use super::out_of_memory::OutOfMemory;
use super::thread::Threads;
use super::thread::monitor::table::Monitors;
use super::unloading::Budget;
use super::{Engine, Natives};
use crate::base::machine::Host;
use crate::base::options::Options;
use crate::base::stats::Counts;
use crate::heap::Heap;
use crate::layout::Metadata;

pub(crate) struct Vm {
    pub(crate) started: Instant,
    pub(crate) options: Options,
    pub(crate) host: Host,
    pub(crate) counts: Counts,
    /// The JDK's `lib/modules`.
    pub(crate) image: Image<'static>,
    pub(crate) release: Release,
    pub(crate) has_compiler: bool,

    pub(crate) metadata: &'static Metadata,
    pub(crate) heap: Heap,
    pub(crate) collections: Collections,
    pub(super) out_of_memory: OutOfMemory,
    pub(crate) classes: Classes,
    pub(super) units: Units,
    pub(super) unloading: Budget,
    pub(super) strings: InternTable,
    pub(crate) threads: Threads,
    pub(super) monitors: Monitors,
    pub(crate) code: CodeCache,

    pub(crate) engine: Box<dyn Engine>,
    pub(crate) natives: Box<dyn Natives>,
}

/// There is one for the process, since it takes low memory and the signals for itself.
static VM: OnceLock<Vm> = OnceLock::new();

#[inline]
pub(crate) fn vm() -> &'static Vm {
    VM.get().expect("the VM has started")
}

impl Vm {
    /// Sets the VM up, with no classes and no threads.
    pub(crate) fn create(
        options: Options,
        image: Image<'static>,
        release: Release,
        has_compiler: bool,
        engine: Box<dyn Engine>,
        natives: Box<dyn Natives>,
    ) -> anyhow::Result<()> {
        let host = Host::new(&options);
        let heap = Heap::new(&options, &host)?;
        // SAFETY: the heap has reserved low memory, which can be done only once.
        let metadata = Box::leak(Box::new(unsafe { Metadata::new(options.unload_stress.is_some()) }));
        let vm = Vm {
            started: Instant::now(),
            host,
            counts: Counts::new(),
            image,
            release,
            has_compiler,
            metadata,
            heap,
            collections: Collections::new(options.verbose_gc),
            out_of_memory: OutOfMemory::default(),
            classes: Classes::new(options.verbose_class),
            units: Units::new(metadata),
            unloading: Budget::default(),
            strings: InternTable::default(),
            threads: Threads::new(release),
            monitors: Monitors::default(),
            code: CodeCache::new(engine.stubs()),
            engine,
            natives,
            options,
        };
        VM.set(vm).map_err(|_| anyhow!("a process can start only one VM"))
    }
}

/// Prints a line of `-verbose` output.
pub(crate) fn log(topic: &str, message: std::fmt::Arguments<'_>) {
    _ = writeln!(std::io::stdout(), "[{:.3}s][{topic}] {message}", vm().started.elapsed().as_secs_f64());
}

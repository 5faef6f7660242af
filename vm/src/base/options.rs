//! How a VM is set up, and what it runs.

use std::collections::BTreeSet;
use std::fs::File;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

/// Everything that is fixed when the VM starts.
#[derive(Clone, Debug)]
pub struct Options {
    /// The home folder of the JDK whose class library runs.
    pub jdk: PathBuf,
    /// System properties, `java.class.path` among them. A later one wins.
    pub properties: Vec<(String, String)>,
    /// The options as `RuntimeMXBean.getInputArguments` lists them.
    pub arguments: Vec<String>,
    /// Print a line for each class that is loaded.
    pub verbose_class: bool,
    /// Print a line for each collection.
    pub verbose_gc: bool,
    /// Run class files that use the JDK's preview features.
    pub enable_preview: bool,
    /// The most bits in a vector.
    pub vector_bits: Option<u32>,
    pub heap: HeapSizing,
    /// The most threads that collect at once. By default it goes by the processors.
    pub collector_threads: Option<NonZeroU32>,
    /// `-XX:MaxMetaspaceSize`: the most bytes of metadata.
    pub max_metadata: Option<usize>,
    /// Unload the classes that have become unreachable.
    pub unloads_classes: bool,
    /// The internal names of classes that are never unloaded.
    pub lasting_classes: BTreeSet<String>,
    /// The compiler may repeat a compilation as the VM exits. So code is freed once anything that its compilation saw has
    /// died, and retired code stays unless the room is needed.
    pub repeats_compilations: bool,
    pub on_out_of_memory: OutOfMemoryActions,
    /// Collect when the program calls `System.gc`.
    pub explicit_gc: bool,
    /// Run `finalize` methods.
    pub finalization: bool,
    /// Keep a string in one byte a character where that can be done.
    pub compact_strings: bool,
    /// Heed the limits of the process's cgroups.
    pub container_support: bool,
    /// What `availableProcessors` says, in place of the true number.
    pub processors: Option<NonZeroU32>,
    /// Raise the limit on open files as far as the system allows.
    pub raise_file_limit: bool,
    /// Leave SIGHUP, SIGINT, SIGTERM and SIGQUIT alone (`-Xrs`).
    pub reduce_signals: bool,
    pub traces: Traces,
    /// What to print once the JDK has started.
    pub reports: Vec<Report>,
    /// Load the main class, but do not run it.
    pub dry_run: bool,
    /// What `java.class.path` says once the class loader has read it, if that is to differ.
    pub shown_class_path: Option<String>,
    /// `-Xss` in bytes.
    pub stack_size: Option<usize>,
    /// `-ea` and its kin, in command-line order.
    pub assertions: Vec<AssertionSwitch>,
    pub policy: CompilePolicy,
    /// The values of `-XX:CompileCommand`.
    pub compile_commands: Vec<CompileCommand>,
    /// The largest size of a class's type table and string table: a power of two.
    pub cache_slots: u32,
    /// Verify the code of classes other than the JDK's own.
    pub verify: bool,
    /// Verify the JDK's own too (`-Xverify:all`).
    pub verify_boot: bool,
    /// The bytes around `@Contended` fields; 0 ignores the annotation.
    pub contended_padding: u32,
    /// Heed `@Contended` only in the JDK's classes.
    pub restrict_contended: bool,
    /// Print counts on standard error at exit.
    pub stats: bool,
    /// Where compilations and deoptimisations are logged.
    pub jit_log: Option<Arc<File>>,
    /// Treat a compiler failure as fatal.
    pub strict: bool,
    /// Collect, and verify the heap, at every so many allocations.
    pub gc_stress: Option<u32>,
    /// Unload classes and free code at every so many classes and compilations, and poison what is freed.
    pub unload_stress: Option<u32>,
}

impl Options {
    pub fn new(jdk: PathBuf) -> Options {
        Options {
            jdk,
            properties: Vec::new(),
            arguments: Vec::new(),
            verbose_class: false,
            verbose_gc: false,
            enable_preview: false,
            vector_bits: None,
            heap: HeapSizing {
                max: None,
                initial: 0,
                memory: None,
                percentage: 25.0,
                small_machine_percentage: 50.0,
                default_limit: None,
                lowest_address: 0,
            },
            collector_threads: None,
            max_metadata: None,
            unloads_classes: true,
            lasting_classes: BTreeSet::new(),
            repeats_compilations: false,
            on_out_of_memory: OutOfMemoryActions::default(),
            explicit_gc: true,
            finalization: true,
            compact_strings: true,
            container_support: true,
            processors: None,
            raise_file_limit: true,
            reduce_signals: false,
            traces: Traces { in_throwables: true, max_depth: 1024, hidden_frames: false, null_details: true },
            reports: Vec::new(),
            dry_run: false,
            shown_class_path: None,
            stack_size: None,
            assertions: Vec::new(),
            policy: CompilePolicy::Background,
            compile_commands: Vec::new(),
            cache_slots: 1024,
            verify: true,
            verify_boot: false,
            contended_padding: 128,
            restrict_contended: true,
            stats: false,
            jit_log: None,
            strict: false,
            gc_stress: None,
            unload_stress: None,
        }
    }
}

/// What decides how large the heap may grow. Sizes are in bytes.
#[derive(Clone, Debug)]
pub struct HeapSizing {
    /// `-Xmx`. The other fields give its default.
    pub max: Option<u64>,
    /// `-Xms`. The maximum is no smaller, but the heap starts as small as ever.
    pub initial: u64,
    /// Stands for the memory of the machine or container.
    pub memory: Option<u64>,
    /// The heap's share of that memory.
    pub percentage: f64,
    /// Its share where there is little memory.
    pub small_machine_percentage: f64,
    /// No share is larger than this.
    pub default_limit: Option<u64>,
    /// The heap starts here, or as near as it can.
    pub lowest_address: u64,
}

/// What happens when the heap is first exhausted, in this order.
#[derive(Clone, Debug, Default)]
pub struct OutOfMemoryActions {
    /// A heap dump is wanted. Crease says that it has none to give.
    pub dump_heap: bool,
    /// Each holds commands for the shell, separated by `;`.
    pub commands: Vec<String>,
    pub crash: bool,
    pub exit: bool,
}

/// What stack traces and exceptions tell.
#[derive(Clone, Debug)]
pub struct Traces {
    /// Whether a throwable has a trace at all.
    pub in_throwables: bool,
    pub max_depth: usize,
    /// Show the frames of lambdas' classes and of method handles.
    pub hidden_frames: bool,
    /// A `NullPointerException` says what was null.
    pub null_details: bool,
}

#[derive(Clone, Debug)]
pub enum Report {
    /// `-XshowSettings`, with the whole option.
    Settings(String),
    /// `--list-modules`.
    Modules,
    /// `--describe-module`.
    Module(String),
}

/// When methods are compiled, given a compiler. Without one, everything is interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompilePolicy {
    /// Hot methods, on the compiler thread.
    Background,
    /// Hot methods, while the caller waits, so that a run repeats exactly.
    Synchronous,
    /// As `Synchronous`, with tiny thresholds (`-Xeager`).
    Eager,
    /// Each method before its first call, once the JDK has booted (`-Xcomp`).
    BeforeFirstCall,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssertionSwitch {
    pub enable: bool,
    pub scope: AssertionScope,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AssertionScope {
    /// `-ea`: every class but the boot loader's.
    Application,
    /// `-esa`.
    System,
    /// `-ea:a.b...`, as `a.b`; empty for the unnamed package.
    Package(String),
    /// `-ea:a.b.C`.
    Class(String),
}

/// One of HotSpot's compile commands, for the methods that match. Either name may start or end with `*`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileCommand {
    pub directive: Directive,
    /// With slashes.
    pub class: String,
    pub method: String,
    /// A prefix of the descriptor; empty for any.
    pub descriptor: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    Inline,
    DontInline,
    /// Calls compute their arguments and nothing else.
    Blackhole,
    /// Never compile or inline.
    Exclude,
    /// Exclude every method that no such command names.
    CompileOnly,
}

impl CompileCommand {
    pub(crate) fn matches(&self, class: &str, method: &str, descriptor: &str) -> bool {
        wildcard(&self.class, class) && wildcard(&self.method, method) && descriptor.starts_with(&self.descriptor)
    }
}

fn wildcard(pattern: &str, name: &str) -> bool {
    let core = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => name.contains(core),
        (true, false) => name.ends_with(core),
        (false, true) => name.starts_with(core),
        (false, false) => name == core,
    }
}

/// The program to run.
#[derive(Clone, Debug)]
pub struct Launch {
    pub main: Main,
    pub args: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Main {
    /// A class on the class path, by its dotted name.
    Class(String),
    /// The `Main-Class` of a jar, which `java.class.path` must name too.
    Jar(String),
    /// `module` or `module/class`.
    Module(String),
    /// No program: the JDK starts, for the sake of the reports or of its checks.
    Nothing,
}

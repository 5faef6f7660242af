//! How a VM is set up, and what it runs.

use std::fs::File;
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
    /// `-Xmx` in bytes. The default is a quarter of the machine's memory.
    pub max_heap: Option<u64>,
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
            max_heap: None,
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
        }
    }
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
}

//! What `crease dump` asks to see of some methods, and how it is gathered while the program runs.
#![forbid(unsafe_code)]

mod compilation;
mod inline_functions;
mod names;
mod outline;
mod recorder;

use serde::{Deserialize, Serialize};

use crate::ir::{MethodId, Site};
pub use compilation::{
    BlockOutline, BorrowedLine, Compilation, History, Host, Inlining, Line, MethodOutline, Origin, Original, Position,
    Profile, Remark, RemarkKind, Step, Timing, Version,
};
pub(crate) use recorder::{Draft, Recorder, Subject};

/// Methods whose compilations are kept as text.
pub struct Watch {
    pub methods: Vec<WatchedMethod>,
    /// The methods of the benchmark that runs, if it is in doubt whether they call the watched ones.
    pub roots: Vec<WatchedMethod>,
    pub detail: Detail,
    /// Called once as the VM exits, with a dump for each method, in the order asked for.
    pub report: Box<dyn Fn(Vec<Dump>) + Send + Sync>,
}

/// An error says why there is no code: the class was never loaded, say, or the method is native.
pub type Dump = Result<Compilation, String>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct WatchedMethod {
    /// With slashes.
    pub class: String,
    pub name: String,
    pub descriptor: String,
}

/// What a dump needs to know of the code that was compiled, beyond what the passes do.
pub(crate) trait Sources {
    fn has_bytecode(&self, method: MethodId) -> bool;
    fn bytecode_offset(&self, site: Site) -> u16;
    fn line(&self, site: Site) -> Option<u16>;
    /// The local variable that a register stands for, just before the instruction.
    fn local_name(&self, site: Site, register: u16) -> Option<&'static str>;
    fn outline(&self, method: MethodId) -> MethodOutline;
    /// See [`Compilation::dependencies`].
    fn dependencies(&self) -> Vec<String>;
}

/// What is gathered only on request.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Detail {
    /// Frame states, and the machine code that writes them.
    pub states: bool,
    /// Samples of where the processor is.
    pub profile: bool,
    /// The index of the compilation to report, if the method has so many.
    pub version: Option<usize>,
}

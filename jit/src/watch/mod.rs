//! What `crease dump` asks to see of some methods, and how it is gathered while the program runs.
#![forbid(unsafe_code)]

mod compilation;
mod names;
mod recorder;
mod watcher;

use crease_vm::class::Method;
use serde::{Deserialize, Serialize};

pub use compilation::{
    BlockOutline, Compilation, Inlining, Line, MethodOutline, Origin, Position, Profile, Remark, RemarkKind, Step,
};
pub(crate) use recorder::{Draft, Recorder, Site};
pub(crate) use watcher::Watcher;

/// Methods whose compilations are kept as text.
pub struct Watch {
    pub methods: Vec<WatchedMethod>,
    pub detail: Detail,
    /// Called once as the VM exits, with a dump for each method, in the order asked for.
    pub report: Box<dyn Fn(Vec<Dump>) + Send + Sync>,
}

/// An error says why there is no code: the class was never loaded, say, or the method is native.
pub type Dump = Result<Compilation, String>;

#[derive(Clone, Serialize, Deserialize)]
pub struct WatchedMethod {
    /// With slashes.
    pub class: String,
    pub name: String,
    pub descriptor: String,
}

impl WatchedMethod {
    fn matches(&self, method: &Method) -> bool {
        self.name == method.name() && self.class == method.class().name() && self.descriptor == method.descriptor()
    }
}

/// What is gathered only on request.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Detail {
    /// Frame states, and the machine code that writes them.
    pub states: bool,
    /// Samples of where the processor is.
    pub profile: bool,
}

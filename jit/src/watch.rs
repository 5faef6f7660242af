//! What `crease dump` asks to see of some methods, and what it gets.

use std::fmt;

use crease_vm::class::Method;

/// Methods whose compilations are kept as text.
pub struct Watch {
    pub methods: Vec<WatchedMethod>,
    /// Called once as the VM exits, with a dump for each method that matched, in the order asked for.
    pub report: Box<dyn Fn(Vec<Dump>) + Send + Sync>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WatchedMethod {
    /// With slashes.
    pub class: String,
    pub name: String,
    /// `None` stands for every overload.
    pub descriptor: Option<String>,
}

impl WatchedMethod {
    pub(crate) fn matches(&self, method: &Method) -> bool {
        let is_overload = self.descriptor.as_ref().is_none_or(|descriptor| descriptor == method.descriptor());
        self.name == method.name() && self.class == method.class().name() && is_overload
    }
}

pub struct Dump {
    /// It has a descriptor, unless the method was not found.
    pub method: WatchedMethod,
    /// An error says why there is no code: the class was never loaded, say, or the method is native.
    pub compilation: Result<Compilation, String>,
}

/// One compilation, stage by stage. Each text ends in a newline.
#[derive(Clone, Default)]
pub struct Compilation {
    pub origin: Origin,
    /// The SSA form as built.
    pub ir: String,
    /// After the folds.
    pub folded: String,
    /// After every pass.
    pub final_ir: String,
    pub clif: String,
    pub asm: String,
    pub remarks: Vec<Remark>,
}

/// Why a watched method was compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// It grew hot.
    #[default]
    Hot,
    /// Only a loop in it grew hot, and the code is entered there.
    Osr,
    /// It ran, but was never compiled on its own, so it was compiled at exit from its profile.
    Warm,
    /// Nothing ran it, so it was compiled at exit with no profile.
    Cold,
}

/// One rewrite that a pass made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub pass: &'static str,
    pub rule: &'static str,
    /// `File.java:line`.
    pub location: String,
    pub message: String,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {} [{}]: {}", self.location, self.pass, self.rule, self.message)
    }
}

//! What the page of `crease profile` shows before any method is chosen. `overview.js` declares these types again.

use serde::Serialize;

#[derive(Serialize)]
pub struct Overview {
    /// The program and its arguments.
    pub command: String,
    pub samples: u32,
    /// Compiled code, the interpreter, the collector and so on, with their samples.
    pub activities: Vec<(&'static str, u32)>,
    pub frames: Vec<Frame>,
    /// The flame graph, each box before its callees.
    pub flames: Vec<Flame>,
    /// Most samples of its own first.
    pub methods: Vec<HotMethod>,
    pub allocations: Vec<Allocation>,
    pub deoptimisations: Vec<Deoptimisation>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Frame {
    /// `com.example.Parser.next`, or `[collector]`.
    pub name: String,
    /// How it mostly ran: `compiled`, `inlined`, `interpreted`, `native`, `collector`, `compiler` or `vm`.
    pub kind: &'static str,
    pub link: Option<Link>,
}

/// Where the page has a frame's code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Link {
    /// An index of the dumps.
    pub dump: usize,
    /// An index of that compilation's methods: 0 for its own code, and more for what was inlined.
    pub method: usize,
    /// The line to go to, if not the hottest.
    pub line: Option<u16>,
}

#[derive(Serialize)]
pub struct Flame {
    /// The outermost frames have 0.
    pub depth: u32,
    pub frame: usize,
    /// With those of its callees.
    pub samples: u32,
}

#[derive(Serialize)]
pub struct HotMethod {
    pub frame: usize,
    pub own: u32,
    /// With its callees' samples.
    pub total: u32,
}

#[derive(Serialize)]
pub struct Allocation {
    pub frame: usize,
    /// `File.java:line`.
    pub location: String,
    pub class: String,
    /// Of all the bytes.
    pub percent: f64,
}

#[derive(Serialize)]
pub struct Deoptimisation {
    /// The method that lost its code.
    pub frame: usize,
    pub location: String,
    pub reason: String,
    pub count: u32,
}

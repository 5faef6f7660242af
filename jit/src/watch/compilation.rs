//! One compilation as plain data, which outlives the VM that made it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::WatchedMethod;

#[derive(Serialize, Deserialize)]
pub struct Compilation {
    /// `Crease`, or `C2 25` for the code of that release of HotSpot, which has no steps and no CLIF.
    pub compiler: String,
    pub origin: Origin,
    /// The compiled method, then each that was inlined.
    pub methods: Vec<MethodOutline>,
    /// The compiled method's own code, then each inlined copy.
    pub scopes: Vec<Inlining>,
    /// The graph as built, then after each pass, whether or not that was switched on.
    pub steps: Vec<Step>,
    /// The step at which the folds are done.
    pub folded: usize,
    pub clif: Vec<Line>,
    pub asm: Vec<Line>,
    pub remarks: Vec<Remark>,
    /// The methods that the code still calls directly.
    pub callees: Vec<WatchedMethod>,
    pub profile: Option<Profile>,
    /// Each phase and pass that ran, in order.
    pub times: Vec<Timing>,
    /// What the code assumes of the loaded classes, and the classes, methods and objects that it embeds.
    pub dependencies: Vec<String>,
    pub history: History,
}

/// What became of the method in the whole run.
#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// The benchmark or the main class that ran, where the reader could not tell.
    pub program: Option<String>,
    /// Each of its compilations, in order.
    pub versions: Vec<Version>,
    /// The index of this one.
    pub shown: usize,
    /// The compiled methods that hold a copy of it.
    pub hosts: Vec<Host>,
    /// The benchmark was not seen to call it, so any heat is from the JDK's start or from a fixture.
    pub is_incidental: bool,
    /// What had to be changed before HotSpot would compile it.
    pub persuasion: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Version {
    pub origin: Origin,
    /// Why it was given up. `None` if it lasted.
    pub ending: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Host {
    /// `Class.method`.
    pub method: String,
    /// Of its call that led there, as `File.java:line`.
    pub location: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Timing {
    pub name: String,
    pub microseconds: u64,
}

/// Why a watched method was compiled.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// It grew hot.
    Hot,
    /// Only a loop in it grew hot, and the code is entered there.
    Osr,
    /// It ran, but was never compiled on its own, so it was compiled at exit from its profile.
    Warm,
    /// Nothing ran it, so it was compiled at exit with no profile.
    Cold,
    /// It has no code, and ran only in the interpreter.
    Interpreted,
}

#[derive(Default, Serialize, Deserialize)]
pub struct MethodOutline {
    /// `Class.method`.
    pub name: String,
    /// With slashes.
    pub package: String,
    pub file: String,
    /// The source lines that it has code on, in order.
    pub lines: Vec<u16>,
    pub bytecode: String,
    /// Empty after [`Compilation::separate_inline_functions`].
    pub borrowed: Vec<BorrowedLine>,
    /// The JDK that has its source, if that is not the one that Crease ran on.
    pub jdk: Option<PathBuf>,
}

/// A line number that Kotlin's compiler made up for an inline function's code.
#[derive(Serialize, Deserialize)]
pub struct BorrowedLine {
    pub number: u16,
    /// The line of the call.
    pub call: Option<u16>,
    /// `None` if the code comes from no source.
    pub original: Option<Original>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Original {
    /// `Class.function`.
    pub function: String,
    pub package: String,
    pub file: String,
    pub line: u16,
}

#[derive(Serialize, Deserialize)]
pub struct Inlining {
    /// An index of [`Compilation::methods`].
    pub method: usize,
    pub caller: Option<Position>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// An index of [`Compilation::scopes`].
    pub scope: usize,
    /// In the bytecode.
    pub offset: Option<u16>,
    pub line: Option<u16>,
}

#[derive(Serialize, Deserialize)]
pub struct Step {
    /// `build`, or a pass.
    pub name: String,
    /// Empty if the graph is as the step before left it.
    pub lines: Vec<Line>,
    pub blocks: Vec<BlockOutline>,
}

#[derive(Serialize, Deserialize)]
pub struct BlockOutline {
    pub name: String,
    /// The index of its first line.
    pub start: usize,
    /// Indices of [`Step::blocks`].
    pub successors: Vec<usize>,
    pub is_cold: bool,
    /// How often the compiler expects it to run, for each call of the method.
    pub frequency: f32,
}

/// A line of IR, CLIF or assembly.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    pub at: Option<Position>,
    /// The name of the IR node that it is, or was made for.
    pub value: Option<String>,
    pub samples: u32,
    /// Where an instruction is installed.
    #[serde(skip)]
    pub(crate) code: std::ops::Range<usize>,
}

impl Line {
    pub fn plain(text: String) -> Line {
        Line { text, ..Line::default() }
    }

    pub fn at(self, at: Position) -> Line {
        Line { at: Some(at), ..self }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Remark {
    pub kind: RemarkKind,
    /// A pass, or `vm` for a deoptimisation.
    pub pass: String,
    pub rule: String,
    /// `File.java:line`.
    pub location: String,
    pub at: Option<Position>,
    /// The name of the IR node that was rewritten.
    pub value: Option<String>,
    /// The step during which it was made.
    pub step: usize,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RemarkKind {
    Done,
    Missed,
    Deoptimised,
}

/// The samples taken since the code was installed, or in the whole run if none fell in it.
#[derive(Serialize, Deserialize)]
pub struct Profile {
    pub samples: u32,
    /// Those in other compiled methods, most first.
    pub elsewhere: Vec<(String, u32)>,
    /// Those of them that are in methods which this one calls, directly or through others.
    pub callees: Vec<(WatchedMethod, u32)>,
}

impl Compilation {
    /// The step that holds the graph as it was after step `index`.
    pub fn graph_after(&self, index: usize) -> &Step {
        self.steps[..=index].iter().rfind(|step| !step.lines.is_empty()).expect("the first step has a graph")
    }

    /// Gives each instruction the samples at the addresses within it.
    pub(crate) fn count_samples(&mut self, samples: impl IntoIterator<Item = (usize, u32)>) {
        let mut instructions: Vec<&mut Line> = self.asm.iter_mut().filter(|line| !line.code.is_empty()).collect();
        for (address, count) in samples {
            let earlier = instructions.partition_point(|line| line.code.end <= address);
            if let Some(line) = instructions.get_mut(earlier).filter(|line| line.code.contains(&address)) {
                line.samples += count;
            }
        }
    }

    /// They are of the whole run, so each is placed by its line.
    pub(crate) fn add_deoptimisations(&mut self, remarks: impl IntoIterator<Item = Remark>) {
        for remark in remarks {
            self.remarks.push(Remark { at: self.locate(&remark.location), ..remark });
        }
    }

    pub fn method_at(&self, at: Position) -> &MethodOutline {
        &self.methods[self.scopes[at.scope].method]
    }

    /// A position and the calls that it was inlined through, innermost first.
    pub fn call_chain(&self, at: Position) -> impl Iterator<Item = Position> {
        std::iter::successors(Some(at), |at| self.scopes[at.scope].caller)
    }

    /// `File.java:line`.
    pub fn location(&self, at: Position) -> String {
        let file = &self.method_at(at).file;
        at.line.map_or_else(|| file.clone(), |line| format!("{file}:{line}"))
    }

    /// The first place in this compilation that is on the line that `location` names.
    fn locate(&self, location: &str) -> Option<Position> {
        let (file, line) = location.rsplit_once(':')?;
        let line = line.parse().ok()?;
        let has_line = |method: &MethodOutline| method.file == file && method.lines.contains(&line);
        let scope = self.scopes.iter().position(|scope| has_line(&self.methods[scope.method]))?;
        Some(Position { scope, offset: None, line: Some(line) })
    }
}

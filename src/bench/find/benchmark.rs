//! A benchmark as its class files describe it.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::bench::units::{Mode, Threads, TimeUnit};

pub struct Benchmark {
    /// `package.Outer.Nested.method`, as JMH names it.
    pub name: String,
    /// The internal name of the class that is instantiated.
    pub class: String,
    /// The benchmark method. For a `@Group`, it is the first of the group's methods.
    pub method: MethodName,
    pub style: Style,
    /// How to run it, or why it cannot be run.
    pub plan: Result<Plan, String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct MethodName {
    /// The internal name of the declaring class.
    pub class: String,
    pub name: String,
    pub descriptor: String,
}

/// What a benchmark's own code says about running it, before the command line has a say.
pub struct Plan {
    pub style: Style,
    /// One, or for a `@Group` one for each of its methods.
    pub roles: Vec<Role>,
    /// The values of each `@Param`, by field name.
    pub params: BTreeMap<String, Vec<String>>,
    pub settings: Settings,
}

/// What some of a benchmark's threads do.
pub struct Role {
    pub method: MethodName,
    /// How many threads of each group have this role. There may be none.
    pub threads: u32,
    pub call: Call,
    /// Whether the method is to be inlined into the measuring loop. None leaves that to its `@CompilerControl`.
    pub inline: Option<bool>,
    /// The objects that a thread needs.
    pub states: Vec<State>,
    pub order: Order,
    pub counters: Vec<Counter>,
}

/// The order in which a role's states run their fixtures, as indices into them.
pub struct Order {
    pub set_up: Vec<usize>,
    pub tear_down: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// `timeXxx(int count)` repeats the operation itself.
    Art,
    /// A `@Benchmark` method is one operation.
    Jmh,
}

/// How the measuring loop calls the benchmark method.
pub struct Call {
    /// An index into the role's states.
    pub receiver: usize,
    pub arguments: Vec<Argument>,
}

impl Call {
    /// The states that the call itself uses: its arguments, and then its receiver.
    pub fn states(&self) -> Vec<usize> {
        self.arguments.iter().filter_map(Argument::state).chain([self.receiver]).collect()
    }
}

pub enum Argument {
    /// The field of `crease.Worker` that holds one of the `infra` types.
    Infra(&'static str),
    /// The `count` of `timeXxx(int count)`.
    Count,
    /// An index into the role's states.
    State(usize),
}

impl Argument {
    pub fn state(&self) -> Option<usize> {
        if let Argument::State(index) = *self { Some(index) } else { None }
    }
}

/// An object that the driver creates: the benchmark's own instance, or a `@State`.
pub struct State {
    /// The class's name in Java source.
    pub class: String,
    pub internal_name: &'static str,
    pub is_final: bool,
    pub scope: Scope,
    pub params: Vec<ParamField>,
    /// In the order in which they run.
    pub fixtures: Vec<Fixture>,
    /// The states that its fixtures take, in the order of the source, as indices into the role's states.
    pub dependencies: Vec<usize>,
}

/// Which threads share one instance of a state.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Benchmark,
    Group,
    Thread,
}

pub struct ParamField {
    /// The internal name of the declaring class.
    pub owner: String,
    pub name: String,
    pub values: Vec<String>,
}

/// A `@Setup` or `@TearDown` method.
pub struct Fixture {
    pub moment: Moment,
    pub method: MethodName,
    pub arguments: Vec<Argument>,
    /// Whether it is to be inlined, as it is unless it has a `@CompilerControl`.
    pub inline: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    BeforeTrial,
    BeforeIteration,
    BeforeInvocation,
    AfterInvocation,
    AfterIteration,
    AfterTrial,
}

/// A public field or method of an `@AuxCounters` state.
pub struct Counter {
    /// An index into the role's states.
    pub state: usize,
    pub name: String,
    pub is_field: bool,
    /// Its type in Java source, or the one that it boxes.
    pub primitive: &'static str,
    /// Events are summed. Any other counter counts operations, which are divided by the time.
    pub counts_events: bool,
}

/// What the annotations ask for. The command line can override most of it.
pub struct Settings {
    pub modes: Vec<Mode>,
    pub unit: TimeUnit,
    pub operations_per_call: u32,
    pub threads: Threads,
    pub forks: Option<u32>,
    pub warm_up_forks: u32,
    pub warm_up: Requested,
    pub measurement: Requested,
    pub timeout: Option<Duration>,
    pub jvm_args: JvmArgs,
}

/// The iterations that an annotation or the command line asks for.
#[derive(Clone, Copy, Default)]
pub struct Requested {
    pub count: Option<u32>,
    pub time: Option<Duration>,
    pub batch_size: Option<u32>,
}

/// The three lists of `@Fork`.
#[derive(Clone)]
pub struct JvmArgs {
    pub prepended: Vec<String>,
    pub main: Vec<String>,
    pub appended: Vec<String>,
}

impl JvmArgs {
    /// All three, in the order in which a JVM gets them.
    pub fn concat(&self) -> Vec<String> {
        [self.prepended.as_slice(), &self.main, &self.appended].concat()
    }
}

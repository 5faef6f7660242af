//! A benchmark as its class files describe it.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::units::{Mode, TimeUnit};

pub struct Benchmark {
    /// `package.Outer.Nested.method`, as JMH names it.
    pub name: String,
    /// The internal name of the class that is instantiated.
    pub class: String,
    pub method: MethodName,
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

pub struct Plan {
    pub style: Style,
    pub call: Call,
    pub returns_value: bool,
    /// Whether the method is to be inlined into the measuring loop, as JMH's are unless they say otherwise.
    pub inline: bool,
    /// The objects to create. Each comes after those that its fixtures take.
    pub states: Vec<State>,
    /// The values of each `@Param`, by field name.
    pub params: BTreeMap<String, Vec<String>>,
    pub settings: Settings,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// `timeXxx(int count)` repeats the operation itself.
    Art,
    /// A `@Benchmark` method is one operation.
    Jmh,
}

pub struct Call {
    /// An index into the plan's states.
    pub receiver: usize,
    pub method: String,
    pub arguments: Vec<Argument>,
}

pub enum Argument {
    Blackhole,
    Count,
    State(usize),
}

pub struct State {
    /// The class's name in Java source.
    pub class: String,
    pub params: Vec<ParamField>,
    /// In the order in which they run.
    pub fixtures: Vec<Fixture>,
}

pub struct ParamField {
    /// The internal name of the declaring class.
    pub owner: String,
    pub name: String,
}

pub struct Fixture {
    pub moment: Moment,
    pub method: String,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    BeforeTrial,
    BeforeIteration,
    AfterIteration,
    AfterTrial,
}

/// What the annotations ask for. The command line can override most of it.
pub struct Settings {
    /// A mode that is not supported is an error that names it.
    pub modes: Vec<Result<Mode, String>>,
    pub unit: TimeUnit,
    pub operations_per_call: u32,
    pub threads: i32,
    pub forks: Option<u32>,
    pub warm_up: Requested,
    pub measurement: Requested,
    pub jvm_args: Vec<String>,
}

/// The iterations that an annotation or the command line asks for.
#[derive(Clone, Copy, Default)]
pub struct Requested {
    pub count: Option<u32>,
    pub time: Option<Duration>,
}

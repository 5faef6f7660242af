//! Generates each benchmark's subclass of `crease.Driver`, which every engine runs.

use anyhow::Result;

use super::benchmark::{Argument, Benchmark, Moment, Plan, Style};
use crate::java::class_path::ClassPath;
use crate::java::javac::{self, Source};
use crate::java::jdk::Jdk;

const BLACKHOLE: &str = "org.openjdk.jmh.infra.Blackhole";

/// Compiles the drivers in one run of javac, and returns the class path on which they run.
pub fn compile(jdk: &Jdk, benchmarks: &[Benchmark], class_path: &ClassPath) -> Result<ClassPath> {
    let sources: Vec<Source> =
        benchmarks.iter().filter_map(|benchmark| Some(source(benchmark, benchmark.plan.as_ref().ok()?))).collect();
    let drivers = if sources.is_empty() { None } else { Some(javac::compile(jdk, &sources, class_path)?) };
    Ok(drivers.into_iter().chain(class_path.entries().iter().cloned()).collect())
}

/// The driver shares its benchmark's package: nothing else can name a class in the default package.
pub fn class_name(benchmark: &Benchmark) -> String {
    format!("{}__{}__Driver", benchmark.class.replace('/', "."), benchmark.method.name)
}

fn source(benchmark: &Benchmark, plan: &Plan) -> Source {
    let full_name = class_name(benchmark);
    let (package, name) = match full_name.rsplit_once('.') {
        Some((package, name)) => (format!("package {package};"), name),
        None => (String::new(), full_name.as_str()),
    };
    let states = || plan.states.iter().enumerate();
    let fields: String = states().map(|(index, state)| format!("private {} state{index};\n", state.class)).collect();
    let method = |name, body: String| format!("protected void {name}() throws java.lang.Throwable {{\n{body}}}\n");
    let in_order = |moment| states().map(|(index, _)| fixtures(plan, index, moment)).collect();
    let in_reverse = |moment| states().rev().map(|(index, _)| fixtures(plan, index, moment)).collect();
    let methods = [
        method("setUpTrial", states().map(|(index, _)| creation(plan, index)).collect()),
        method("setUpIteration", in_order(Moment::BeforeIteration)),
        method("$noinline$loop", measuring_loop(plan)),
        method("tearDownIteration", in_reverse(Moment::AfterIteration)),
        method("tearDownTrial", in_reverse(Moment::AfterTrial)),
    ]
    .concat();
    let text = format!(
        "{package}
public final class {name} extends crease.Driver {{
private final {BLACKHOLE} blackhole = new {BLACKHOLE}(\"\");
{fields}{methods}
public static void main(java.lang.String[] args) throws java.io.IOException {{ new {name}().serve(); }}
}}
"
    );
    Source { path: format!("{name}.java").into(), text: text.into_bytes() }
}

fn creation(plan: &Plan, index: usize) -> String {
    let state = &plan.states[index];
    let mut code = format!("state{index} = new {}();\n", state.class);
    for field in &state.params {
        code += &format!("setParam(state{index}, \"{}\", \"{}\");\n", field.owner.replace('/', "."), field.name);
    }
    code + &fixtures(plan, index, Moment::BeforeTrial)
}

fn fixtures(plan: &Plan, state: usize, moment: Moment) -> String {
    let due = plan.states[state].fixtures.iter().filter(|fixture| fixture.moment == moment);
    due.map(|fixture| call(state, &fixture.method, &fixture.arguments) + ";\n").collect()
}

fn measuring_loop(plan: &Plan) -> String {
    // The loop's volatile read would have fields loaded again on every turn, so locals shadow them.
    let mut code = format!("{BLACKHOLE} blackhole = this.blackhole;\n");
    for (index, state) in plan.states.iter().enumerate() {
        code += &format!("{} state{index} = this.state{index};\n", state.class);
    }
    let mut operation = call(plan.call.receiver, &plan.call.method, &plan.call.arguments);
    if plan.returns_value {
        operation = format!("blackhole.consume({operation})");
    }
    code + &match plan.style {
        Style::Art => format!("{operation};\n"),
        Style::Jmh => format!("int done = 0;\ndo {{ {operation}; }} while (++done < batch);\n"),
    }
}

fn call(receiver: usize, method: &str, arguments: &[Argument]) -> String {
    let argument = |argument: &Argument| match argument {
        Argument::Blackhole => "blackhole".to_owned(),
        Argument::Count => "batch".to_owned(),
        Argument::State(index) => format!("state{index}"),
    };
    format!("state{receiver}.{method}({})", arguments.iter().map(argument).collect::<Vec<_>>().join(", "))
}

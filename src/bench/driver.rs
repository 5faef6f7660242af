//! Generates each benchmark's subclasses of `crease.Driver` and `crease.Worker`, which every engine runs.

use anyhow::Result;

use super::benchmark::{Argument, Benchmark, Counter, Moment, Plan, Role, Scope, Style};
use crate::java::class_path::ClassPath;
use crate::java::javac::{self, Source};
use crate::java::jdk::Jdk;

/// Compiles the drivers in one run of javac, and returns the class path on which they run.
pub fn compile<'a>(
    jdk: &Jdk,
    benchmarks: impl IntoIterator<Item = &'a Benchmark>,
    class_path: &ClassPath,
) -> Result<ClassPath> {
    let sources: Vec<Source> =
        benchmarks.into_iter().filter_map(|benchmark| Some(source(benchmark, benchmark.plan.as_ref().ok()?))).collect();
    let drivers = if sources.is_empty() { None } else { Some(javac::compile(jdk, &sources, class_path)?) };
    Ok(drivers.into_iter().chain(class_path.entries().iter().cloned()).collect())
}

/// The driver shares its benchmark's package: nothing else can name a class in the default package.
pub fn class_name(benchmark: &Benchmark) -> String {
    let last_name = benchmark.name.rsplit('.').next().unwrap_or_default();
    format!("{}__{last_name}__Driver", benchmark.class.replace('/', "."))
}

fn source(benchmark: &Benchmark, plan: &Plan) -> Source {
    let full_name = class_name(benchmark);
    let (package, name) = match full_name.rsplit_once('.') {
        Some((package, name)) => (format!("package {package};"), name),
        None => (String::new(), full_name.as_str()),
    };
    let each = |code: &dyn Fn(usize, &Role) -> String| -> String {
        plan.roles.iter().enumerate().map(|(index, role)| code(index, role)).collect()
    };
    let workers = each(&|index, role| {
        format!("static final class Worker${index} extends crease.Worker {{\n{}}}\n", worker(role, plan.style))
    });
    let choice = each(&|index, _| format!("role == {index} ? new Worker${index}() : "));
    let names = each(&|_, role| format!("\"{}\", ", role.method.name));
    let threads = each(&|_, role| format!("{}, ", role.threads));
    let text = format!(
        "{package}
public final class {name} extends crease.Driver {{
{workers}
protected crease.Worker newWorker(int role) {{ return {choice}null; }}
public static void main(java.lang.String[] args) {{
new {name}().serve(args, new java.lang.String[] {{{names}}}, new int[] {{{threads}}});
}}
}}
"
    );
    Source { path: format!("{name}.java").into(), text: text.into_bytes() }
}

fn worker(role: &Role, style: Style) -> String {
    let field = |index: usize| {
        format!("private {} state{index};\nprivate crease.Shared shared{index};\n", role.states[index].class)
    };
    let method = |head: &str, body: String| format!("protected {head}() throws java.lang.Throwable {{\n{body}}}\n");
    let counter = |counter: &Counter| {
        format!("state{}.{}{}", counter.state, counter.name, if counter.is_field { "" } else { "()" })
    };
    let resets: String = role.counters.iter().filter(|it| it.is_field).map(|it| counter(it) + " = 0;\n").collect();
    let counters: Vec<String> = role.counters.iter().map(counter).collect();
    [
        (0..role.states.len()).map(field).collect(),
        method("void setUpTrial", (0..role.states.len()).map(|index| creation(role, index)).collect()),
        method("void setUpIteration", fixtures_at(role, Moment::BeforeIteration) + &resets),
        method("int $noinline$loop", measuring_loop(role, style)),
        method("void tearDownIteration", fixtures_at(role, Moment::AfterIteration)),
        method("void tearDownTrial", fixtures_at(role, Moment::AfterTrial)),
        method("double[] counters", format!("return new double[] {{{}}};\n", counters.join(", "))),
    ]
    .concat()
}

fn creation(role: &Role, index: usize) -> String {
    let state = &role.states[index];
    let class = &state.class;
    // Padding keeps threads off each other's cache lines. Typed as Object, the subclass is not loaded until it is used.
    let padding = (0..16).map(|field| format!("pad${field}")).collect::<Vec<_>>().join(", ");
    let padded = format!("hasCompany() ? (java.lang.Object) new {class}() {{ long {padding}; }} : ");
    let mut code = format!("state{index} = ({class}) ({}new {class}());\n", if state.is_final { "" } else { &padded });
    for field in &state.params {
        code += &format!("setParam(state{index}, \"{}\", \"{}\");\n", field.owner.replace('/', "."), field.name);
    }
    code += &fixtures(role, index, Moment::BeforeTrial);
    let sharing = match state.scope {
        Scope::Thread => return code,
        Scope::Group => "sharedByGroup",
        Scope::Benchmark => "sharedByAll",
    };
    let once = once_for_all(index, Moment::BeforeTrial, &format!("{code}shared{index}.state = state{index};\n"));
    format!("shared{index} = {sharing}(\"{class}\");\n{once}state{index} = ({class}) shared{index}.state;\n")
}

/// Every state's fixtures. States are torn down in the reverse of the order in which they are set up.
fn fixtures_at(role: &Role, moment: Moment) -> String {
    let of_state = |index: usize| {
        let (state, code) = (&role.states[index], fixtures(role, index, moment));
        let is_idle = matches!(moment, Moment::BeforeInvocation | Moment::AfterInvocation)
            && state.fixtures.iter().all(|it| !matches!(it.moment, Moment::BeforeInvocation | Moment::AfterInvocation));
        if state.scope == Scope::Thread || is_idle { code } else { once_for_all(index, moment, &code) }
    };
    let codes = (0..role.states.len()).map(of_state);
    match moment {
        Moment::BeforeTrial | Moment::BeforeIteration | Moment::BeforeInvocation => codes.collect(),
        Moment::AfterInvocation | Moment::AfterIteration | Moment::AfterTrial => codes.rev().collect(),
    }
}

fn fixtures(role: &Role, state: usize, moment: Moment) -> String {
    let due = role.states[state].fixtures.iter().filter(|fixture| fixture.moment == moment);
    due.map(|fixture| call(state, &fixture.method, &fixture.arguments) + ";\n").collect()
}

fn once_for_all(state: usize, moment: Moment, code: &str) -> String {
    format!("synchronized (shared{state}) {{ if (shared{state}.isDue{moment:?}()) {{\n{code}}} }}\n")
}

fn measuring_loop(role: &Role, style: Style) -> String {
    // The loop's volatile read would have fields loaded again on every turn, so locals shadow them.
    let mut code = "org.openjdk.jmh.infra.Blackhole blackhole = this.blackhole;\n".to_owned();
    for (index, state) in role.states.iter().enumerate() {
        code += &format!("{} state{index} = this.state{index};\n", state.class);
    }
    let mut operation = call(role.call.receiver, &role.method.name, &role.call.arguments);
    if !role.method.descriptor.ends_with(")V") {
        operation = format!("blackhole.consume({operation})");
    }
    operation += ";\n";
    let (before, after) = (fixtures_at(role, Moment::BeforeInvocation), fixtures_at(role, Moment::AfterInvocation));
    if !(before.is_empty() && after.is_empty()) {
        const NOW: &str = "java.lang.System.nanoTime()";
        code += "nanosInCalls = 0;\n";
        operation =
            format!("{before}long start = {NOW};\n{operation}long end = {NOW};\nnanosInCalls += end - start;\n{after}");
    }
    code + &match style {
        Style::Art => format!("int count = batch;\n{operation}return count;\n"),
        Style::Jmh => format!("int done = 0;\ndo {{\n{operation}}} while (++done < batch);\nreturn done;\n"),
    }
}

fn call(receiver: usize, method: &str, arguments: &[Argument]) -> String {
    let argument = |argument: &Argument| match *argument {
        Argument::Infra(field) => field.to_owned(),
        Argument::Count => "count".to_owned(),
        Argument::State(index) => format!("state{index}"),
    };
    format!("state{receiver}.{method}({})", arguments.iter().map(argument).collect::<Vec<_>>().join(", "))
}

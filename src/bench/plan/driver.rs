//! Generates each benchmark's subclasses of `crease.Driver` and `crease.Worker`, which every engine runs.

use crate::bench::find::benchmark::{Argument, Benchmark, Counter, Moment, Plan, Role, Scope, State, Style};
use crate::java::javac::Source;

/// The driver shares its benchmark's package: nothing else can name a class in the default package.
pub fn class_name(benchmark: &Benchmark) -> String {
    let last_name = benchmark.name.rsplit('.').next().unwrap_or_default();
    format!("{}__{last_name}__Driver", benchmark.class.replace('/', "."))
}

pub fn source(benchmark: &Benchmark, plan: &Plan) -> Source {
    let full_name = class_name(benchmark);
    let (package, name) = match full_name.rsplit_once('.') {
        Some((package, name)) => (format!("package {package};"), name),
        None => (String::new(), full_name.as_str()),
    };
    let mut workers = String::new();
    let mut choice = String::new();
    let mut names = String::new();
    let mut threads = String::new();
    for (index, role) in plan.roles.iter().enumerate() {
        let members = worker(role, plan.style);
        workers += &format!("static final class Worker${index} extends crease.Worker {{\n{members}}}\n");
        choice += &format!("role == {index} ? new Worker${index}() : ");
        names += &format!("\"{}\", ", role.method.name);
        threads += &format!("{}, ", role.threads);
    }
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

/// The members of a role's worker. It keeps the role's nth state in the field `stateN`.
fn worker(role: &Role, style: Style) -> String {
    let mut fields = String::new();
    for (index, state) in role.states.iter().enumerate() {
        fields += &format!("private {} state{index};\nprivate crease.Shared shared{index};\n", state.class);
    }
    let creations: String = role.order.set_up.iter().map(|&index| creation(role, index)).collect();
    let counter_fields = role.counters.iter().filter(|counter| counter.is_field);
    let resets: String =
        counter_fields.map(|field| format!("{} = ({}) 0;\n", counter(field), field.primitive)).collect();
    let counters: Vec<String> = role.counters.iter().map(counter).collect();
    let method = |head: &str, body: String| format!("protected {head}() throws java.lang.Throwable {{\n{body}}}\n");
    [
        fields,
        method("void setUpTrial", creations),
        method("void setUpIteration", fixtures_at(role, Moment::BeforeIteration) + &resets),
        method("int $noinline$loop", measuring_loop(role, style)),
        loop_over_batches(role, style).map(|body| method("int $noinline$loopOverBatches", body)).unwrap_or_default(),
        method("void tearDownIteration", fixtures_at(role, Moment::AfterIteration)),
        method("void tearDownTrial", fixtures_at(role, Moment::AfterTrial)),
        method("double[] counters", format!("return new double[] {{{}}};\n", counters.join(", "))),
        format!("protected boolean takesControl() {{ return {}; }}\n", takes_control(role)),
    ]
    .concat()
}

fn takes_control(role: &Role) -> bool {
    let fixtures = role.states.iter().flat_map(|state| &state.fixtures);
    let mut arguments = fixtures.flat_map(|fixture| &fixture.arguments).chain(&role.call.arguments);
    arguments.any(|argument| matches!(argument, Argument::Infra("control")))
}

/// The expression that reads a counter.
fn counter(counter: &Counter) -> String {
    let call = if counter.is_field { "" } else { "()" };
    format!("state{}.{}{call}", counter.state, counter.name)
}

/// The statements that create a state and set it up, or fetch it from the thread that did.
fn creation(role: &Role, index: usize) -> String {
    let state = &role.states[index];
    let class = &state.class;
    let mut code = format!("state{index} = ({class}) ({});\n", new_instance(state));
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

/// Where there are several threads, a padded subclass keeps them off each other's cache lines.
fn new_instance(state: &State) -> String {
    let class = &state.class;
    if state.is_final {
        return format!("new {class}()");
    }
    let fields: Vec<String> = (0..16).map(|field| format!("pad${field}")).collect();
    // Typed as Object, the subclass is not loaded until it is used.
    let padded = format!("(java.lang.Object) new {class}() {{ long {}; }}", fields.join(", "));
    format!("hasCompany() ? {padded} : new {class}()")
}

/// Every state's fixtures.
fn fixtures_at(role: &Role, moment: Moment) -> String {
    let of_state = |&index: &usize| {
        let state = &role.states[index];
        let code = fixtures(role, index, moment);
        // A lock in the measuring loop would be timed, so it is there only for a state that needs it.
        let needs_lock = state.scope != Scope::Thread && (has_invocation_fixtures(state) || !is_per_invocation(moment));
        if needs_lock { once_for_all(index, moment, &code) } else { code }
    };
    let order = match moment {
        Moment::BeforeTrial | Moment::BeforeIteration | Moment::BeforeInvocation => &role.order.set_up,
        Moment::AfterInvocation | Moment::AfterIteration | Moment::AfterTrial => &role.order.tear_down,
    };
    order.iter().map(of_state).collect()
}

fn has_invocation_fixtures(state: &State) -> bool {
    state.fixtures.iter().any(|fixture| is_per_invocation(fixture.moment))
}

fn is_per_invocation(moment: Moment) -> bool {
    matches!(moment, Moment::BeforeInvocation | Moment::AfterInvocation)
}

fn fixtures(role: &Role, state: usize, moment: Moment) -> String {
    let due = role.states[state].fixtures.iter().filter(|fixture| fixture.moment == moment);
    due.map(|fixture| call(state, &fixture.method.name, &fixture.arguments) + ";\n").collect()
}

/// Lets only one of the threads that share a state run this code.
fn once_for_all(state: usize, moment: Moment, code: &str) -> String {
    format!("synchronized (shared{state}) {{ if (shared{state}.isDue{moment:?}()) {{\n{code}}} }}\n")
}

fn measuring_loop(role: &Role, style: Style) -> String {
    let mut code = locals(role);
    let mut operation = operation(role);
    if role.states.iter().any(has_invocation_fixtures) {
        code += "nanosInCalls = 0;\n";
        operation = between_fixtures(role, &operation);
    }
    code + &match style {
        Style::Art => format!("int count = batch;\n{operation}return count;\n"),
        Style::Jmh => format!("int done = 0;\ndo {{\n{operation}}} while (++done < batch);\nreturn done;\n"),
    }
}

/// The loop for a role with invocation fixtures that are to run around each batch of calls, and not each call.
fn loop_over_batches(role: &Role, style: Style) -> Option<String> {
    if style == Style::Art || !role.states.iter().any(has_invocation_fixtures) {
        return None;
    }
    let calls = format!("int calls = 0;\ndo {{\n{}}} while (++calls < callsBetweenFixtures);\n", operation(role));
    let turn = between_fixtures(role, &calls) + "done += calls;\n";
    Some(
        locals(role)
            + &format!("nanosInCalls = 0;\nint done = 0;\ndo {{\n{turn}}} while (done < batch);\nreturn done;\n"),
    )
}

/// A loop's volatile read would have fields loaded again in every iteration, so locals shadow them.
fn locals(role: &Role) -> String {
    let mut code = "org.openjdk.jmh.infra.Blackhole blackhole = this.blackhole;\n".to_owned();
    for (index, state) in role.states.iter().enumerate() {
        code += &format!("{} state{index} = this.state{index};\n", state.class);
    }
    code
}

/// The statement that calls the benchmark once.
fn operation(role: &Role) -> String {
    let call = call(role.call.receiver, &role.method.name, &role.call.arguments);
    if role.method.descriptor.ends_with(")V") { format!("{call};\n") } else { format!("blackhole.consume({call});\n") }
}

/// Puts the invocation fixtures around some calls, which are timed on their own to leave the fixtures out.
fn between_fixtures(role: &Role, calls: &str) -> String {
    const NOW: &str = "java.lang.System.nanoTime()";
    let before = fixtures_at(role, Moment::BeforeInvocation);
    let after = fixtures_at(role, Moment::AfterInvocation);
    format!("{before}long start = {NOW};\n{calls}long end = {NOW};\nnanosInCalls += end - start;\n{after}")
}

fn call(receiver: usize, method: &str, arguments: &[Argument]) -> String {
    let argument = |argument: &Argument| match *argument {
        Argument::Infra(field) => field.to_owned(),
        Argument::Count => "count".to_owned(),
        Argument::State(index) => format!("state{index}"),
    };
    let arguments: Vec<String> = arguments.iter().map(argument).collect();
    format!("state{receiver}.{method}({})", arguments.join(", "))
}

//! Fences: the `-XX:CompileCommand` flags that tell a JIT which values to keep and which methods to inline. Every
//! engine gets the same ones.

use anyhow::Result;

use crate::bench::find::benchmark::{MethodName, Plan};
use crate::bench::find::{jmh, search};
use crate::java::targets::Targets;

const ALWAYS: [&str; 4] = [
    "quiet",
    "blackhole,org.openjdk.jmh.infra.Blackhole::consumeCompiler",
    "inline,org.openjdk.jmh.infra.Blackhole::consume",
    "dontinline,*::$noinline$*",
];

/// The flags for every benchmark: what the targets need in order to run, blackholes, `$noinline$`, and the
/// `@CompilerControl` of any class on the class path, since a benchmark may call any.
pub fn of_targets(targets: &Targets) -> Result<Vec<String>> {
    let mut flags = targets.access.jvm_flags();
    // HotSpot's blackholes are experimental.
    flags.push("-XX:+UnlockExperimentalVMOptions".to_owned());
    flags.extend(ALWAYS.map(|command| format!("-XX:CompileCommand={command}")));
    for class in search::classes_that_mention(&jmh::descriptor("CompilerControl"), &targets.class_path)? {
        if let Some(command) = jmh::compiler_control(&class.annotations) {
            flags.push(flag(&command, class.name(), "*"));
        }
        for method in &class.methods {
            if let Some(command) = jmh::compiler_control(&method.annotations) {
                flags.push(flag(&command, class.name(), method.member.name));
            }
        }
    }
    Ok(flags)
}

/// The flags that put the benchmark's methods and fixtures into their measuring loops, or keep them out.
pub fn of_benchmark(plan: &Plan) -> Vec<String> {
    let mut flags = Vec::new();
    let mut add = |is_inlined: bool, method: &MethodName| {
        let flag = flag(if is_inlined { "inline" } else { "dontinline" }, &method.class, &method.name);
        if !flags.contains(&flag) {
            flags.push(flag);
        }
    };
    for role in &plan.roles {
        if let Some(is_inlined) = role.inline {
            add(is_inlined, &role.method);
        }
        let fixtures = role.states.iter().flat_map(|state| &state.fixtures);
        for fixture in fixtures.filter(|fixture| fixture.inline) {
            add(true, &fixture.method);
        }
    }
    flags
}

pub fn flag(command: &str, class: &str, method: &str) -> String {
    format!("-XX:CompileCommand={command},{}::{method}", class.replace('/', "."))
}

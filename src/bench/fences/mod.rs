//! What a benchmark tells the JIT to keep or to keep apart, as HotSpot's `-XX:CompileCommand` flags. Every engine gets
//! the same ones.

mod search;

use anyhow::Result;
use crease_classfile::attributes::Annotation;

use super::benchmark::{Plan, Role};
use super::discover::jmh;
use crate::java::class_path::ClassPath;

const COMPILER_CONTROL: &str = "Lorg/openjdk/jmh/annotations/CompilerControl;";

const ALWAYS: [&str; 4] = [
    "quiet",
    "blackhole,org.openjdk.jmh.infra.Blackhole::consumeCompiler",
    "inline,org.openjdk.jmh.infra.Blackhole::consume",
    "dontinline,*::$noinline$*",
];

/// The flags for every benchmark on a class path: blackholes, `$noinline$`, and the `@CompilerControl` of any class
/// there, since a benchmark may call any.
pub fn of_class_path(class_path: &ClassPath) -> Result<Vec<String>> {
    // HotSpot's blackholes are experimental.
    let mut flags = vec!["-XX:+UnlockExperimentalVMOptions".to_owned()];
    flags.extend(ALWAYS.map(|command| format!("-XX:CompileCommand={command}")));
    for class in search::classes_that_mention(COMPILER_CONTROL, class_path)? {
        let methods = class.methods.iter().map(|method| (method.member.name, &method.annotations));
        for (method, annotations) in [("*", &class.annotations)].into_iter().chain(methods) {
            flags.extend(compiler_control(annotations).map(|command| flag(&command, class.name(), method)));
        }
    }
    Ok(flags)
}

/// The flags that put the benchmark's methods into their measuring loops, or keep them out.
pub fn of_benchmark(plan: &Plan) -> Vec<String> {
    let command = |role: &Role| if role.inline { "inline" } else { "dontinline" };
    plan.roles.iter().map(|role| flag(command(role), &role.method.class, &role.method.name)).collect()
}

/// The command that a `@CompilerControl` among these stands for.
pub fn compiler_control(annotations: &[Annotation]) -> Option<String> {
    let mode = jmh::constant(jmh::find(annotations, "CompilerControl")?.get("value")?)?;
    Some(mode.replace('_', "").to_lowercase())
}

pub fn flag(command: &str, class: &str, method: &str) -> String {
    format!("-XX:CompileCommand={command},{}::{method}", class.replace('/', "."))
}

//! From the METHOD on the command line to a method in a class file.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Context, Result};
use crease_classfile::bytecode::disassemble;
use crease_classfile::{AccessFlags, Member};
use crease_jit::watch::{Compilation, WatchedMethod};

use super::library::Library;
use super::programs::Programs;
use crate::bench::find::benchmark::{Benchmark, MethodName};
use crate::java::class::Class;
use crate::java::targets::Targets;
use crate::usage;

#[derive(Clone, Copy)]
pub struct Method {
    pub class: &'static Class,
    pub member: &'static Member<'static>,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}{}", self.class.binary_name(), self.member.name, self.member.descriptor)
    }
}

impl Method {
    pub fn find(targets: &Targets, MethodName { class, name, descriptor }: &MethodName) -> Result<Method> {
        let found =
            targets.find(class)?.and_then(|class| Some(Method { class, member: class.method(name, descriptor)? }));
        found.with_context(|| format!("{class}.{name}{descriptor} is no longer on the class path"))
    }

    pub fn name(&self) -> MethodName {
        let (class, name, descriptor) = (self.class.name(), self.member.name, self.member.descriptor);
        MethodName { class: class.to_owned(), name: name.to_owned(), descriptor: descriptor.to_owned() }
    }

    pub fn watched(&self) -> WatchedMethod {
        watched(self.name())
    }

    pub fn has_code(&self) -> bool {
        !self.member.flags.intersects(AccessFlags::ABSTRACT | AccessFlags::NATIVE)
    }

    pub fn bytecode(&self) -> Result<String> {
        let pool = &self.class.file.pool;
        Ok(disassemble(&self.member.code(pool)?.context("it is abstract or native")?, pool)?)
    }

    /// Its full name, and each ending of that: `a.B.C.m`, `B.C.m`, `C.m`, `m`.
    fn spellings(&self) -> Vec<String> {
        let class = self.class.binary_name();
        let mut spellings = vec![self.member.name.to_owned()];
        for class in [class.replace('$', "."), class] {
            let starts = [0].into_iter().chain(class.match_indices('.').map(|(dot, _)| dot + 1));
            spellings.extend(starts.map(|start| format!("{}.{}", &class[start..], self.member.name)));
        }
        spellings
    }
}

pub fn watched(MethodName { class, name, descriptor }: MethodName) -> WatchedMethod {
    WatchedMethod { class, name, descriptor }
}

/// The one method that `wanted` names: in the targets, or else on the class path or in the JDK.
pub fn named(targets: &Targets, wanted: &str) -> Result<Method> {
    let (name, descriptor) = wanted.split_at(wanted.find('(').unwrap_or(wanted.len()));
    let mut namesakes: Vec<Method> =
        methods_of(targets.classes()).filter(|method| method.spellings().iter().any(|it| it == name)).collect();
    if namesakes.is_empty() {
        namesakes = in_library(targets, name)?;
    }
    if namesakes.is_empty() {
        return Err(unknown(name, targets.classes()));
    }
    let mut matches = namesakes.clone();
    matches.retain(|method| method.member.descriptor.starts_with(descriptor));
    // A full name is also an ending of longer ones, and must still be able to name its own method.
    let is_exact = |method: &Method| method.to_string().starts_with(&format!("{name}("));
    if matches.iter().any(is_exact) {
        matches.retain(is_exact);
    }
    // Nobody means the bridge that javac makes for a generic method.
    let is_written = |method: &Method| !method.member.flags.contains(AccessFlags::SYNTHETIC);
    if matches.iter().any(is_written) {
        matches.retain(is_written);
    }
    if matches.len() == 1 {
        return Ok(matches.remove(0));
    }
    let choices: String = namesakes.iter().map(|method| format!("\n    {method}")).collect();
    Err(usage::wrong_call(format!("`{wanted}` does not name exactly one method; choose from:{choices}")))
}

fn methods_of(classes: impl IntoIterator<Item = &'static Class>) -> impl Iterator<Item = Method> {
    classes.into_iter().flat_map(|class| class.file.methods.iter().map(move |member| Method { class, member }))
}

/// The methods that `CLASS.NAME` may be. There are none if there is no such class.
fn in_library(targets: &Targets, name: &str) -> Result<Vec<Method>> {
    let Some((class_name, method_name)) = name.rsplit_once('.') else { return Ok(Vec::new()) };
    let library = Library::of(targets)?;
    let classes = library.classes_called(class_name)?;
    let mut declarers: Vec<&Class> = Vec::new();
    for &class in &classes {
        let declarer = library.declarer(class, method_name)?;
        declarers.extend(declarer.filter(|declarer| declarers.iter().all(|known| known.name() != declarer.name())));
    }
    if declarers.is_empty() && !classes.is_empty() {
        return Err(unknown(name, classes.into_iter().chain(targets.classes())));
    }
    Ok(methods_of(declarers).filter(|method| method.member.name == method_name).collect())
}

fn unknown(name: &str, classes: impl IntoIterator<Item = &'static Class>) -> anyhow::Error {
    let as_qualified = |spelling: &String| spelling.contains('.') == name.contains('.');
    let spellings = methods_of(classes).flat_map(|method| method.spellings());
    let known: BTreeSet<String> = spellings.filter(as_qualified).collect();
    usage::unknown("method", name, known.iter().map(String::as_str))
}

/// The targets' own methods that these compilations call, and that are not `known`.
pub fn called(targets: &Targets, compilations: &[Compilation], known: &[Method]) -> Vec<Method> {
    let mut methods: Vec<Method> = Vec::new();
    for callee in compilations.iter().flat_map(|compilation| &compilation.callees) {
        let class = targets.classes().find(|class| class.name() == callee.class);
        let method =
            class.and_then(|class| Some(Method { class, member: class.method(&callee.name, &callee.descriptor)? }));
        let is_new = |method: &Method| known.iter().chain(&methods).all(|earlier| earlier.name() != method.name());
        methods.extend(method.filter(Method::has_code).filter(is_new));
    }
    methods
}

/// Every benchmark. Failing that, the `main` that is to run; and failing that, every `main`.
pub fn by_default(targets: &Targets, benchmarks: &[Benchmark], programs: &Programs) -> Result<Vec<Method>> {
    let mut methods: Vec<Method> = Vec::new();
    for benchmark in benchmarks {
        let method = Method::find(targets, &benchmark.method)?;
        // Several classes may inherit one benchmark.
        if methods.iter().all(|earlier| earlier.name() != method.name()) {
            methods.push(method);
        }
    }
    if methods.is_empty() {
        methods.extend(programs.mains.iter().map(|main| main.method));
    }
    if methods.is_empty() {
        methods.extend(targets.classes().filter_map(|class| Some(Method { class, member: class.main_method()? })));
    }
    if methods.is_empty() {
        return Err(usage::wrong_call("the target has no benchmark and no `main`; name a METHOD"));
    }
    Ok(methods)
}

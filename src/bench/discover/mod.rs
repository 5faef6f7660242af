//! Finding benchmarks, of either style, in class files.

pub mod jmh;
mod settings;
mod states;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use crease_classfile::AccessFlags;
use crease_classfile::attributes::Annotation;

use self::settings::Levels;
use self::states::{States, check_identifier};
use super::benchmark::{Argument, Benchmark, Call, MethodName, Plan, Role, Scope, Style};
use super::fences::compiler_control;
use crate::java::class::{Annotated, Class};
use crate::java::targets::Targets;

/// A method with the class that declares it.
type Declared = (&'static Class, &'static Annotated);

/// The benchmarks that the targets' concrete classes declare or inherit, by class and then by name.
pub fn benchmarks(targets: &Targets) -> Result<Vec<Benchmark>> {
    let concrete = targets.classes().filter(|class| !class.file.flags.contains(AccessFlags::ABSTRACT));
    Ok(concrete.map(|class| in_class(targets, class)).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The benchmark that does nothing.
pub fn empty(targets: &Targets) -> Result<Benchmark> {
    let class = targets.find("crease/Empty")?.context("the benchmark API has no empty benchmark")?;
    in_class(targets, class)?.pop().context("the empty benchmark has no method")
}

fn in_class(targets: &Targets, class: &'static Class) -> Result<Vec<Benchmark>> {
    let Some(class_name) = class.source_name()? else { return Ok(Vec::new()) };
    let ancestry = Ancestry::of(class, targets)?;
    let name = |(_, method): &Declared| group(method).unwrap_or(method.member.name);
    let mut methods = ancestry.methods(|method| style(method).is_some());
    methods.sort_by_key(|declared| (name(declared), declared.1.member.name));
    let benchmark = |methods: &[Declared]| Benchmark {
        name: format!("{class_name}.{}", name(&methods[0])),
        class: class.name().to_owned(),
        method: method_name(methods[0]),
        plan: plan(targets, &ancestry, methods).map_err(|refusal| format!("{refusal:#}")),
    };
    Ok(methods.chunk_by(|a, b| name(a) == name(b)).map(benchmark).collect())
}

fn method_name((owner, Annotated { member, .. }): Declared) -> MethodName {
    MethodName {
        class: owner.name().to_owned(),
        name: member.name.to_owned(),
        descriptor: member.descriptor.to_owned(),
    }
}

fn group(method: &'static Annotated) -> Option<&'static str> {
    jmh::find(&method.annotations, "Group").map(|group| group.get("value").and_then(jmh::text).unwrap_or("group"))
}

fn style(method: &Annotated) -> Option<Style> {
    let member = &method.member;
    let is_art = member.name.strip_prefix("time").is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        && member.descriptor.starts_with("(I)")
        && member.flags & (AccessFlags::PUBLIC | AccessFlags::STATIC) == AccessFlags::PUBLIC;
    if jmh::find(&method.annotations, "Benchmark").is_some() { Some(Style::Jmh) } else { is_art.then_some(Style::Art) }
}

fn plan(targets: &Targets, ancestry: &Ancestry, methods: &[Declared]) -> Result<Plan> {
    let names: BTreeSet<&str> = methods.iter().map(|(_, method)| method.member.name).collect();
    let groups: Option<Vec<&str>> = methods.iter().map(|(_, method)| group(method)).collect();
    ensure!(names.len() == methods.len() && (groups.is_some() || names.len() == 1), "two benchmarks have this name");
    names.into_iter().chain(groups.iter().flatten().copied()).try_for_each(check_identifier)?;

    let style = style(methods[0].1).expect("it was found by its style");
    let own = methods.iter().map(|(_, method)| &method.annotations);
    let levels = own.chain(ancestry.classes.iter().map(|class| &class.annotations));
    let settings = Levels(levels.map(Vec::as_slice).collect()).settings(style)?;
    let mut params = BTreeMap::new();
    let mut role = |&(owner, method): &Declared| {
        let mut states = States::new(targets, ancestry.classes[0].package(), &mut params);
        let receiver = states.instance(ancestry)?;
        let arguments = if style == Style::Art { vec![Argument::Count] } else { states.arguments(&method.member)? };
        let needs_group = states.states.iter().any(|state| state.scope == Scope::Group);
        ensure!(groups.is_some() || !needs_group, "only a @Group method may use a Scope.Group state");
        let threads = jmh::find(&method.annotations, "GroupThreads").and_then(|threads| threads.get("value"));
        let threads = threads.map_or(Some(1), jmh::count).filter(|&threads| threads > 0);
        let control = compiler_control(&method.annotations).or(compiler_control(&owner.annotations));
        let may_inline = style == Style::Jmh && !method.member.name.starts_with("$noinline$");
        Ok(Role {
            method: method_name((owner, method)),
            threads: threads.context("@GroupThreads must be positive")?,
            call: Call { receiver, arguments },
            inline: control.map_or(may_inline, |command| command == "inline"),
            states: states.states,
            counters: states.counters,
        })
    };
    let roles = methods.iter().map(&mut role).collect::<Result<_>>()?;
    Ok(Plan { style, roles, params, settings })
}

/// A class and its superclasses, as far as the JDK's.
struct Ancestry {
    classes: Vec<&'static Class>,
    /// A superclass that is not on the class path.
    missing: Option<&'static str>,
}

impl Ancestry {
    fn of(class: &'static Class, targets: &Targets) -> Result<Ancestry> {
        let mut classes = vec![class];
        while let Some(name) = classes[classes.len() - 1].file.super_name().filter(|name| !is_in_jdk(name)) {
            ensure!(classes.iter().all(|class| class.name() != name), "{name} is its own superclass");
            match targets.find(name)? {
                Some(superclass) => classes.push(superclass),
                None => return Ok(Ancestry { classes, missing: Some(name) }),
            }
        }
        Ok(Ancestry { classes, missing: None })
    }

    /// The nearest annotation of JMH's with this name.
    fn annotation(&self, name: &str) -> Option<&'static Annotation<'static>> {
        self.classes.iter().find_map(|class| jmh::find(&class.annotations, name))
    }

    /// The wanted methods with their declaring classes. One that overrides another stands for both.
    fn methods(&self, wanted: impl Fn(&Annotated) -> bool) -> Vec<Declared> {
        let signature = |method: &'static Annotated| (method.member.name, method.member.descriptor.split(')').next());
        let mut methods = Vec::new();
        for &class in &self.classes {
            for method in class.methods.iter().filter(|method| wanted(method)) {
                if methods.iter().all(|&(_, nearer)| signature(nearer) != signature(method)) {
                    methods.push((class, method));
                }
            }
        }
        methods
    }
}

fn is_in_jdk(class: &str) -> bool {
    ["java/", "javax/", "jdk/", "sun/", "com/sun/"].iter().any(|prefix| class.starts_with(prefix))
}

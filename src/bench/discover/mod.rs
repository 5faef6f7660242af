//! Finding benchmarks, of either style, in class files.

pub mod jmh;
mod settings;
mod states;

use anyhow::{Result, ensure};
use crease_classfile::AccessFlags;
use crease_classfile::attributes::Annotation;

use self::settings::Levels;
use self::states::{States, check_identifier};
use super::benchmark::{Argument, Benchmark, Call, MethodName, Plan, Style};
use super::fences::compiler_control;
use crate::java::class::{Annotated, Class};
use crate::java::targets::Targets;

/// The benchmarks that the targets' concrete classes declare or inherit, by class and then by name.
pub fn benchmarks(targets: &Targets) -> Result<Vec<Benchmark>> {
    let mut benchmarks = Vec::new();
    for class in targets.classes().filter(|class| !class.file.flags.contains(AccessFlags::ABSTRACT)) {
        let Some(class_name) = class.source_name()? else { continue };
        let ancestry = Ancestry::of(class, targets)?;
        let mut methods = ancestry.methods(|method| style(method).is_some());
        methods.sort_by_key(|(_, method)| method.member.name);
        for namesakes in methods.chunk_by(|(_, a), (_, b)| a.member.name == b.member.name) {
            let (owner, method) = namesakes[0];
            let (name, descriptor) = (method.member.name.to_owned(), method.member.descriptor.to_owned());
            benchmarks.push(Benchmark {
                name: format!("{class_name}.{name}"),
                class: class.name().to_owned(),
                method: MethodName { class: owner.name().to_owned(), name, descriptor },
                plan: match namesakes {
                    [_] => plan(targets, &ancestry, owner, method).map_err(|refusal| format!("{refusal:#}")),
                    _ => Err("two benchmarks have this name".to_owned()),
                },
            });
        }
    }
    Ok(benchmarks)
}

fn style(method: &Annotated) -> Option<Style> {
    let member = &method.member;
    let is_art = member.name.strip_prefix("time").is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        && member.descriptor.starts_with("(I)")
        && member.flags & (AccessFlags::PUBLIC | AccessFlags::STATIC) == AccessFlags::PUBLIC;
    if jmh::find(&method.annotations, "Benchmark").is_some() { Some(Style::Jmh) } else { is_art.then_some(Style::Art) }
}

fn plan(targets: &Targets, ancestry: &Ancestry, owner: &Class, method: &Annotated) -> Result<Plan> {
    let (member, style) = (&method.member, style(method).expect("it was found by its style"));
    check_identifier(member.name)?;
    let levels = [&method.annotations].into_iter().chain(ancestry.classes.iter().map(|class| &class.annotations));
    let settings = Levels(levels.map(Vec::as_slice).collect()).settings(style)?;

    let mut states = States::new(targets, ancestry.classes[0].package());
    let receiver = states.instance(ancestry)?;
    let arguments = if style == Style::Art { vec![Argument::Count] } else { states.arguments(member)? };
    let control = compiler_control(&method.annotations).or(compiler_control(&owner.annotations));
    let may_inline = style == Style::Jmh && !member.name.starts_with("$noinline$");
    Ok(Plan {
        style,
        call: Call { receiver, method: member.name.to_owned(), arguments },
        returns_value: !member.descriptor.ends_with(")V"),
        inline: control.map_or(may_inline, |command| command == "inline"),
        states: states.states,
        params: states.params,
        settings,
    })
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
    fn methods(&self, wanted: impl Fn(&Annotated) -> bool) -> Vec<(&'static Class, &'static Annotated)> {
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

//! A class with its superclasses, from which it inherits benchmarks, fixtures and annotations.

use anyhow::{Result, ensure};
use crease_classfile::attributes::Annotation;

use super::benchmark::MethodName;
use super::jmh;
use crate::java::class::{Annotated, Class};
use crate::java::targets::Targets;

/// A class and its superclasses, up to the first that belongs to the JDK.
pub struct Ancestry {
    /// The class itself, and then each superclass in turn.
    classes: Vec<&'static Class>,
    /// A superclass that is not on the class path.
    pub missing: Option<&'static str>,
}

/// A method with the class that declares it.
#[derive(Clone, Copy)]
pub struct Declared {
    pub owner: &'static Class,
    pub method: &'static Annotated,
}

impl Ancestry {
    pub fn of(class: &'static Class, targets: &Targets) -> Result<Ancestry> {
        let mut classes = vec![class];
        let mut highest = class;
        while let Some(name) = highest.file.super_name().filter(|name| !is_in_jdk(name)) {
            ensure!(classes.iter().all(|class| class.name() != name), "{name} is its own superclass");
            let Some(superclass) = targets.find(name)? else {
                return Ok(Ancestry { classes, missing: Some(name) });
            };
            classes.push(superclass);
            highest = superclass;
        }
        Ok(Ancestry { classes, missing: None })
    }

    /// The class whose ancestry this is.
    pub fn class(&self) -> &'static Class {
        self.classes[0]
    }

    /// The nearest first.
    pub fn classes(&self) -> &[&'static Class] {
        &self.classes
    }

    /// The nearest annotation of JMH's with this name.
    pub fn annotation(&self, name: &str) -> Option<&'static Annotation<'static>> {
        self.classes.iter().find_map(|class| jmh::find(&class.annotations, name))
    }

    /// Every method, overridden or not: those of the nearest class first, in the order of its source.
    pub fn methods(&self) -> impl Iterator<Item = Declared> {
        self.classes.iter().flat_map(|&owner| owner.methods.iter().map(move |method| Declared { owner, method }))
    }
}

impl Declared {
    pub fn name(&self) -> &'static str {
        self.method.member.name
    }

    /// The return type is left out, since an override may narrow it.
    pub fn has_signature_of(&self, other: &Declared) -> bool {
        let parameters = |declared: &Declared| declared.method.member.descriptor.split(')').next();
        self.name() == other.name() && parameters(self) == parameters(other)
    }

    /// Whether it or its class has a `@CompilerControl`.
    pub fn is_controlled(&self) -> bool {
        jmh::compiler_control(&self.method.annotations).or(jmh::compiler_control(&self.owner.annotations)).is_some()
    }

    pub fn method_name(&self) -> MethodName {
        MethodName {
            class: self.owner.name().to_owned(),
            name: self.name().to_owned(),
            descriptor: self.method.member.descriptor.to_owned(),
        }
    }
}

pub fn is_in_jdk(class: &str) -> bool {
    ["java/", "javax/", "jdk/", "sun/", "com/sun/"].iter().any(|prefix| class.starts_with(prefix))
}

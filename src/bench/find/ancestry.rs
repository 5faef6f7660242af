//! A class with its superclasses, from which it inherits benchmarks, fixtures and annotations.

use anyhow::{Result, ensure};
use crease_classfile::attributes::Annotation;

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

    /// The wanted methods. One that overrides another stands for both.
    pub fn methods(&self, is_wanted: impl Fn(&Annotated) -> bool) -> Vec<Declared> {
        let mut found: Vec<Declared> = Vec::new();
        for &owner in &self.classes {
            for method in owner.methods.iter().filter(|method| is_wanted(method)) {
                let is_overridden = found.iter().any(|nearer| have_same_signature(nearer.method, method));
                if !is_overridden {
                    found.push(Declared { owner, method });
                }
            }
        }
        found
    }
}

impl Declared {
    pub fn name(&self) -> &'static str {
        self.method.member.name
    }
}

/// The return type is left out, since an override may narrow it.
fn have_same_signature(first: &Annotated, second: &Annotated) -> bool {
    let parameters = |method: &Annotated| method.member.descriptor.split(')').next();
    first.member.name == second.member.name && parameters(first) == parameters(second)
}

pub fn is_in_jdk(class: &str) -> bool {
    ["java/", "javax/", "jdk/", "sun/", "com/sun/"].iter().any(|prefix| class.starts_with(prefix))
}

//! A contrast: a run that compares several sides of each engine, and not one engine with another.

use std::collections::BTreeSet;

use anyhow::Result;

use super::engine::{Engine, Side};
use crate::bench::options::{BenchOptions, Variant};
use crate::usage;

pub enum Contrast {
    /// The work tree beside the revision of this name.
    Revision(String),
    /// Sets of flags, beside the first of them.
    Variants(Vec<Variant>),
    /// Each benchmark beside the method of this name in its class.
    Baseline(String),
}

impl Contrast {
    pub fn of(options: &BenchOptions) -> Result<Option<Contrast>> {
        if options.has_contrast() && options.forks == Some(1) {
            return Err(usage::wrong_call("one fork cannot tell a change from chance; leave -f out, or give more"));
        }
        let mut variants = options.variants.clone();
        if variants.len() == 1 {
            variants.insert(0, Variant { name: "default".to_owned(), arguments: Vec::new() });
        }
        let mut names = BTreeSet::new();
        if let Some(repeated) = variants.iter().find(|variant| !names.insert(&variant.name)) {
            return Err(usage::wrong_call(format!("two variants are called `{}`", repeated.name)));
        }
        Ok(match (&options.against, &options.baseline) {
            (Some(revision), _) => Some(Contrast::Revision(revision.clone())),
            (_, Some(method)) => Some(Contrast::Baseline(method.clone())),
            _ => (!variants.is_empty()).then_some(Contrast::Variants(variants)),
        })
    }

    /// What the columns call the sides. The first is the reference.
    pub fn sides(&self) -> Vec<String> {
        match self {
            Contrast::Revision(name) => vec![name.clone(), "work tree".to_owned()],
            Contrast::Variants(variants) => variants.iter().map(|variant| variant.name.clone()).collect(),
            Contrast::Baseline(method) => vec![method.clone(), "score".to_owned()],
        }
    }

    /// An engine for each side, in the order of [`Contrast::sides`].
    pub fn sides_of(&self, engine: &Engine) -> Vec<Engine> {
        let side = |suffix: String, runs_counterpart: bool, arguments: &[String]| Engine {
            name: format!("{}{suffix}", engine.name),
            side: Some(Side { of: engine.name.clone(), runs_counterpart, arguments: arguments.to_vec() }),
            ..engine.clone()
        };
        match self {
            Contrast::Revision(name) | Contrast::Baseline(name) => {
                vec![side(format!("@{name}"), true, &[]), side(String::new(), false, &[])]
            }
            Contrast::Variants(variants) => {
                variants.iter().map(|variant| side(format!("+{}", variant.name), false, &variant.arguments)).collect()
            }
        }
    }
}

//! The compiler as the VM sees it: builds, optimises and lowers one method at a time, and keeps the dumps.

use std::num::NonZeroU32;

use anyhow::{Context as _, Result};
use crease_vm::class::Method;
use crease_vm::compiler::{self, CompiledCode, Compiler, Request};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::backend::Backend;
use crate::backend::vector::Width;
use crate::build;
use crate::passes::{self, Context, PASSES};
use crate::watch::{Compilation, Dump, Origin, Watch, WatchedMethod};

#[derive(Default)]
pub struct JitOptions {
    /// Names from [`PASSES`], each alone or as `pass:rule`.
    pub disabled: Vec<String>,
    /// Verify the IR after each pass, and have Cranelift verify its own.
    pub strict: bool,
    /// Compiled code leaves for the interpreter at about one in so many of the points where it can.
    pub deopt_stress: Option<NonZeroU32>,
    /// The most bits in a vector.
    pub vector_bits: Option<u32>,
    pub watch: Option<Watch>,
}

pub struct Jit {
    options: JitOptions,
    disabled_rules: Vec<(&'static str, &'static str)>,
    backend: Backend,
    /// The latest compilation of each watched method.
    dumps: Mutex<FxHashMap<&'static Method, Compilation>>,
}

impl Jit {
    pub fn new(options: JitOptions) -> Result<Jit> {
        let rules = PASSES.iter().flat_map(|pass| pass.rules().map(|(rule, _)| (pass.name, rule)));
        let mut disabled_rules = Vec::new();
        for name in options.disabled.iter().filter(|name| PASSES.iter().all(|pass| pass.name != *name)) {
            let rule = rules.clone().find(|&rule| name.split_once(':') == Some(rule));
            disabled_rules.push(rule.with_context(|| format!("no pass or rule is named `{name}`"))?);
        }
        let backend = Backend::new(options.strict, options.deopt_stress)?;
        Ok(Jit { backend, options, disabled_rules, dumps: Mutex::default() })
    }

    fn compile_as(&self, request: Request, origin: Origin) -> Result<CompiledCode> {
        let method = request.method;
        let is_watched =
            self.options.watch.iter().flat_map(|watch| &watch.methods).any(|watched| watched.matches(method));
        let mut context =
            Context::new(request.speculate, is_watched.then(|| Compilation { origin, ..Compilation::default() }));
        context.disabled_rules.clone_from(&self.disabled_rules);
        context.fired = compiler::log::is_on().then(Vec::new);
        context.vector_width = Width::of_host(self.options.vector_bits);
        let mut graph = build::root(request)?;
        let is_enabled = |pass: &str| self.options.disabled.iter().all(|disabled| disabled != pass);
        passes::optimise(&mut graph, &mut context, &is_enabled, self.options.strict)?;
        let code = self.backend.compile(&mut graph, &is_enabled, context.dump.as_mut())?;
        if let Some(fired) = &context.fired {
            compiler::log::compiled(method, fired);
        }
        if let Some(dump) = context.dump {
            let mut dumps = self.dumps.lock();
            if origin != Origin::Osr || dumps.get(method).is_none_or(|earlier| earlier.origin == Origin::Osr) {
                dumps.insert(method, dump);
            }
        }
        Ok(CompiledCode { assumptions: context.assumptions, ..code })
    }

    fn dumps_of(&self, watched: &WatchedMethod) -> Vec<Dump> {
        let classes = compiler::classes_named(&watched.class);
        let methods = classes.iter().flat_map(|class| class.methods()).filter(|method| watched.matches(method));
        let dump = |method: &'static Method| Dump {
            method: WatchedMethod { descriptor: Some(method.descriptor().to_owned()), ..watched.clone() },
            compilation: self.compilation_of(method).map_err(|error| format!("{error:#}")),
        };
        let dumps: Vec<_> = methods.map(dump).collect();
        let reason = if classes.is_empty() { "its class was never loaded" } else { "its class has no such method" };
        if dumps.is_empty() {
            vec![Dump { method: watched.clone(), compilation: Err(reason.to_owned()) }]
        } else {
            dumps
        }
    }

    fn compilation_of(&self, method: &'static Method) -> Result<Compilation> {
        if !self.dumps.lock().contains_key(method) {
            let has_run = method.profile().is_some_and(|profile| profile.was_reached(0));
            self.compile_as(
                Request { method, osr: None, speculate: has_run },
                if has_run { Origin::Warm } else { Origin::Cold },
            )?;
        }
        Ok(self.dumps.lock()[method].clone())
    }
}

impl Compiler for Jit {
    fn compile(&self, request: Request) -> Result<CompiledCode> {
        self.compile_as(request, if request.osr.is_some() { Origin::Osr } else { Origin::Hot })
    }

    fn relink(&self, method: &'static Method) {
        self.backend.relink(method);
    }

    fn finish(&self) {
        if let Some(watch) = &self.options.watch {
            (watch.report)(watch.methods.iter().flat_map(|watched| self.dumps_of(watched)).collect());
        }
    }
}

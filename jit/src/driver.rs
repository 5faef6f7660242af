//! The compiler as the VM sees it: builds, optimises and lowers one method at a time.

use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock};

use anyhow::{Context as _, Result, anyhow};
use crease_vm::class::Method;
use crease_vm::compiler::{self, CompiledCode, Compiler, DeoptPoint, Request, Scope};

use crate::backend::{self, Backend, processor};
use crate::build;
use crate::passes::{self, CompiledSizes, Context, PASSES};
use crate::perf_map::PerfMap;
use crate::watch::{Origin, Watch, Watcher};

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
    /// Name compiled code for Linux `perf`.
    pub perf_map: bool,
}

pub struct Jit {
    options: JitOptions,
    disabled_rules: Vec<(&'static str, &'static str)>,
    /// Set up by the first compilation, which a short program never reaches.
    backend: OnceLock<Result<Backend>>,
    compiled_sizes: Arc<CompiledSizes>,
    watcher: Option<Watcher>,
    perf_map: Option<PerfMap>,
}

impl Jit {
    pub fn new(mut options: JitOptions) -> Result<Jit> {
        let rules = PASSES.iter().flat_map(|pass| pass.rules().map(|(rule, _)| (pass.name, rule)));
        let mut disabled_rules = Vec::new();
        for name in options.disabled.iter().filter(|name| PASSES.iter().all(|pass| pass.name != *name)) {
            let rule = rules.clone().find(|&rule| name.split_once(':') == Some(rule));
            disabled_rules.push(rule.with_context(|| format!("no pass or rule is named `{name}`"))?);
        }
        Ok(Jit {
            backend: OnceLock::new(),
            compiled_sizes: Arc::default(),
            watcher: options.watch.take().map(Watcher::new).transpose()?,
            perf_map: options.perf_map.then(PerfMap::create).transpose()?,
            options,
            disabled_rules,
        })
    }

    fn backend(&self) -> Result<&Backend> {
        let options = processor::Options { verify: self.options.strict, vector_bits: self.options.vector_bits };
        let backend = self.backend.get_or_init(|| Backend::new(options, self.options.deopt_stress));
        backend.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn compile_as(&self, request: Request, origin: Origin) -> Result<CompiledCode> {
        let method = request.method;
        let recorder = self.watcher.as_ref().and_then(|watcher| watcher.recorder(method));
        let mut context = Context::new(request.speculate, recorder);
        context.disabled_rules.clone_from(&self.disabled_rules);
        context.fired = compiler::log::is_on().then(Vec::new);
        let backend = self.backend()?;
        context.target = backend.target();
        context.compiled_sizes = self.compiled_sizes.clone();
        let mut graph = build::root(request)?;
        let is_enabled = |pass: &str| self.options.disabled.iter().all(|disabled| disabled != pass);
        passes::optimise(&mut graph, &mut context, &is_enabled, self.options.strict)?;
        if request.osr.is_none() {
            self.compiled_sizes.record(method, &graph);
        }
        let (code, steps) = backend.compile(&mut graph, &is_enabled, context.dump.as_mut())?;
        if let Some(fired) = &mut context.fired {
            fired.extend(steps);
            compiler::log::compiled(method, fired);
        }
        if let Some(watcher) = &self.watcher {
            watcher.compiled(method, &code, context.dump.map(|recorder| recorder.finish(&graph, origin)));
        }
        if let Some(perf_map) = &self.perf_map {
            perf_map.add(request, &code);
        }
        Ok(CompiledCode { assumptions: context.assumptions, ..code })
    }
}

impl Compiler for Jit {
    fn compile(&self, request: Request) -> Result<CompiledCode> {
        self.compile_as(request, if request.osr.is_some() { Origin::Osr } else { Origin::Hot })
    }

    fn relink(&self, method: &'static Method) {
        if let Some(Ok(backend)) = self.backend.get() {
            backend.relink(method);
        }
    }

    fn retired(&self, method: &'static Method, exit: Option<&DeoptPoint>) {
        if let Some(watcher) = &self.watcher {
            watcher.deoptimised(method, exit);
        }
    }

    fn can_link(&self, site: Scope) -> bool {
        build::can_link(site.method, site.pc)
    }

    fn instruction_length(&self, code: &[u8]) -> usize {
        backend::instruction_length(code)
    }

    fn finish(&self) {
        if let Some(watcher) = &self.watcher {
            watcher.report(|request, origin| self.compile_as(request, origin));
        }
    }
}

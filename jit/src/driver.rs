//! The compiler as the VM sees it: builds, optimises and lowers one method at a time.

use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::{Context as _, Result, anyhow, ensure};
use crease_vm::class::Method;
use crease_vm::compiler::{self, CompiledCode, Compiler, DeoptPoint, Request, Scope};

use crate::backend::{self, Backend, CodeSpace, processor};
use crate::build;
use crate::ir::Graph;
use crate::passes::{self, Context, PassId, Switches};
use crate::perf_map::PerfMap;
use crate::profile::{Entry, Journal};
use crate::watch::{Compilation, Origin, Recorder, Watch};
use crate::watcher::Watcher;
use crate::window::{KeptWindow, Window};

#[derive(Default)]
pub struct JitOptions {
    /// Names from [`passes::PASSES`], each alone or as `pass:rule`.
    pub disabled: Vec<String>,
    /// Verify the IR after each pass, and have Cranelift verify its own.
    pub strict: bool,
    /// Compiled code leaves for the interpreter at about one in so many of the points where it can.
    pub deopt_stress: Option<NonZeroU32>,
    /// The most bits in a vector.
    pub vector_bits: Option<u32>,
    /// The bytes for machine code, if not the usual number.
    pub code_space: Option<usize>,
    pub watch: Option<Watch>,
    /// Name compiled code for Linux `perf`.
    pub perf_map: bool,
    /// Present if the run is profiled.
    pub journal: Option<&'static Journal>,
}

pub struct Jit {
    options: JitOptions,
    switches: Switches,
    /// Set up by the first compilation, which a short program never reaches.
    backend: OnceLock<Result<Backend>>,
    watcher: Option<Watcher>,
    perf_map: Option<PerfMap>,
}

impl Jit {
    pub fn new(mut options: JitOptions) -> Result<Jit> {
        Ok(Jit {
            switches: Switches::without(&options.disabled)?,
            backend: OnceLock::new(),
            watcher: options.watch.take().map(Watcher::new).transpose()?,
            perf_map: options.perf_map.then(PerfMap::create).transpose()?,
            options,
        })
    }

    fn backend(&self) -> Result<&Backend> {
        let options = processor::Options { verify: self.options.strict, vector_bits: self.options.vector_bits };
        let avoids_reuse = self.watcher.is_some() || self.perf_map.is_some();
        let code_space = CodeSpace { size: self.options.code_space, avoids_reuse };
        let backend = self.backend.get_or_init(|| Backend::new(options, self.options.deopt_stress, code_space));
        backend.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn compile_as(&self, request: Request, origin: Origin) -> Result<CompiledCode> {
        let method = request.method;
        let backend = self.backend()?;
        let window = Rc::new(Window::default());
        let mut context = Context::new(request.speculate, backend.target(), self.switches.clone());
        context.dump = self.watcher.as_ref().and_then(|watcher| watcher.recorder(method, window.clone()));
        context.fired = compiler::log::is_on().then(Vec::new);
        context.is_profiled = self.options.journal.is_some();

        let mut graph = self.optimised(&window, request, &mut context)?;
        if request.osr.is_none() {
            method.set_compiled_size(hot_nodes(&graph) as u32);
        }
        let mut code = backend.compile(&mut graph, &*window, &mut context)?;
        let map = code.map.take();
        let code = window.compiled_code(&graph, code);

        if let Some(fired) = &context.fired {
            compiler::log::compiled(method, &fired.iter().map(|pass| pass.name()).collect::<Vec<_>>());
        }
        if let Some(watcher) = &self.watcher {
            watcher.inlined(method, window.inlined_calls(&graph));
            watcher.compiled(method, &code, context.dump.take().map(|recorder| recorder.finish(&graph, origin)));
        }
        if let Some(perf_map) = &self.perf_map {
            perf_map.add(request, &code);
        }
        if let Some((journal, map)) = self.options.journal.zip(map) {
            let scopes = graph.scopes.values().map(|scope| (window.vm_method(scope.method), scope.caller)).collect();
            let window = KeptWindow::after(window, graph, context).into();
            journal.add(Entry { request, start: code.start, map, scopes, window });
        }
        Ok(code)
    }

    fn optimised(&self, window: &Rc<Window>, request: Request, context: &mut Context) -> Result<Graph> {
        let start = Instant::now();
        let mut graph = build::root(window, request, context.is_enabled(PassId::PartialEscape))?;
        context.note_time("build", start);
        passes::optimise(&mut graph, context, self.options.strict)?;
        Ok(graph)
    }

    /// Makes a compilation of the journal again, to record it. Nothing is installed.
    pub(crate) fn replay(&self, entry: &Entry) -> Result<Compilation> {
        let window = entry.window.lock().take().context("what it was compiled from is gone")?.reopen();
        let backend = self.backend()?;
        let mut context = Context::new(entry.request.speculate, backend.target(), self.switches.clone());
        let mut recorder = Recorder::new(window.clone(), false);
        recorder.is_brief = true;
        context.dump = Some(recorder);

        let mut graph = self.optimised(&window, entry.request, &mut context)?;
        let bytes = backend.list_again(&mut graph, &*window, &mut context, entry.start)?;
        ensure!(bytes == entry.map.bytes, "compiling it again gave other code");
        Ok(context.dump.expect("it was set").finish(&graph, origin_of(entry.request)))
    }
}

fn hot_nodes(graph: &Graph) -> usize {
    let blocks = graph.flow().order.into_iter().map(|block| &graph.blocks[block]);
    blocks.filter(|data| !data.is_cold()).map(|data| data.nodes.len()).sum()
}

fn origin_of(request: Request) -> Origin {
    if request.osr.is_some() { Origin::Osr } else { Origin::Hot }
}

impl Compiler for Jit {
    fn compile(&self, request: Request) -> Result<CompiledCode> {
        self.compile_as(request, origin_of(request))
    }

    fn relink(&self, method: &'static Method) {
        if let Some(Ok(backend)) = self.backend.get() {
            backend.relink(method.address(), || method.compiled_entry());
        }
    }

    fn retired(&self, method: &'static Method, code: &CompiledCode, exit: Option<&DeoptPoint>) {
        if let Some(watcher) = &self.watcher {
            watcher.deoptimised(method, code, exit);
        }
        if let Some(journal) = self.options.journal {
            journal.add_loss(method, exit);
        }
    }

    fn free(&self, code: &CompiledCode) {
        if let Some(journal) = self.options.journal {
            journal.remove(code.start);
        }
        self.backend().expect("it made the code").free(code.start, code.size);
    }

    fn forget_dead_classes(&self) {
        if let Some(watcher) = &self.watcher {
            watcher.forget_dead_classes();
        }
        if let Some(journal) = self.options.journal {
            journal.forget_dead_classes();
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

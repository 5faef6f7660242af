//! Keeps each compilation and deoptimisation of the watched methods, and reports on them as the VM exits.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result};
use crease_vm::class::Method;
use crease_vm::compiler::{self, CompiledCode, DeoptPoint, Request, Trap};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Compilation, Origin, Profile, Recorder, Remark, RemarkKind, Sources, Watch, WatchedMethod};
use crate::backend::sampler;
use crate::ir::word;
use crate::window::names::{location, method_name};

pub(crate) struct Watcher {
    watch: Watch,
    histories: Mutex<FxHashMap<&'static Method, History>>,
    /// The end and the method of all compiled code, by its start.
    code: Mutex<BTreeMap<usize, (usize, &'static Method)>>,
}

#[derive(Default)]
struct History {
    /// Each with the number of samples taken before it.
    compilations: Vec<(Compilation, usize)>,
    deoptimisations: Vec<Remark>,
}

impl WatchedMethod {
    fn matches(&self, method: &Method) -> bool {
        self.name == method.name() && self.class == method.class().name() && self.descriptor == method.descriptor()
    }
}

impl Watcher {
    pub fn new(watch: Watch) -> Result<Watcher> {
        if watch.detail.profile {
            sampler::start().context("cannot start the profiler's timer")?;
        }
        Ok(Watcher { watch, histories: Mutex::default(), code: Mutex::default() })
    }

    fn watches(&self, method: &Method) -> bool {
        self.watch.methods.iter().any(|watched| watched.matches(method))
    }

    pub fn recorder(&self, method: &Method, sources: Rc<dyn Sources>) -> Option<Recorder> {
        self.watches(method).then(|| Recorder::new(sources, self.watch.detail.states))
    }

    /// Is told of every method, and given the compilations of those that it watches.
    pub fn compiled(&self, method: &'static Method, code: &CompiledCode, compilation: Option<Compilation>) {
        self.code.lock().insert(code.start, (code.start + code.size, method));
        if let Some(compilation) = compilation {
            self.histories.lock().entry(method).or_default().compilations.push((compilation, sampler::count()));
        }
    }

    pub fn deoptimised(&self, method: &'static Method, exit: Option<&DeoptPoint>) {
        if !self.watches(method) {
            return;
        }
        self.histories.lock().entry(method).or_default().deoptimisations.push(deoptimisation(method, exit));
    }

    /// A method that has no code yet is given to `compile`.
    pub fn report(&self, compile: impl Fn(Request, Origin) -> Result<CompiledCode>) {
        let samples = sampler::addresses();
        let dump = |watched| self.dump(watched, &samples, &compile).map_err(|error| format!("{error:#}"));
        (self.watch.report)(self.watch.methods.iter().map(dump).collect());
    }

    fn dump(
        &self,
        watched: &WatchedMethod,
        samples: &[usize],
        compile: impl Fn(Request, Origin) -> Result<CompiledCode>,
    ) -> Result<Compilation> {
        let classes = compiler::classes_named(&watched.class);
        let has_run = |method: &'static Method| method.profile().is_some_and(|profile| profile.was_reached(0));
        let methods = classes.iter().flat_map(|class| class.methods()).filter(|method| watched.matches(method));
        let method = methods.max_by_key(|method| has_run(method)).context("its class was never loaded")?;
        if !self.histories.lock().contains_key(method) {
            let speculate = has_run(method);
            compile(Request { method, osr: None, speculate }, if speculate { Origin::Warm } else { Origin::Cold })?;
        }
        let mut history = self.histories.lock().remove(method).context("it is watched twice")?;
        for (compilation, _) in &mut history.compilations {
            count_samples(compilation, samples);
        }
        // The code that ran most; failing that the latest, with the whole method ahead of one of its loops.
        let rank = |(it, _): &(Compilation, usize)| (own_samples(it), it.origin != Origin::Osr);
        let (mut chosen, first_sample) = history.compilations.into_iter().max_by_key(rank).context("it has no code")?;
        for remark in history.deoptimisations {
            chosen.remarks.push(Remark { at: chosen.locate(&remark.location), ..remark });
        }
        let since = if own_samples(&chosen) > 0 { &samples[first_sample..] } else { samples };
        chosen.profile = self.watch.detail.profile.then(|| self.profile(&chosen, since));
        Ok(chosen)
    }

    fn profile(&self, compilation: &Compilation, samples: &[usize]) -> Profile {
        let code = self.code.lock();
        let mut counts = BTreeMap::<String, u32>::new();
        for address in samples.iter().filter(|it| !compilation.asm.iter().any(|line| line.code.contains(it))) {
            if let Some((_, (_, method))) = code.range(..=address).next_back().filter(|(_, (end, _))| address < end) {
                *counts.entry(method_name(method)).or_default() += 1;
            }
        }
        let mut elsewhere = Vec::from_iter(counts);
        elsewhere.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        Profile { samples: samples.len() as u32, elsewhere }
    }
}

fn count_samples(compilation: &mut Compilation, samples: &[usize]) {
    for line in &mut compilation.asm {
        line.samples = samples.iter().filter(|address| line.code.contains(address)).count() as u32;
    }
}

fn own_samples(compilation: &Compilation) -> u32 {
    compilation.asm.iter().map(|line| line.samples).sum()
}

pub(crate) fn deoptimisation(method: &Method, exit: Option<&DeoptPoint>) -> Remark {
    let place = exit.and_then(|exit| exit.frames.last());
    let trap = exit.and_then(|exit| exit.trap);
    let reason = match trap {
        None => "a new class or call site target broke an assumption, or the receivers of a call changed",
        Some(Trap::Exception) => "an exception was thrown where none had been",
        Some(Trap::Unreached) => "a path was taken that had never run",
        Some(Trap::Unlinked) => "a class or member was used for the first time",
        Some(Trap::TypeProfile) => "an object was not of the class that the profile showed",
        Some(_) => "a check that was made ahead of its place failed",
    };
    Remark {
        kind: RemarkKind::Deoptimised,
        pass: "vm".to_owned(),
        rule: trap.map_or("assumption".to_owned(), word),
        location: place.map_or_else(|| location(method, 0), |frame| location(frame.scope.method, frame.scope.pc)),
        at: None,
        value: None,
        step: 0,
        message: format!("deoptimised: {reason}"),
    }
}

//! Keeps each compilation and deoptimisation of the watched methods, and reports on them as the VM exits.
#![expect(clippy::mutable_key_type, reason = "a method is hashed by its address")]
#![forbid(unsafe_code)]

mod career;
mod deoptimisation;
mod reach;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result};
use crease_vm::class::Method;
use crease_vm::code::Pc;
use crease_vm::compiler::{self, CompiledCode, DeoptPoint, Request};
use crease_vm::profiler::{self, Instructions};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use self::career::{Career, Installed, own_samples};
pub(crate) use self::deoptimisation::deoptimisation;
use crate::watch::{Compilation, Host, Origin, Profile, Recorder, Sources, Watch, WatchedMethod};
use crate::window::names::{location, method_name};

pub(crate) struct Watcher {
    watch: Watch,
    careers: Mutex<FxHashMap<&'static Method, Career>>,
    /// The end and the method of all compiled code, by its start.
    code: Mutex<BTreeMap<usize, (usize, &'static Method)>>,
    /// Every method that has been inlined. Only a watched one has its hosts listed.
    hosts: Mutex<Hosts>,
}

type Hosts = FxHashMap<&'static Method, Vec<Host>>;

pub(crate) struct InlinedCall {
    pub callee: &'static Method,
    /// Of the call in the compiled method that led to it.
    pub pc: Pc,
}

impl WatchedMethod {
    fn of(method: &Method) -> WatchedMethod {
        let class = method.class().name().to_owned();
        WatchedMethod { class, name: method.name().to_owned(), descriptor: method.descriptor().to_owned() }
    }

    /// Of several classes with one name, the one whose method has run.
    fn find(&self) -> Option<&'static Method> {
        let methods = compiler::classes_named(&self.class).into_iter().flat_map(|class| class.methods());
        methods.filter(|method| self.matches(method)).max_by_key(|method| has_run(method))
    }

    fn matches(&self, method: &Method) -> bool {
        self.name == method.name() && self.class == method.class().name() && self.descriptor == method.descriptor()
    }
}

impl Watcher {
    pub fn new(watch: Watch) -> Result<Watcher> {
        if watch.detail.profile {
            profiler::start(None)?;
        }
        Ok(Watcher { watch, careers: Mutex::default(), code: Mutex::default(), hosts: Mutex::default() })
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
            let earlier_samples = profiler::instructions();
            let installed = Installed { compilation, start: code.start, earlier_samples, ending: None };
            self.careers.lock().entry(method).or_default().compilations.push(installed);
        }
    }

    /// A watched method's class is never among them.
    pub fn forget_dead_classes(&self) {
        self.code.lock().retain(|_, (_, method)| !method.class().is_dead());
        self.hosts.lock().retain(|method, _| !method.class().is_dead());
    }

    /// Is told what every method has inlined.
    pub fn inlined(&self, method: &Method, calls: Vec<InlinedCall>) {
        let mut all_hosts = self.hosts.lock();
        for InlinedCall { callee, pc } in calls {
            let hosts = all_hosts.entry(callee).or_default();
            if self.watches(callee) && !std::ptr::eq(callee, method) {
                let host = Host { method: method_name(method), location: Some(location(method, pc)) };
                if !hosts.contains(&host) {
                    hosts.push(host);
                }
            }
        }
    }

    pub fn deoptimised(&self, method: &'static Method, code: &CompiledCode, exit: Option<&DeoptPoint>) {
        if !self.watches(method) {
            return;
        }
        let remark = deoptimisation(method, exit);
        let reason = remark.reason();
        let has_place = exit.is_some_and(|exit| !exit.frames.is_empty());
        let ending = if has_place { format!("{reason}, at {}", remark.location) } else { reason.to_owned() };
        let mut careers = self.careers.lock();
        let career = careers.entry(method).or_default();
        career.end(code.start, ending);
        career.deoptimisations.push(remark);
    }

    /// A method that has no code yet is given to `compile`.
    pub fn report(&self, compile: impl Fn(Request, Origin) -> Result<CompiledCode>) {
        let samples = profiler::instructions();
        // What is compiled from here on is no part of the run.
        let hosts = std::mem::take(&mut *self.hosts.lock());
        let dump = |watched| self.dump(watched, &samples, &hosts, &compile).map_err(|error| format!("{error:#}"));
        (self.watch.report)(self.watch.methods.iter().map(dump).collect());
    }

    fn dump(
        &self,
        watched: &WatchedMethod,
        samples: &Instructions,
        hosts: &Hosts,
        compile: impl Fn(Request, Origin) -> Result<CompiledCode>,
    ) -> Result<Compilation> {
        let method = watched.find().context("its class was never loaded")?;
        if !self.careers.lock().contains_key(method) {
            let speculate = has_run(method);
            compile(Request { method, osr: None, speculate }, if speculate { Origin::Warm } else { Origin::Cold })?;
        }
        let mut career = self.careers.lock().remove(method).context("it is watched twice")?;
        for installed in &mut career.compilations {
            installed.compilation.count_samples(samples.samples.clone());
        }
        let versions = career.versions();
        let asked_for = self.watch.detail.version.filter(|&index| index < versions.len());
        let shown = asked_for.or(career.best()).context("it has no code")?;
        let Installed { compilation: mut chosen, earlier_samples, .. } = career.compilations.swap_remove(shown);
        chosen.history.versions = versions;
        chosen.history.shown = shown;
        chosen.history.hosts = hosts.get(method).cloned().unwrap_or_default();
        let mut roots = self.watch.roots.iter().filter_map(WatchedMethod::find).peekable();
        chosen.history.is_incidental =
            roots.peek().is_some() && roots.all(|root| !self.reached_from(root, hosts).contains(method));
        chosen.add_deoptimisations(career.deoptimisations);
        let since = if own_samples(&chosen) > 0 { &samples.clone().since(&earlier_samples) } else { samples };
        chosen.profile = self.watch.detail.profile.then(|| self.profile(method, &chosen, since, hosts));
        Ok(chosen)
    }

    fn reached_from(&self, root: &'static Method, hosts: &Hosts) -> FxHashSet<&'static Method> {
        let mut hot: FxHashSet<_> = hosts.keys().copied().collect();
        hot.extend(self.code.lock().values().map(|&(_, method)| method));
        reach::from(root, &hot)
    }

    fn profile(
        &self,
        method: &'static Method,
        compilation: &Compilation,
        samples: &Instructions,
        hosts: &Hosts,
    ) -> Profile {
        let code = self.code.lock().clone();
        let mut counts = FxHashMap::<&'static Method, u32>::default();
        let is_own = |address: &usize| compilation.asm.iter().any(|line| line.code.contains(address));
        for (address, count) in samples.samples.iter().filter(|(address, _)| !is_own(address)) {
            if let Some((_, (_, other))) = code.range(..=address).next_back().filter(|(_, (end, _))| address < end) {
                *counts.entry(other).or_default() += count;
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_cached_key(|&(other, count)| (Reverse(count), method_name(other)));

        let mut reached = self.reached_from(method, hosts);
        reached.remove(method);
        let callees = counts.iter().filter(|(other, _)| reached.contains(other));
        Profile {
            samples: samples.all_samples,
            elsewhere: counts.iter().map(|&(other, count)| (method_name(other), count)).collect(),
            callees: callees.map(|&(callee, count)| (WatchedMethod::of(callee), count)).collect(),
        }
    }
}

fn has_run(method: &'static Method) -> bool {
    method.profile().is_some_and(|profile| profile.was_reached(0))
}

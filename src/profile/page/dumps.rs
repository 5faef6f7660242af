//! Chooses the code that the page shows, and has the JIT explain it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use anyhow::Result;
use crease_jit::Jit;
use crease_jit::profile::{self, CodeId, Label, Way};
use crease_jit::watch::Compilation;
use crease_vm::class::Method;
use rustc_hash::FxHashMap;

use crate::output::StandardError;
use crate::profile::names;
use crate::profile::summary::Summary;

/// Each takes a few milliseconds to explain, and some tens of kilobytes on the page.
const MOST_COMPILATIONS: usize = 100;
const MOST_INTERPRETED: usize = 100;
/// A sample in a method's own code counts for so many in its callees.
const OWN_WEIGHT: u32 = 20;
/// The passes recurse, as deeply as they do on the compiler's thread.
const STACK_SIZE: usize = 64 << 20;

#[derive(Default)]
pub struct Dumps {
    /// No two are equal.
    pub names: Vec<String>,
    pub compilations: Vec<Compilation>,
    pub of_code: FxHashMap<CodeId, usize>,
    /// The first that is of the method itself.
    pub of_method: FxHashMap<&'static Method, usize>,
    taken_names: HashSet<String>,
}

impl Dumps {
    pub fn of(summary: &Summary, jit: Option<&Jit>, errors: &StandardError) -> Dumps {
        let mut dumps = Dumps::default();
        let hottest = hottest_code(summary);
        for (code, explained) in jit.map_or(Vec::new(), |jit| explain(&hottest, summary, jit)) {
            let method = summary.journal.method(code);
            match explained {
                Ok(compilation) => {
                    dumps.of_code.insert(code, dumps.names.len());
                    dumps.add(method, compilation);
                }
                Err(error) => {
                    errors.print(&format!("warning: cannot show {}: {error:#}\n", names::full(Label::Method(method))));
                }
            }
        }
        let mut interpreted: Vec<_> = summary.methods.iter().filter(|it| it.way() == Some(Way::Interpreted)).collect();
        interpreted.sort_by_key(|hot| Reverse(OWN_WEIGHT * hot.own + hot.total));
        for method in interpreted.into_iter().filter_map(|hot| hot.method.method()).take(MOST_INTERPRETED) {
            if !dumps.of_method.contains_key(method) {
                dumps.add(method, profile::uncompiled(method));
            }
        }
        dumps
    }

    fn add(&mut self, method: &'static Method, compilation: Compilation) {
        let plain = format!("{}{}", names::full(Label::Method(method)), method.descriptor());
        let mut names = [plain.clone()].into_iter().chain((2..).map(|number| format!("{plain} ({number})")));
        let name = names.find(|name| !self.taken_names.contains(name)).expect("there is no end to them");
        self.of_method.entry(method).or_insert(self.names.len());
        self.taken_names.insert(name.clone());
        self.names.push(name);
        self.compilations.push(compilation);
    }
}

fn hottest_code(summary: &Summary) -> Vec<CodeId> {
    let mut weights: BTreeMap<CodeId, u64> = BTreeMap::new();
    for hot in &summary.methods {
        // Recursion would count a sample many times.
        let visited: u64 = hot.visits.iter().map(|visit| u64::from(visit.samples)).sum();
        for visit in &hot.visits {
            if let Some(code) = visit.way.code() {
                let in_callees = u64::from(visit.samples) * u64::from(hot.total) / visited;
                *weights.entry(code).or_default() += u64::from(OWN_WEIGHT) * u64::from(visit.own) + in_callees;
            }
        }
    }
    let mut codes: Vec<CodeId> = weights.keys().copied().collect();
    codes.sort_by_key(|code| Reverse(weights[code]));
    codes.truncate(MOST_COMPILATIONS);
    codes
}

/// On every processor, since the program has ended and its user waits.
fn explain(codes: &[CodeId], summary: &Summary, jit: &Jit) -> Vec<(CodeId, Result<Compilation>)> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut done = Vec::new();
        while let Some(&code) = codes.get(next.fetch_add(1, Relaxed)) {
            done.push((code, summary.journal.explain(code, jit, summary.tree)));
        }
        done
    };
    let mut explained: Vec<_> = thread::scope(|scope| {
        let count = thread::available_parallelism().map_or(1, usize::from).min(codes.len());
        let start = |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).ok();
        let workers: Vec<_> = (0..count).filter_map(start).collect();
        workers.into_iter().filter_map(|worker| worker.join().ok()).flatten().collect()
    });
    explained.sort_by_key(|(code, _)| codes.iter().position(|other| other == code));
    explained
}

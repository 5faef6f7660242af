//! When to compile, the compiler's thread, and switching a method between its tiers.
//!
//! A method gathers *heat*: one unit for each turn of a loop and [`CALL_HEAT`] for each call. The interpreter reports
//! it in ticks.
#![forbid(unsafe_code)]

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Instant;

use anyhow::anyhow;
use parking_lot::Condvar;
use rustc_hash::FxHashMap;

use super::code_space::CodeSpace;
use super::queue::Queue;
use super::{CodeSpaceFull, Compiler, stubs};
use crate::base::fatal;
use crate::base::locks::{Lock, rank};
use crate::base::options::CompilePolicy;
use crate::base::stats::Count;
use crate::execution::execution;
use crate::layout::code::Pc;
use crate::runtime::class::{Class, Hints, Method, all_classes};
use crate::runtime::compiled::embedded::{NoCollection, without_collection};
use crate::runtime::compiled::{CompiledCode, DeoptPoint, Installed, Request, Resume, Scope, Trap, assumptions};
use crate::runtime::thread::{PENDING_INVALIDATED, Thread, safepoint};
use crate::runtime::{profiler, vm};

pub(crate) const CALL_HEAT: i32 = 10;
/// After this many replacements a method is compiled without speculation.
const SPECULATION_LIMIT: u32 = 20;
/// After this many, a better profile is no reason for another.
const RENEWAL_LIMIT: u32 = 12;
/// After this many it stays interpreted.
const REPLACEMENT_LIMIT: u32 = 200;
/// A method with more bytes of bytecode stays interpreted: compiling it would hold up all the others.
const SIZE_LIMIT: u16 = 32_000;
const OSR_PATIENCE: u32 = 40;
const COMPILER_STACK: usize = 64 << 20;

struct Thresholds {
    /// The heat between ticks.
    period: u32,
    method: u32,
    /// A loop is compiled on its own only if its method's frame stays interpreted this long.
    osr: u32,
}

impl Thresholds {
    fn of(policy: CompilePolicy) -> Thresholds {
        match policy {
            CompilePolicy::Background | CompilePolicy::Synchronous => {
                Thresholds { period: 1000, method: 20_000, osr: 50_000 }
            }
            CompilePolicy::Eager => Thresholds { period: 50, method: 1000, osr: 1000 },
            CompilePolicy::BeforeFirstCall => Thresholds { period: 0, method: 0, osr: 1000 },
        }
    }
}

/// A method, or one of its loops.
type Unit = (&'static Method, Option<Pc>);

#[derive(Clone, Copy)]
enum Status {
    Queued,
    Failed,
    Installed(&'static Installed),
}

#[derive(Default)]
struct Work {
    status: FxHashMap<Unit, Status>,
    queue: Queue<Unit>,
    /// Code that is still in use, and is to be compiled again once the queue is empty.
    renewals: VecDeque<&'static Installed>,
    has_thread: bool,
}

#[derive(Default)]
pub(crate) struct Broker {
    work: Lock<rank::CompileQueue, Work>,
    queued: Condvar,
    compiled: Condvar,
    space: CodeSpace,
    /// Nothing that the JDK's boot runs is worth compiling before the program has started.
    is_enabled: AtomicBool,
}

impl Broker {
    pub(crate) fn enable(&self) {
        self.is_enabled.store(true, Relaxed);
    }
}

fn broker() -> &'static Broker {
    &execution().broker
}

impl Method {
    #[inline]
    pub fn compiled_entry(&self) -> Option<usize> {
        Some(self.entry.load(Acquire)).filter(|entry| *entry != stubs::interpreter_entry_address())
    }

    fn set_entry(&'static self, entry: Option<usize>) {
        self.entry.store(entry.unwrap_or(stubs::interpreter_entry_address()), Release);
        self.set_interpreted(entry.is_none());
        execution().compiler.iter().for_each(|compiler| compiler.relink(self));
    }
}

/// Polls, and counts a period of heat, at the method's entry or at a loop header. Returns compiled code that can
/// take over from there, which is good until the next safepoint.
pub(crate) fn tick(thread: &mut Thread, method: &'static Method, loop_header: Option<Pc>) -> Option<usize> {
    thread.poll();
    let Some(compiler) = execution().compiler else {
        method.interpreted.tick_after(i32::MAX);
        return None;
    };
    let policy = vm().options.policy;
    let thresholds = Thresholds::of(policy);
    method.interpreted.tick_after(thresholds.period as i32);
    if !broker().is_enabled.load(Relaxed) {
        return None;
    }
    let heat = method.tier.heat.load(Relaxed);
    method.tier.heat.store(heat.saturating_add(thresholds.period.max(1)), Relaxed);
    if heat < thresholds.method || method.hints().contains(Hints::DONT_COMPILE) {
        return None;
    }
    if method.code().is_some_and(|code| code.bytecode_size > SIZE_LIMIT) {
        return None;
    }
    // While the method itself is on its way, a loop of it has to be much hotter to get a compilation of its own.
    let is_awaited = policy == CompilePolicy::Background && method.compiled_entry().is_none();
    let osr_threshold = if is_awaited { OSR_PATIENCE * thresholds.osr } else { thresholds.osr };
    let unit = (method, loop_header.filter(|_| heat >= osr_threshold));
    let is_new = is_wanted(&broker().work.lock(), unit);
    if is_new && broker().space.admits_more(thread) {
        enqueue(compiler, unit, heat);
    }
    if policy != CompilePolicy::Background {
        let is_queued = |work: &mut Work| matches!(work.status.get(&unit), Some(Status::Queued));
        thread.blocking(|| broker().work.lock().wait_while(&broker().compiled, is_queued));
    }
    let work = broker().work.lock();
    let Some(Status::Installed(installed)) = work.status.get(&(method, loop_header)) else { return None };
    if installed.is_resting.swap(false, Relaxed) && loop_header.is_none() {
        method.set_entry(Some(installed.code.start));
    }
    Some(installed.code.start)
}

fn is_wanted(work: &Work, unit: Unit) -> bool {
    !work.status.contains_key(&unit) && unit.0.tier.replacements.load(Relaxed) < REPLACEMENT_LIMIT
}

fn enqueue(compiler: &'static dyn Compiler, unit: Unit, heat: u32) {
    let mut work = broker().work.lock();
    if !is_wanted(&work, unit) {
        return;
    }
    let start =
        || std::thread::Builder::new().name("compiler".into()).stack_size(COMPILER_STACK).spawn(|| serve(compiler));
    work.has_thread = work.has_thread || start().is_ok();
    if work.has_thread {
        work.status.insert(unit, Status::Queued);
        work.queue.push(unit, heat);
        broker().queued.notify_one();
    }
}

/// Waits for the unit that most needs compiling, and gives the code that it replaces too. `last_look` is when the queue
/// was last brought up to date.
fn next_unit(last_look: &mut Instant) -> (Unit, Option<&'static Installed>) {
    loop {
        broker().work.lock().wait_while(&broker().queued, |work| work.queue.is_empty() && work.renewals.is_empty());
        // The queue keeps no class loaded, but a compilation does.
        let next = without_collection(|still| {
            let (unit, old) = take_unit(&mut broker().work.lock(), last_look)?;
            vm().code.embedded.keep_class(unit.0.class(), still);
            old.inspect(|old| vm().code.embedded.keep_code(old, still));
            Some((unit, old))
        });
        if let Some(next) = next {
            return next;
        }
    }
}

fn take_unit(work: &mut Work, last_look: &mut Instant) -> Option<(Unit, Option<&'static Installed>)> {
    let policy = vm().options.policy;
    let Work { queue, status, renewals, .. } = work;
    queue.update(std::mem::replace(last_look, Instant::now()).elapsed(), |unit| unit.0.tier.heat.load(Relaxed));
    // A unit that is dropped is queued again by its next tick, unless a thread is waiting for it.
    if policy == CompilePolicy::Background {
        queue.remove_cold(Thresholds::of(policy).period / 8).for_each(|unit| _ = status.remove(&unit));
    }
    if let Some(unit) = queue.pop_hottest() {
        return Some((unit, None));
    }
    let old = renewals.pop_front().filter(|old| !old.is_retired())?;
    Some(((old.request.method, None), Some(old)))
}

fn serve(compiler: &dyn Compiler) -> ! {
    let _timer = profiler::sample_compiler();
    let mut last_look = Instant::now();
    loop {
        let ((method, osr), old) = next_unit(&mut last_look);

        let has_profile = vm().options.policy != CompilePolicy::BeforeFirstCall;
        let request = Request {
            method,
            osr,
            speculate: has_profile && method.tier.replacements.load(Relaxed) < SPECULATION_LIMIT,
        };
        let start = Instant::now();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| compiler.compile(request)));
        vm().counts.add(Count::CompileMicros, start.elapsed().as_micros() as u64);
        without_collection(|still| {
            // The exiting thread may be compiling too, with the same cells.
            if safepoint::has_stopped_for_good() {
                return;
            }
            match outcome.unwrap_or_else(|_| Err(anyhow!("the compiler panicked"))) {
                Ok(code) => install(compiler, request, code, old, still),
                Err(error) => note_failure(request, &error, old.is_some()),
            }
            vm().code.embedded.abandon(still);
        });
        broker().compiled.notify_all();
    }
}

fn note_failure(Request { method, osr, .. }: Request, error: &anyhow::Error, is_renewal: bool) {
    let awaits_room = error.is::<CodeSpaceFull>();
    if awaits_room {
        broker().space.note_full();
    } else if vm().options.strict {
        fatal(format_args!("cannot compile '{method}': {error:#}"));
    }
    if is_renewal {
        return;
    }
    let mut work = broker().work.lock();
    if awaits_room {
        work.status.remove(&(method, osr));
    } else {
        vm().counts.add(Count::Bailouts, 1);
        work.status.insert((method, osr), Status::Failed);
    }
}

fn install(
    compiler: &dyn Compiler,
    request: Request,
    code: CompiledCode,
    old: Option<&Installed>,
    still: NoCollection,
) {
    let hierarchy = vm().classes.hierarchy.lock();
    let mut work = broker().work.lock();
    // If the old code has lost a bet meanwhile, the new code has made it too.
    if old.is_some_and(Installed::is_retired) || !code.is_still_right(&hierarchy) {
        if old.is_none() {
            work.status.remove(&(request.method, request.osr));
        }
        compiler.free(&code);
        return;
    }
    let installed = assumptions::install(&hierarchy, still, request, code);
    if let Some(old) = old {
        old.mark_retired();
        count_replacement(old);
    }
    let entry = installed.code.start;
    work.status.insert((request.method, request.osr), Status::Installed(installed));
    match request.osr {
        Some(_) => vm().counts.add(Count::LoopsCompiled, 1),
        None => {
            // From here on only frames that are still in a loop add heat.
            request.method.tier.heat.fetch_min(Thresholds::of(vm().options.policy).method, Relaxed);
            request.method.set_entry(Some(entry));
            vm().counts.add(Count::MethodsCompiled, 1);
        }
    }
}

/// `code` has had the VM run the instruction at `site`. If it often does so only because something was not linked or
/// initialised when it was compiled, it is replaced. Reaches no safepoint.
pub(super) fn count_slow_instruction(thread: &Thread, code: &Installed, site: Scope) {
    /// A prime, so that every such site of a loop has its turn.
    const PERIOD: u32 = 1009;
    let count = code.slow_instructions.load(Relaxed).wrapping_add(1);
    code.slow_instructions.store(count, Relaxed);
    let may_replace = || code.request.method.tier.replacements.load(Relaxed) < REPLACEMENT_LIMIT / 2;
    if count.is_multiple_of(PERIOD)
        && may_replace()
        && execution().compiler.iter().any(|compiler| compiler.can_link(site))
    {
        let (frames, objects) = Default::default();
        retire(code, Some(&DeoptPoint { frames, objects, resume: Resume::After, trap: Some(Trap::Unlinked) }));
        thread.pending.set(thread.pending.get() | PENDING_INVALIDATED);
    }
}

/// Has code compiled again, since a better profile has been found. Reaches no safepoint.
pub(super) fn renew(code: &'static Installed) {
    let Request { method, osr, .. } = code.request;
    let has_bets_left = method.tier.replacements.load(Relaxed) < RENEWAL_LIMIT;
    if !has_bets_left || code.is_renewed.swap(true, Relaxed) {
        return;
    }
    if osr.is_some() || vm().options.policy != CompilePolicy::Background {
        return retire(code, None);
    }
    broker().work.lock().renewals.push_back(code);
    broker().queued.notify_one();
}

/// Sends new calls to the interpreter, which profiles for a while before the method is compiled again.
pub(in crate::execution) fn retire(installed: &Installed, exit: Option<&DeoptPoint>) {
    let method = installed.request.method;
    let mut work = broker().work.lock();
    if withdraw(&mut work, installed) {
        super::log::deoptimised(method);
        execution().compiler.iter().for_each(|compiler| compiler.retired(method, &installed.code, exit));
        count_replacement(installed);
    }
}

fn count_replacement(old: &Installed) {
    let method = old.request.method;
    method.tier.replacements.fetch_add(1, Relaxed);
    method.linked_runnable().history.replacements_with_guests.fetch_add(old.has_guests.into(), Relaxed);
}

/// As [`retire`], but it is not held against the method. `false` if the code was retired already.
fn withdraw(work: &mut Work, installed: &Installed) -> bool {
    let Request { method, osr, .. } = installed.request;
    if !installed.mark_retired() {
        return false;
    }
    work.status.remove(&(method, osr));
    method.tier.heat.store(Thresholds::of(vm().options.policy).method / 2, Relaxed);
    if osr.is_none() {
        method.set_entry(None);
    }
    true
}

/// Gives up the code that has rested since the last time, and lets all other code rest. It leaves alone the methods
/// that have lost their code so `most_evictions` times. Reaches no safepoint.
pub(super) fn rest_or_give_up_all(most_evictions: u32) {
    let mut work = broker().work.lock();
    for installed in vm().code.all() {
        let Request { method, osr, .. } = installed.request;
        let evictions = &method.linked_runnable().history.evictions;
        if installed.is_retired() || evictions.load(Relaxed) >= most_evictions {
            continue;
        }
        if installed.is_resting.swap(true, Relaxed) {
            withdraw(&mut work, installed);
            evictions.fetch_add(1, Relaxed);
        } else if osr.is_none() {
            method.tier.heat.fetch_max(Thresholds::of(vm().options.policy).method, Relaxed);
            method.interpreted.tick_after(0);
            method.set_entry(None);
        }
    }
}

/// See [`crate::runtime::Engine::discard`].
pub(in crate::execution) fn discard(code: &[&Installed]) {
    let mut work = broker().work.lock();
    work.renewals.retain(|old| !old.is_doomed());
    for installed in code {
        withdraw(&mut work, installed);
        execution().compiler.iter().for_each(|compiler| compiler.free(&installed.code));
    }
}

pub(in crate::execution) fn forget_dead_classes() {
    execution().compiler.iter().for_each(|compiler| compiler.forget_dead_classes());
    let mut work = broker().work.lock();
    work.status.retain(|(method, _), _| !method.class().is_dead());
    work.queue.retain(|(method, _)| !method.class().is_dead());
    // Each generation of classes loses bets of its own, which must not use up those of a method that serves them all.
    for method in all_classes().into_iter().flat_map(Class::methods) {
        let Some(runnable) = method.peek_runnable() else { continue };
        let forgiven = runnable.history.replacements_with_guests.swap(0, Relaxed);
        method.tier.replacements.fetch_sub(forgiven, Relaxed);
    }
}

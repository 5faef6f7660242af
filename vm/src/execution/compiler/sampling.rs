//! Receiver profiles that compiled code gathers.
//!
//! The interpreter's profile of a call mixes all the callers of its method, and stops growing when that is compiled. So
//! a call that stays dispatched in compiled code has a *sampler*, which looks at one receiver in a few thousand. A
//! sampler belongs to the call together with the calls that it was inlined through. If it finds that one or two classes
//! dominate there, the method is compiled again, with the sampler's profile.
#![forbid(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::broker;
use crate::base::locks::{Lock, rank};
use crate::base::options::CompilePolicy;
use crate::execution::execution;
use crate::execution::interpreter::TypeProfile;
use crate::execution::interpreter::type_counts::{LONG_STREAK, TypeCounts};
use crate::runtime::class::Class;
use crate::runtime::compiled::embedded::without_collection;
use crate::runtime::compiled::{Installed, Scope, Trap};
use crate::runtime::thread::Thread;
use crate::runtime::vm;

/// After so many samples it judges, and stops.
const SAMPLES: u32 = 128;
/// Fewer say too little to be used.
const FEWEST_SAMPLES: u32 = 16;
/// The shares of the first class, or of the first two, that are worth another compilation.
const DOMINANT_SHARES: [f32; 2] = [0.6, 0.9];
/// How often one sampler may have its method compiled again.
const MAX_VERDICTS: u32 = 3;

pub struct Sampler {
    /// The calls until the next sample. Compiled code counts it down, unless it is 0.
    countdown: AtomicU32,
    /// The call, and then those that it was inlined through.
    calls: Box<[Scope]>,
    state: Lock<rank::Leaf, State>,
}

#[derive(Default)]
struct State {
    counts: TypeCounts,
    taken: u32,
    /// What the last round of samples found, and what was believed before that.
    latest: Option<TypeProfile>,
    earlier: Option<TypeProfile>,
    /// Whether a guard that rested on `latest` has failed.
    has_misled: bool,
    verdicts: u32,
    /// The state of the random numbers, without which the samples could fall in step with the program.
    dice: u32,
}

/// By their first call. One goes when any of its methods is unloaded, and so does all code that uses it.
#[derive(Default)]
pub(in crate::execution) struct Samplers(Lock<rank::Leaf, FxHashMap<Scope, Vec<Arc<Sampler>>>>);

/// What a compiler may expect of a call's receivers.
pub struct Receivers {
    pub profile: TypeProfile,
    /// Whether it may bet that no class will come that the profile has not seen.
    pub may_bet: bool,
    /// Whether the call has had other classes than the profile's: earlier, or from other callers.
    pub has_had_others: bool,
}

impl Samplers {
    pub(in crate::execution) fn forget_dead_classes(&self) {
        let mut by_site = self.0.lock();
        by_site.retain(|_, samplers| {
            samplers.retain(|sampler| !sampler.calls.iter().any(|call| call.method.class().is_dead()));
            !samplers.is_empty()
        });
        let remaining: Vec<_> = by_site.values().flatten().cloned().collect();
        drop(by_site);
        for sampler in remaining {
            let state = &mut *sampler.state.lock();
            state.counts.forget_dead_classes();
            // Its verdicts were on a program that is gone, so it starts again.
            if state.latest.iter().chain(&state.earlier).any(TypeProfile::has_dead_classes) {
                *state = State { dice: state.dice, ..State::default() };
            }
        }
    }

    /// The one that shares most of `calls` and has nothing besides, among those that `is_wanted`.
    fn closest(&self, calls: &[Scope], is_wanted: impl Fn(&Sampler) -> bool) -> Option<Arc<Sampler>> {
        let of_site = self.0.lock().get(&calls[0]).cloned()?;
        let fitting = of_site.into_iter().filter(|sampler| calls.starts_with(&sampler.calls) && is_wanted(sampler));
        fitting.max_by_key(|sampler| sampler.calls.len())
    }

    fn exactly(&self, calls: &[Scope]) -> Option<Arc<Sampler>> {
        self.closest(calls, |sampler| sampler.calls.len() == calls.len())
    }
}

impl Receivers {
    /// `calls` are the call, and then those that it is inlined through.
    pub fn at(calls: &[Scope]) -> Receivers {
        without_collection(|still| {
            let receivers = Receivers::read(calls);
            receivers.profile.keep_classes(still);
            receivers
        })
    }

    fn read(calls: &[Scope]) -> Receivers {
        let Scope { method, pc } = calls[0];
        let shared = method.profile().map(|profile| profile.read_types(pc)).unwrap_or_default();
        let Some(sampler) = execution().samplers.closest(calls, |sampler| sampler.state.lock().conclude()) else {
            let has_trapped = method.profile().is_some_and(|profile| profile.has_trapped(pc, Trap::TypeProfile));
            let lately_only = shared.lately_only.filter(|_| !has_trapped);
            let has_had_others = lately_only.is_some() && (shared.classes.len() > 1 || shared.others > 0);
            let lately = |class| TypeProfile { classes: vec![(class, LONG_STREAK.into())], ..TypeProfile::default() };
            let profile = lately_only.map_or(shared, lately);
            return Receivers { profile, may_bet: !has_trapped, has_had_others };
        };
        let state = sampler.state.lock();
        let latest = state.latest.as_ref().expect("it has concluded");
        // A sampler sees only the classes that were not tested for, so the others may still come.
        if sampler.calls.len() == calls.len() && !state.has_misled {
            Receivers { profile: latest.clone(), may_bet: true, has_had_others: true }
        } else {
            let profile = latest.blend(state.earlier.as_ref().unwrap_or(&shared));
            Receivers { profile, may_bet: false, has_had_others: true }
        }
    }
}

impl State {
    /// Ends the round if it has enough samples, and says whether any round has.
    fn conclude(&mut self) -> bool {
        if self.taken >= FEWEST_SAMPLES {
            self.taken = 0;
            self.earlier = self.latest.replace(std::mem::take(&mut self.counts).read());
        }
        self.latest.is_some()
    }

    fn has_dominant_classes(&self) -> bool {
        let profile = self.counts.read();
        let sum_of_first = |rows: usize| profile.classes.iter().take(rows).map(|&(_, count)| count).sum::<u32>();
        (1..).zip(DOMINANT_SHARES).any(|(rows, share)| sum_of_first(rows) as f32 >= share * profile.total() as f32)
    }

    /// On average a round lasts half a million calls, beside which a compilation costs little.
    fn next_period(&mut self) -> u32 {
        let longest = if vm().options.policy == CompilePolicy::Eager { 4 } else { 8192 };
        self.dice = self.dice.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        1 + (self.dice >> 16) % longest
    }
}

impl Sampler {
    pub const COUNTDOWN: u32 = std::mem::offset_of!(Sampler, countdown) as u32;

    /// Whether new code should sample this call.
    pub fn is_wanted(calls: &[Scope]) -> bool {
        execution().samplers.exactly(calls).is_none_or(|sampler| sampler.state.lock().verdicts < MAX_VERDICTS)
    }

    /// Starts a round of the sampler for `calls`, and gives its address.
    pub fn start(calls: &[Scope]) -> usize {
        let samplers = &execution().samplers;
        let sampler = samplers.exactly(calls).unwrap_or_else(|| {
            let new = Sampler { countdown: AtomicU32::new(0), calls: calls.into(), state: Lock::default() };
            let new = Arc::new(new);
            samplers.0.lock().entry(calls[0]).or_default().push(Arc::clone(&new));
            new
        });
        sampler.countdown.store(sampler.state.lock().next_period(), Relaxed);
        Arc::as_ptr(&sampler).expose_provenance()
    }

    /// `code` has counted down to 0. Reaches no safepoint.
    pub(super) fn take(&self, thread: &Thread, code: &'static Installed, receiver: &'static Class) {
        let mut state = self.state.lock();
        state.counts.record(Some(receiver));
        state.taken += 1;
        let is_over = state.taken == SAMPLES;
        let is_outdated = is_over && state.verdicts < MAX_VERDICTS && state.has_dominant_classes();
        if is_over {
            state.conclude();
            // While one replacement is on its way, the next round proves nothing new.
            state.verdicts += u32::from(is_outdated && !code.is_renewed.load(Relaxed));
        }
        let goes_on = !is_over || is_outdated;
        self.countdown.store(if goes_on { state.next_period() } else { 0 }, Relaxed);
        drop(state);
        if is_outdated {
            broker::renew(code);
        }
        // A frame that is in a long loop would never return to find the new code.
        if code.is_retired() {
            thread.abandon(code);
        }
    }
}

/// A guard on the receiver's class has failed at these calls.
pub(super) fn note_failed_guard(calls: &[Scope]) {
    if let Some(sampler) = execution().samplers.exactly(calls) {
        sampler.state.lock().has_misled = true;
    }
}

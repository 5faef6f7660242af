//! How many forks and iterations a case gets, and how long they are. What neither the command line nor the annotations
//! fix is *adaptive*: the run decides it from what it measures.

use std::time::Duration;

use crate::bench::find::benchmark::{Plan, Requested, Style};
use crate::bench::options::BenchOptions;
use crate::bench::units::Mode;

/// JMH's default for the number of forks, and of iterations of either kind.
const JMH_COUNT: u32 = 5;
const JMH_TIME: Duration = Duration::from_secs(10);
const JMH_TIMEOUT: Duration = Duration::from_secs(600);
/// For iterations whose number is given and whose time is not.
const DEFAULT_TIME: Duration = Duration::from_secs(1);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// JMH's defaults for single shots.
const WARM_UP_SHOTS: u32 = 0;
const MEASURED_SHOTS: u32 = 1;
/// The time of an iteration in the adaptive schedule.
const SHORT_TIME: Duration = Duration::from_millis(15);

/// The defaults of the adaptive schedule.
struct Effort {
    /// Two processes of one JVM can differ by more than the samples in either, and only several forks show by how much.
    fewest_forks: u32,
    budget: Duration,
    /// A fork samples each engine for at least the budget divided by this.
    parts_of_budget: u32,
    precision: f64,
}

const USUAL: Effort =
    Effort { fewest_forks: 3, budget: Duration::from_millis(1200), parts_of_budget: 12, precision: 0.02 };
/// A verdict rests on the number of forks, so they are as short as usual, and there may be many more.
const IN_CONTRAST: Effort =
    Effort { fewest_forks: 5, budget: Duration::from_secs(20), parts_of_budget: 200, precision: 0.05 };

#[derive(Clone, Copy)]
pub struct Schedule {
    /// None is adaptive.
    pub forks: Option<u32>,
    /// Forks that come first, and whose results are dropped.
    pub warm_up_forks: u32,
    pub warm_up: Phase,
    pub measurement: Phase,
    /// How long an iteration may overrun.
    pub timeout: Duration,
    /// The time after which adaptive forks stop, for each engine.
    pub budget: Duration,
    /// Adaptive forks also stop once every interval is within this fraction of its figure.
    pub precision: f64,
    /// How long an adaptive fork samples each engine, at the least.
    pub sampling_time: Duration,
    /// How long an adaptive warm-up may go on, if that is more than its own limit.
    pub patience: Duration,
    fewest_forks: u32,
    /// Whether a fork that overruns the budget by itself is the only one.
    may_fork_once: bool,
}

/// The iterations of the warm-up, or those of the measurement.
#[derive(Clone, Copy)]
pub struct Phase {
    /// None is adaptive.
    pub count: Option<u32>,
    /// Single shots only report it. Theirs is zero unless one is given.
    pub time: Duration,
    pub batch_size: u32,
}

impl Schedule {
    pub fn of(plan: &Plan, mode: Mode, options: &BenchOptions) -> Result<Schedule, String> {
        let settings = &plan.settings;
        let as_annotated = options.as_annotated && plan.style == Style::Jmh;
        let phase = |given: Requested, annotated: Requested, default_shots: u32| {
            if mode == Mode::SingleShotTime {
                // How warm a single shot is, is the very thing that it measures, so its counts never adapt.
                Phase::fixed(given, annotated, default_shots, Duration::ZERO)
            } else if as_annotated {
                Phase::fixed(given, annotated, JMH_COUNT, JMH_TIME)
            } else if is_given(given) {
                Phase::fixed(given, annotated, JMH_COUNT, DEFAULT_TIME)
            } else {
                Phase::adaptive(annotated)
            }
        };
        let given_warm_up =
            Requested { count: options.warm_up_iterations, time: options.warm_up_time, batch_size: None };
        let given_measurement = Requested { count: options.iterations, time: options.time, batch_size: None };
        let measurement = phase(given_measurement, settings.measurement, MEASURED_SHOTS);

        let is_contrast = options.has_contrast();
        let effort = if is_contrast { IN_CONTRAST } else { USUAL };
        let budget = options.budget.unwrap_or(effort.budget);
        let default_forks = if as_annotated {
            let forks = settings.forks.unwrap_or(JMH_COUNT);
            Some(if is_contrast { forks.max(effort.fewest_forks) } else { forks })
        } else if is_given(given_measurement) && !is_contrast {
            Some(1)
        } else {
            None
        };
        let default_timeout = if as_annotated { JMH_TIMEOUT } else { DEFAULT_TIMEOUT };
        let schedule = Schedule {
            forks: options.forks.or(default_forks),
            warm_up_forks: if as_annotated { settings.warm_up_forks } else { 0 },
            warm_up: phase(given_warm_up, settings.warm_up, WARM_UP_SHOTS),
            measurement,
            timeout: options.timeout.or(settings.timeout).unwrap_or(default_timeout),
            budget,
            precision: options.precision.unwrap_or(effort.precision),
            sampling_time: budget / effort.parts_of_budget,
            patience: budget / effort.parts_of_budget * USUAL.parts_of_budget,
            fewest_forks: effort.fewest_forks,
            may_fork_once: !is_contrast,
        };
        if schedule.forks == Some(0) {
            Err("@Fork(0) is not supported, since each engine needs a process; -f 1 overrides it".to_owned())
        } else if measurement.count == Some(0) {
            Err("@Measurement(iterations = 0) measures nothing".to_owned())
        } else {
            Ok(schedule)
        }
    }

    /// Whether this many forks are enough. `budget` is that of all their engines together.
    pub fn has_enough(&self, forks: u32, spent: Duration, budget: Duration, is_precise: impl Fn() -> bool) -> bool {
        if let Some(wanted) = self.forks {
            return forks >= wanted;
        }
        if forks < self.fewest_forks {
            return self.may_fork_once && forks == 1 && spent > budget;
        }
        let next_would_overrun = spent + spent / forks > budget;
        next_would_overrun || is_precise()
    }

    /// One adaptive fork, which is enough for the floor.
    pub fn brief() -> Schedule {
        let phase = Phase::adaptive(Requested::default());
        Schedule {
            forks: Some(1),
            warm_up_forks: 0,
            warm_up: phase,
            measurement: phase,
            timeout: DEFAULT_TIMEOUT,
            budget: Duration::ZERO,
            precision: 0.0,
            sampling_time: Duration::ZERO,
            patience: Duration::ZERO,
            fewest_forks: 1,
            may_fork_once: true,
        }
    }
}

impl Phase {
    /// The command line comes first, then the annotation, and then the defaults.
    fn fixed(given: Requested, annotated: Requested, default_count: u32, default_time: Duration) -> Phase {
        Phase {
            count: Some(given.count.or(annotated.count).unwrap_or(default_count)),
            time: given.time.or(annotated.time).unwrap_or(default_time),
            batch_size: annotated.batch_size.unwrap_or(1),
        }
    }

    fn adaptive(annotated: Requested) -> Phase {
        Phase { count: None, time: SHORT_TIME, batch_size: annotated.batch_size.unwrap_or(1) }
    }
}

fn is_given(iterations: Requested) -> bool {
    iterations.count.is_some() || iterations.time.is_some()
}

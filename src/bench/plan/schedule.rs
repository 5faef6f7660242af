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

        let default_forks = if as_annotated {
            Some(settings.forks.unwrap_or(JMH_COUNT))
        } else if is_given(given_measurement) {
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
            budget: options.budget,
            precision: options.precision,
        };
        if schedule.forks == Some(0) {
            Err("@Fork(0) is not supported, since each engine needs a process; -f 1 overrides it".to_owned())
        } else if measurement.count == Some(0) {
            Err("@Measurement(iterations = 0) measures nothing".to_owned())
        } else {
            Ok(schedule)
        }
    }

    /// How long an adaptive fork samples each engine, at the least.
    pub fn sampling_time(&self) -> Duration {
        const PARTS_OF_BUDGET: u32 = 12;
        self.budget / PARTS_OF_BUDGET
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

//! How many forks and iterations a benchmark gets, and how long they are: from the command line, the annotations or
//! neither.

use std::time::Duration;

use super::benchmark::{Plan, Requested, Style};
use super::options::BenchOptions;
use super::units::Mode;

/// JMH's default for the number of forks, and of iterations of either kind.
const JMH_COUNT: u32 = 5;
const JMH_TIME: Duration = Duration::from_secs(10);
const JMH_TIMEOUT: Duration = Duration::from_secs(600);
/// For iterations whose number is given and whose time is not.
const DEFAULT_TIME: Duration = Duration::from_secs(1);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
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
    /// For each engine.
    pub budget: Duration,
    pub precision: f64,
}

#[derive(Clone, Copy)]
pub struct Phase {
    /// None is adaptive.
    pub count: Option<u32>,
    /// Zero for single shots.
    pub time: Duration,
    pub batch_size: u32,
}

impl Schedule {
    pub fn of(plan: &Plan, mode: Mode, options: &BenchOptions) -> Result<Schedule, String> {
        let settings = &plan.settings;
        let as_annotated = options.as_annotated && plan.style == Style::Jmh;
        // How warm a single shot is, is the very thing that it measures, so its counts never adapt.
        let is_shot = mode == Mode::SingleShotTime;
        let phase = |count: Option<u32>, time: Option<Duration>, annotated: Requested, shots: u32| {
            let batch_size = annotated.batch_size.unwrap_or(1);
            if is_shot {
                Phase { count: count.or(annotated.count).or(Some(shots)), time: Duration::ZERO, batch_size }
            } else if as_annotated || count.is_some() || time.is_some() {
                let time = time.or(annotated.time).unwrap_or(if as_annotated { JMH_TIME } else { DEFAULT_TIME });
                Phase { count: count.or(annotated.count).or(Some(JMH_COUNT)), time, batch_size }
            } else {
                Phase { count: None, time: SHORT_TIME, batch_size }
            }
        };
        let measurement = phase(options.iterations, options.time, settings.measurement, 1);
        let default_forks = match (as_annotated, options.iterations.is_some() || options.time.is_some()) {
            (true, _) => settings.forks.or(Some(JMH_COUNT)),
            (false, true) => Some(1),
            (false, false) => None,
        };
        let default_timeout = if as_annotated { JMH_TIMEOUT } else { DEFAULT_TIMEOUT };
        let schedule = Schedule {
            forks: options.forks.or(default_forks),
            warm_up_forks: if as_annotated { settings.warm_up_forks } else { 0 },
            warm_up: phase(options.warm_up_iterations, options.warm_up_time, settings.warm_up, 0),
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

    /// One adaptive fork, which is enough for the floor.
    pub fn brief() -> Schedule {
        let phase = Phase { count: None, time: SHORT_TIME, batch_size: 1 };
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

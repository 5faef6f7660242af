//! One score over another, with an interval and a verdict.

use super::statistics::{Distribution, students_t};

const CONFIDENCE: f64 = 0.95;
/// A contrast looks at its interval after every fork, and each look is a chance to see a change that is not there.
const CONFIDENCE_IN_CHANGE: f64 = 0.99;
/// Neighbouring samples are not independent, so an interval over them needs a higher confidence.
const CONFIDENCE_IN_SAMPLES: f64 = 0.99;
/// Intervals are widened by this for what no number of forks averages out, such as the order of the engines...
const BIAS: f64 = 0.005;
/// ...and by this if one fork is all that there is, since processes differ in ways that its samples cannot show.
const BIAS_OF_ONE_FORK: f64 = 0.05;

/// The samples of each fork.
type Forks = Vec<Vec<f64>>;

/// A score, and the samples that show how far to trust it.
pub struct Estimate {
    pub score: f64,
    /// In any unit.
    pub forks: Forks,
}

#[derive(Clone, Copy)]
pub struct Ratio {
    pub value: f64,
    /// Half the width of the interval of its logarithm; NaN if there are too few samples for one.
    pub spread: f64,
}

/// For a ratio of times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Faster,
    Slower,
    NoDifferenceShown,
}

impl Ratio {
    pub const ONE: Ratio = Ratio { value: 1.0, spread: 0.0 };

    /// Of samples that were taken side by side, between which the machine's drift cancels.
    pub fn paired(numerator: &Estimate, denominator: &Estimate) -> Ratio {
        let mut differences = Forks::new();
        for (above, below) in numerator.relative().into_iter().zip(denominator.relative()) {
            differences.push(above.iter().zip(below).map(|(above, below)| above - below).collect());
        }
        Ratio { value: numerator.score / denominator.score, spread: spread(&[differences], CONFIDENCE) }
    }

    /// The geometric mean of the ratios of forks that ran side by side. Each fork counts alike, however slow the machine
    /// was at the time.
    pub fn of_forks(numerator: &Estimate, denominator: &Estimate) -> Ratio {
        let mut differences = Forks::new();
        for (above, below) in numerator.forks.iter().zip(&denominator.forks) {
            let mean_above = mean(above);
            let mean_below = mean(below);
            let logarithm = (mean_above / mean_below).ln();
            // The samples scatter about that, which is their mean.
            let difference = |(above, below): (&f64, &f64)| logarithm + above / mean_above - below / mean_below;
            differences.push(above.iter().zip(below).map(difference).collect());
        }
        let value = means_of_forks(&differences).mean().exp();
        Ratio { value, spread: spread(&[differences], CONFIDENCE_IN_CHANGE) }
    }

    /// Of samples from two runs.
    pub fn independent(numerator: &Estimate, denominator: &Estimate) -> Ratio {
        let spread = spread(&[numerator.relative(), denominator.relative()], CONFIDENCE);
        Ratio { value: numerator.score / denominator.score, spread }
    }

    pub fn geometric_mean(ratios: &[Ratio]) -> Option<Ratio> {
        if ratios.is_empty() {
            return None;
        }
        let count = ratios.len() as f64;
        let sum_of_logarithms: f64 = ratios.iter().map(|ratio| ratio.value.ln()).sum();
        let sum_of_squares: f64 = ratios.iter().map(|ratio| ratio.spread.powi(2)).sum();
        let spread = sum_of_squares.sqrt() / count;
        // `max` would turn a NaN, which means no interval, into `BIAS`.
        let spread = if spread < BIAS { BIAS } else { spread };
        Some(Ratio { value: (sum_of_logarithms / count).exp(), spread })
    }

    pub fn inverse(self) -> Ratio {
        Ratio { value: self.value.recip(), ..self }
    }

    /// Its low end and its high end.
    pub fn interval(self) -> Option<(f64, f64)> {
        let factor = self.spread.exp();
        self.spread.is_finite().then(|| (self.value / factor, self.value * factor))
    }

    /// Whether more forks would add little. A change that is twice its margin of error needs no narrower one.
    pub fn is_settled(self, precision: f64) -> bool {
        self.spread <= precision.max(self.value.ln().abs() / 2.0)
    }

    pub fn verdict(self) -> Verdict {
        match self.interval() {
            Some((_, high)) if high < 1.0 => Verdict::Faster,
            Some((low, _)) if low > 1.0 => Verdict::Slower,
            _ => Verdict::NoDifferenceShown,
        }
    }
}

impl Estimate {
    /// Each sample over the mean of all.
    fn relative(&self) -> Forks {
        let mean = all_samples(&self.forks).mean();
        self.forks.iter().map(|fork| fork.iter().map(|sample| sample / mean).collect()).collect()
    }
}

/// Half the interval of a sum or difference of independent means.
///
/// The samples of one fork are not independent. So there are two intervals, one over the samples and one over the
/// forks' means, and the wider stands.
fn spread(terms: &[Forks], confidence: f64) -> f64 {
    let samples: Vec<Distribution> = terms.iter().map(all_samples).collect();
    let means: Vec<Distribution> = terms.iter().map(means_of_forks).collect();
    let wider = welch(&samples, CONFIDENCE_IN_SAMPLES).max(welch(&means, confidence));
    let bias = if terms.iter().all(|forks| forks.len() > 1) { BIAS } else { BIAS_OF_ONE_FORK };
    wider + bias
}

fn all_samples(forks: &Forks) -> Distribution {
    forks.iter().flatten().copied().collect()
}

/// One fork's mean has no variance, so its samples stand in.
fn means_of_forks(forks: &Forks) -> Distribution {
    if forks.len() <= 1 {
        return all_samples(forks);
    }
    forks.iter().map(|fork| mean(fork)).collect()
}

fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

/// Half of Welch's interval, with the degrees of freedom from the Welch–Satterthwaite equation.
fn welch(terms: &[Distribution], confidence: f64) -> f64 {
    let mut variance = 0.0;
    let mut weighted_squares = 0.0;
    for term in terms {
        let of_mean = term.standard_error().powi(2);
        variance += of_mean;
        weighted_squares += of_mean.powi(2) / (term.count() as f64 - 1.0);
    }
    if variance == 0.0 {
        return 0.0;
    }
    let freedom = variance.powi(2) / weighted_squares;
    students_t(confidence, freedom) * variance.sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(forks: Vec<Vec<f64>>) -> Estimate {
        Estimate { score: all_samples(&forks).mean(), forks }
    }

    #[test]
    fn pairing_cancels_drift() {
        let slow = estimate(vec![vec![1.1, 2.2], vec![3.3, 4.4], vec![2.2, 5.5]]);
        let fast = estimate(vec![vec![1.0, 2.0], vec![3.0, 4.0], vec![2.0, 5.0]]);
        let ratio = Ratio::paired(&slow, &fast);
        assert!((ratio.value - 1.1).abs() < 1e-9);
        assert_eq!((ratio.verdict(), ratio.inverse().verdict()), (Verdict::Slower, Verdict::Faster));
        assert_eq!(Ratio::independent(&slow, &fast).verdict(), Verdict::NoDifferenceShown);
    }

    #[test]
    fn one_sample_shows_nothing() {
        let ratio = Ratio::paired(&estimate(vec![vec![9.0]]), &estimate(vec![vec![1.0]]));
        assert_eq!((ratio.value, ratio.interval(), ratio.verdict()), (9.0, None, Verdict::NoDifferenceShown));
    }

    /// Makes up forks. Each process has a speed of its own, which differs by far more than its samples do.
    struct Machine(u64);

    impl Machine {
        fn noise(&mut self, width: f64) -> f64 {
            self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            1.0 + width * ((self.0 >> 11) as f64 / (1u64 << 53) as f64 - 0.5)
        }

        fn fork(&mut self, time: f64) -> Vec<f64> {
            let level = time * self.noise(0.15);
            (0..8).map(|_| level * self.noise(0.02)).collect()
        }

        /// Forks until the ratio is settled, as a contrast does.
        fn contrast(&mut self, new_time: f64) -> Verdict {
            let mut old = Forks::new();
            let mut new = Forks::new();
            loop {
                old.push(self.fork(1.0));
                new.push(self.fork(new_time));
                let ratio = Ratio::of_forks(&estimate(new.clone()), &estimate(old.clone()));
                if old.len() == 25 || (old.len() >= 5 && ratio.is_settled(0.05)) {
                    return ratio.verdict();
                }
            }
        }
    }

    #[test]
    fn an_engine_is_seldom_called_different_from_itself() {
        let mut machine = Machine(1);
        let mut engine = || estimate((0..3).map(|_| machine.fork(1.0)).collect());
        let verdicts = (0..1000).map(|_| Ratio::paired(&engine(), &engine()).verdict());
        assert!(verdicts.filter(|&verdict| verdict != Verdict::NoDifferenceShown).count() <= 50);
    }

    #[test]
    fn a_contrast_finds_a_tenth_and_seldom_finds_what_is_not_there() {
        let mut machine = Machine(1);
        let mut count = |new_time, wanted| (0..200).filter(|_| machine.contrast(new_time) == wanted).count();
        assert!(count(1.0, Verdict::NoDifferenceShown) >= 194);
        assert!(count(1.1, Verdict::Slower) >= 194);
        assert!(count(0.9, Verdict::Faster) >= 194);
    }
}

//! One score over another, with an interval and a verdict.

use super::statistics::{Distribution, students_t};

const CONFIDENCE: f64 = 0.95;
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
        Ratio { value: numerator.score / denominator.score, spread: spread(&[differences]) }
    }

    /// Of samples from two runs.
    pub fn independent(numerator: &Estimate, denominator: &Estimate) -> Ratio {
        let spread = spread(&[numerator.relative(), denominator.relative()]);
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
fn spread(terms: &[Forks]) -> f64 {
    let samples: Vec<Distribution> = terms.iter().map(all_samples).collect();
    let means: Vec<Distribution> = terms.iter().map(means_of_forks).collect();
    let wider = welch(&samples, CONFIDENCE_IN_SAMPLES).max(welch(&means, CONFIDENCE));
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
    forks.iter().map(|fork| Distribution::from_iter(fork.iter().copied()).mean()).collect()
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

    /// Each process has a speed of its own, which differs by far more than its samples do.
    #[test]
    fn an_engine_is_seldom_called_different_from_itself() {
        let mut seed = 1u64;
        let mut noise = |width: f64| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            1.0 + width * ((seed >> 11) as f64 / (1u64 << 53) as f64 - 0.5)
        };
        let mut engine = || {
            let mut fork = |_| {
                let level = noise(0.1);
                (0..8).map(|_| level * noise(0.02)).collect()
            };
            estimate((0..3).map(&mut fork).collect())
        };
        let different =
            (0..1000).filter(|_| Ratio::paired(&engine(), &engine()).verdict() != Verdict::NoDifferenceShown);
        assert!(different.count() <= 50);
    }
}

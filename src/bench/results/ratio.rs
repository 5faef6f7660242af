//! One score over another, with an interval and a verdict.

use super::statistics::{Distribution, students_t};

const CONFIDENCE: f64 = 0.95;
/// Neighbouring samples share the machine's moods, so they are held to more.
const CONFIDENCE_IN_SAMPLES: f64 = 0.99;
/// Intervals are widened by this for what no number of forks averages out, such as the order of the engines...
const BIAS: f64 = 0.005;
/// ...and by this if one fork is all that there is, since processes differ in ways that its samples cannot show.
const BIAS_OF_ONE_FORK: f64 = 0.05;

/// A score, and the samples that show how far to trust it.
pub struct Estimate {
    pub score: f64,
    /// In any unit.
    pub forks: Vec<Vec<f64>>,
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
    pub fn paired(above: &Estimate, below: &Estimate) -> Ratio {
        let difference = |(a, b): (Vec<f64>, Vec<f64>)| a.iter().zip(b).map(|(a, b)| a - b).collect();
        let differences: Vec<Vec<f64>> = above.relative().into_iter().zip(below.relative()).map(difference).collect();
        Ratio { value: above.score / below.score, spread: spread(&[differences]) }
    }

    /// Of samples from two runs.
    pub fn independent(above: &Estimate, below: &Estimate) -> Ratio {
        Ratio { value: above.score / below.score, spread: spread(&[above.relative(), below.relative()]) }
    }

    pub fn geometric_mean(ratios: &[Ratio]) -> Option<Ratio> {
        let count = ratios.len() as f64;
        let value = (ratios.iter().map(|ratio| ratio.value.ln()).sum::<f64>() / count).exp();
        let spread = ratios.iter().map(|ratio| ratio.spread.powi(2)).sum::<f64>().sqrt() / count;
        (!ratios.is_empty()).then_some(Ratio { value, spread: if spread < BIAS { BIAS } else { spread } })
    }

    pub fn inverse(self) -> Ratio {
        Ratio { value: self.value.recip(), ..self }
    }

    pub fn interval(self) -> Option<(f64, f64)> {
        self.spread.is_finite().then(|| (self.value / self.spread.exp(), self.value * self.spread.exp()))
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
    fn relative(&self) -> Vec<Vec<f64>> {
        let mean = self.forks.iter().flatten().copied().collect::<Distribution>().mean();
        self.forks.iter().map(|fork| fork.iter().map(|sample| sample / mean).collect()).collect()
    }
}

/// Half the interval of a sum or difference of independent means, each given as forks of samples. Samples of one fork
/// are not independent, so where there are several forks, their means count as the observations too, and the wider of
/// the two intervals stands.
fn spread(terms: &[Vec<Vec<f64>>]) -> f64 {
    let samples = |forks: &Vec<Vec<f64>>| forks.iter().flatten().copied().collect::<Distribution>();
    let mean = |fork: &Vec<f64>| fork.iter().copied().collect::<Distribution>().mean();
    let means = |forks: &Vec<Vec<f64>>| if forks.len() > 1 { forks.iter().map(mean).collect() } else { samples(forks) };
    let bias = if terms.iter().all(|forks| forks.len() > 1) { BIAS } else { BIAS_OF_ONE_FORK };
    let by_samples = welch(terms.iter().map(samples).collect(), CONFIDENCE_IN_SAMPLES);
    by_samples.max(welch(terms.iter().map(means).collect(), CONFIDENCE)) + bias
}

fn welch(terms: Vec<Distribution>, confidence: f64) -> f64 {
    let variance = |term: &Distribution| term.standard_error().powi(2);
    let total: f64 = terms.iter().map(variance).sum();
    let freedom = total.powi(2) / terms.iter().map(|it| variance(it).powi(2) / (it.count() as f64 - 1.0)).sum::<f64>();
    if total == 0.0 { 0.0 } else { students_t(confidence, freedom) * total.sqrt() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(forks: Vec<Vec<f64>>) -> Estimate {
        Estimate { score: forks.iter().flatten().copied().collect::<Distribution>().mean(), forks }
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

//! Summaries of samples, defined as JMH defines them.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// Values in ascending order, each with how often it occurred.
#[derive(Clone)]
pub struct Distribution(Vec<(f64, u64)>);

impl FromIterator<(f64, u64)> for Distribution {
    fn from_iter<I: IntoIterator<Item = (f64, u64)>>(values: I) -> Distribution {
        let mut values: Vec<(f64, u64)> = values.into_iter().collect();
        values.sort_by(|(first, _), (second, _)| first.total_cmp(second));
        let mut buckets: Vec<(f64, u64)> = Vec::new();
        for (value, count) in values {
            match buckets.last_mut() {
                Some((last, total)) if *last == value => *total += count,
                _ => buckets.push((value, count)),
            }
        }
        Distribution(buckets)
    }
}

impl FromIterator<f64> for Distribution {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Distribution {
        values.into_iter().map(|value| (value, 1)).collect()
    }
}

impl Distribution {
    pub fn buckets(&self) -> &[(f64, u64)] {
        &self.0
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|(_, count)| count).sum()
    }

    pub fn mean(&self) -> f64 {
        self.sum_of(|value| value) / self.count() as f64
    }

    /// The standard deviation of the mean.
    pub fn standard_error(&self) -> f64 {
        let mean = self.mean();
        let count = self.count() as f64;
        let variance = self.sum_of(|value| (value - mean).powi(2)) / (count - 1.0);
        (variance / count).sqrt()
    }

    /// Half the width of the mean's 99.9% confidence interval; NaN for fewer than three values.
    pub fn error(&self) -> f64 {
        if self.count() > 2 { students_t(0.999, self.count() as f64 - 1.0) * self.standard_error() } else { f64::NAN }
    }

    /// Interpolates at position `percent * (n + 1) / 100`. There must be some values.
    pub fn percentile(&self, percent: f64) -> f64 {
        let count = self.count() as f64;
        let position = (percent * (count + 1.0) / 100.0).clamp(1.0, count);
        let below = self.nth(position.floor() as u64);
        let above = self.nth(position.ceil() as u64);
        if below == above { below } else { below + (above - below) * position.fract() }
    }

    /// Counting from 1.
    fn nth(&self, position: u64) -> f64 {
        let mut passed = 0;
        for &(value, count) in &self.0 {
            passed += count;
            if passed >= position {
                return value;
            }
        }
        f64::NAN
    }

    fn sum_of(&self, term: impl Fn(f64) -> f64) -> f64 {
        self.0.iter().map(|&(value, count)| term(value) * count as f64).sum()
    }
}

/// How many standard errors reach from an estimate to either end of its interval; NaN without a degree of freedom.
pub fn students_t(confidence: f64, freedom: f64) -> f64 {
    // Past this the quantile no longer changes, and only takes longer to find.
    const NORMAL: f64 = 1e4;
    let freedom = if freedom > NORMAL { NORMAL } else { freedom };
    StudentsT::new(0.0, 1.0, freedom).map_or(f64::NAN, |distribution| distribution.inverse_cdf(0.5 + confidence / 2.0))
}

/// By what factor the samples change from the start of a fork to its end, if the trend is beyond doubt. It is one
/// least-squares slope through the logarithms of all forks, each about its own mean.
pub fn drift(forks: &[Vec<f64>]) -> Option<f64> {
    // x runs from -0.5 to 0.5 through each fork.
    let mut points = Vec::new();
    for fork in forks.iter().filter(|fork| fork.len() > 1) {
        let count = fork.len() as f64;
        let mean_logarithm = fork.iter().map(|sample| sample.ln()).sum::<f64>() / count;
        for (index, sample) in fork.iter().enumerate() {
            points.push((index as f64 / (count - 1.0) - 0.5, sample.ln() - mean_logarithm));
        }
    }
    let sum_xx: f64 = points.iter().map(|(x, _)| x * x).sum();
    let sum_xy: f64 = points.iter().map(|(x, y)| x * y).sum();
    let slope = sum_xy / sum_xx;
    let squared_residuals: f64 = points.iter().map(|(x, y)| (y - slope * x).powi(2)).sum();
    // Each fork's mean takes one degree of freedom, and the slope another.
    let freedom = points.len() as f64 - forks.len() as f64 - 1.0;
    let standard_error = (squared_residuals / freedom / sum_xx).sqrt();
    (slope.abs() > students_t(0.999, freedom) * standard_error).then(|| slope.exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_run_of_jmh() {
        let samples = [
            56.166744327593854,
            70.72963060240073,
            72.30419919666035,
            67.47698512425092,
            68.06801197405711,
            67.90915899221527,
        ];
        let all = Distribution::from_iter(samples);
        assert!((all.mean() - 67.10912170286305).abs() < 1e-9);
        assert!((all.error() - 15.93841081719981).abs() < 1e-4);
        assert!((all.percentile(50.0) - 67.98858548313619).abs() < 1e-9);
        assert_eq!((all.percentile(0.0), all.percentile(90.0)), (samples[0], samples[2]));
    }

    #[test]
    fn counts_weigh_as_repeated_values_do() {
        let counted = Distribution::from_iter([(5.0, 1), (1.0, 3)]);
        assert_eq!((counted.count(), counted.mean(), counted.standard_error()), (4, 2.0, 1.0));
        assert_eq!((counted.percentile(50.0), counted.percentile(70.0)), (1.0, 3.0));
    }

    #[test]
    fn two_samples_have_no_error() {
        assert!(Distribution::from_iter([1.0, 2.0]).error().is_nan());
    }

    #[test]
    fn drift_is_a_trend_within_forks() {
        let rising = |level: f64| (0..6).map(|step| level * 2f64.powf(f64::from(step) / 5.0)).collect();
        assert!((drift(&[rising(1.0), rising(7.0)]).unwrap() - 2.0).abs() < 1e-9);
        assert_eq!(drift(&[vec![1.0, 1.2, 0.9, 1.1], vec![5.0, 5.5, 4.8, 5.1]]), None);
        assert_eq!(drift(&[vec![1.0, 9.0]]), None);
    }
}

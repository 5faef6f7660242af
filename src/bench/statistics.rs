//! Summaries of samples, defined as JMH defines them.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

pub struct Summary {
    pub mean: f64,
    /// Half the width of the mean's 99.9% confidence interval; NaN for fewer than three samples.
    pub error: f64,
}

pub fn summarise(samples: &[f64]) -> Summary {
    let count = samples.len() as f64;
    let error = match StudentsT::new(0.0, 1.0, count - 1.0) {
        Ok(distribution) if count > 2.0 => distribution.inverse_cdf(0.9995) * samples.std_dev() / count.sqrt(),
        _ => f64::NAN,
    };
    Summary { mean: samples.mean(), error }
}

/// Interpolates at position `percent * (n + 1) / 100` among the sorted samples, of which there must be some.
pub fn percentile(samples: &[f64], percent: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let count = sorted.len() as f64;
    let position = (percent * (count + 1.0) / 100.0).clamp(1.0, count) - 1.0;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    below + (above - below) * position.fract()
}

/// The median ratio of samples that were taken side by side, in which the machine's drift cancels.
pub fn paired_ratio(numerators: &[f64], denominators: &[f64]) -> f64 {
    let ratios: Vec<f64> = numerators.iter().zip(denominators).map(|(above, below)| above / below).collect();
    percentile(&ratios, 50.0)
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
        let summary = summarise(&samples);
        assert!((summary.mean - 67.10912170286305).abs() < 1e-9);
        assert!((summary.error - 15.93841081719981).abs() < 1e-4);
        assert!((percentile(&samples, 50.0) - 67.98858548313619).abs() < 1e-9);
        assert_eq!((percentile(&samples, 0.0), percentile(&samples, 90.0)), (samples[0], samples[2]));
    }

    #[test]
    fn two_samples_have_no_error() {
        assert!(summarise(&[1.0, 2.0]).error.is_nan());
    }

    #[test]
    fn ratios_survive_drift_and_an_outlier() {
        assert_eq!(paired_ratio(&[2.0, 4.0, 80.0], &[1.0, 2.0, 4.0]), 2.0);
    }
}

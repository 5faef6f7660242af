//! The compile queue, ordered by how fast each method is gathering heat now.
//!
//! Total heat would mislead: a method goes quiet once its callers have inlined it, or the program has moved on.
#![forbid(unsafe_code)]

use std::time::Duration;

/// Heat this old counts for half.
const HALF_LIFE: Duration = Duration::from_millis(50);

struct Waiting<T> {
    unit: T,
    /// Its method's total heat when last looked at.
    heat: u32,
    /// The heat that it has gathered while waiting, decayed.
    recent: f32,
}

pub(super) struct Queue<T>(Vec<Waiting<T>>);

impl<T> Default for Queue<T> {
    fn default() -> Queue<T> {
        Queue(Vec::new())
    }
}

impl<T: Copy> Queue<T> {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What its method gathers beyond `heat` counts.
    pub(super) fn push(&mut self, unit: T, heat: u32) {
        self.0.push(Waiting { unit, heat, recent: 0.0 });
    }

    /// Takes in the heat of the time that has `elapsed`.
    pub(super) fn update(&mut self, elapsed: Duration, heat_of: impl Fn(T) -> u32) {
        let decay = 0.5_f32.powf(elapsed.div_duration_f32(HALF_LIFE));
        for waiting in &mut self.0 {
            let heat = heat_of(waiting.unit);
            waiting.recent = waiting.recent * decay + heat.saturating_sub(waiting.heat) as f32;
            waiting.heat = heat;
        }
    }

    /// Removes the units whose recent heat is below `least`.
    pub(super) fn remove_cold(&mut self, least: u32) -> impl Iterator<Item = T> {
        self.0.extract_if(.., move |waiting| waiting.recent < least as f32).map(|waiting| waiting.unit)
    }

    pub(super) fn retain(&mut self, is_wanted: impl Fn(T) -> bool) {
        self.0.retain(|waiting| is_wanted(waiting.unit));
    }

    pub(super) fn pop_hottest(&mut self) -> Option<T> {
        let hottest = (0..self.0.len()).max_by(|a, b| self.0[*a].recent.total_cmp(&self.0[*b].recent))?;
        Some(self.0.remove(hottest).unit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_hot_now_goes_first_and_what_has_gone_quiet_is_dropped() {
        let mut queue = Queue::default();
        (0..3).for_each(|unit| queue.push(unit, 0));
        queue.update(Duration::ZERO, |unit: usize| [64_000, 1000, 1000][unit]);
        queue.update(10 * HALF_LIFE, |unit| [64_000, 2000, 5000][unit]);
        assert_eq!(Vec::from_iter(queue.remove_cold(100)), [0]);
        assert_eq!([queue.pop_hottest(), queue.pop_hottest(), queue.pop_hottest()], [Some(2), Some(1), None]);
    }
}

//! Samples as shares of the time.

use std::collections::BTreeMap;

use crease_jit::watch::Compilation;

const MOST_METHODS: usize = 8;

pub struct Shares<'a> {
    compilation: &'a Compilation,
    pub samples: u32,
    /// By method and line. A call's line has the samples of the code that was inlined there too.
    lines: BTreeMap<(usize, u16), u32>,
}

impl Shares<'_> {
    pub fn of(compilation: &Compilation) -> Option<Shares<'_>> {
        let samples = compilation.profile.as_ref()?.samples;
        let mut lines = BTreeMap::new();
        for line in compilation.asm.iter().filter(|line| line.samples > 0) {
            let chain = line.at.into_iter().flat_map(|at| compilation.call_chain(at));
            let mut places: Vec<_> =
                chain.filter_map(|at| Some((compilation.scopes[at.scope].method, at.line?))).collect();
            // A method that was inlined into itself counts once.
            places.sort_unstable();
            places.dedup();
            places.into_iter().for_each(|place| *lines.entry(place).or_default() += line.samples);
        }
        Some(Shares { compilation, samples, lines })
    }

    /// `None` for no samples.
    pub fn percent(&self, samples: u32) -> Option<f64> {
        (samples > 0).then(|| (1000.0 * f64::from(samples) / f64::from(self.samples)).round() / 10.0)
    }

    pub fn of_line(&self, method: usize, line: u16) -> Option<f64> {
        self.percent(*self.lines.get(&(method, line))?)
    }

    /// Where all the time went.
    pub fn summary(&self) -> Vec<(&str, f64)> {
        let elsewhere = self.compilation.profile.iter().flat_map(|profile| &profile.elsewhere);
        let mut rows = vec![("this code", self.compilation.asm.iter().map(|line| line.samples).sum())];
        rows.extend(elsewhere.clone().take(MOST_METHODS).map(|(name, samples)| (name.as_str(), *samples)));
        rows.push(("other compiled methods", elsewhere.skip(MOST_METHODS).map(|row| row.1).sum()));
        let compiled: u32 = rows.iter().map(|row| row.1).sum();
        rows.push(("the interpreter, the collector and the rest of the VM", self.samples.saturating_sub(compiled)));
        rows.into_iter().filter_map(|(name, samples)| Some((name, self.percent(samples)?))).collect()
    }
}

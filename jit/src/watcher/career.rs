//! One watched method's compilations and deoptimisations, while the program runs.

use crease_vm::profiler::Instructions;

use crate::watch::{Compilation, Origin, Remark, Version};

#[derive(Default)]
pub(super) struct Career {
    pub compilations: Vec<Installed>,
    pub deoptimisations: Vec<Remark>,
}

pub(super) struct Installed {
    pub compilation: Compilation,
    /// Where its code is.
    pub start: usize,
    pub earlier_samples: Instructions,
    pub ending: Option<String>,
}

impl Career {
    pub fn end(&mut self, start: usize, ending: String) {
        if let Some(ended) = self.compilations.iter_mut().find(|installed| installed.start == start) {
            ended.ending = Some(ending);
        }
    }

    /// The code that ran most; failing that the latest, with the whole method ahead of one of its loops.
    pub fn best(&self) -> Option<usize> {
        let rank = |it: &Compilation| (own_samples(it), it.origin != Origin::Osr);
        (0..self.compilations.len()).max_by_key(|&index| rank(&self.compilations[index].compilation))
    }

    pub fn versions(&self) -> Vec<Version> {
        let version = |it: &Installed| Version { origin: it.compilation.origin, ending: it.ending.clone() };
        self.compilations.iter().map(version).collect()
    }
}

pub(super) fn own_samples(compilation: &Compilation) -> u32 {
    compilation.asm.iter().map(|line| line.samples).sum()
}

//! One watched method's compilations and deoptimisations, while the program runs.

use std::ops::Range;

use crease_vm::compiler::DeoptPoint;

use super::{Compilation, Origin, Remark, Version};

#[derive(Default)]
pub(super) struct Career {
    pub compilations: Vec<Installed>,
    pub deoptimisations: Vec<Remark>,
}

pub(super) struct Installed {
    pub compilation: Compilation,
    /// The number of samples taken before it.
    pub first_sample: usize,
    /// The addresses of its [`DeoptPoint`]s, by which an exit tells which of a method's compilations it has ended.
    pub exits: Range<usize>,
    pub ending: Option<String>,
}

impl Career {
    /// With no exit to go by, the VM gives up the oldest code first.
    pub fn end(&mut self, exit: Option<&DeoptPoint>, ending: String) {
        let address = exit.map_or(0, |exit| std::ptr::from_ref(exit).addr());
        let live = self.compilations.iter_mut().filter(|installed| installed.ending.is_none());
        if let Some(ended) = live.min_by_key(|installed| !installed.exits.contains(&address)) {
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

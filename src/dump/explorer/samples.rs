//! Counts the machine code's samples under the IR nodes and the bytecode that it came from.

use std::collections::HashMap;

use crease_jit::watch::Compilation;

#[derive(Default)]
pub struct Samples<'a> {
    nodes: HashMap<&'a str, u32>,
    /// By method and offset. A call has the samples of the code that was inlined there too.
    bytecode: HashMap<(usize, u16), u32>,
}

impl<'a> Samples<'a> {
    pub fn of(compilation: &'a Compilation) -> Samples<'a> {
        let mut samples = Samples::default();
        for line in compilation.asm.iter().filter(|line| line.samples > 0) {
            if let Some(node) = &line.value {
                *samples.nodes.entry(node).or_default() += line.samples;
            }
            let chain = line.at.into_iter().flat_map(|at| compilation.call_chain(at));
            let mut places: Vec<_> =
                chain.filter_map(|at| Some((compilation.scopes[at.scope].method, at.offset?))).collect();
            // A method that was inlined into itself counts once.
            places.sort_unstable();
            places.dedup();
            for place in places {
                *samples.bytecode.entry(place).or_default() += line.samples;
            }
        }
        samples
    }

    pub fn of_node(&self, name: &str) -> u32 {
        self.nodes.get(name).copied().unwrap_or(0)
    }

    pub fn of_bytecode(&self, method: usize, offset: u16) -> u32 {
        self.bytecode.get(&(method, offset)).copied().unwrap_or(0)
    }
}

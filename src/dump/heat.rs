//! How much the code that a remark is about matters: by its samples if there is a profile, and then by how often the
//! compiler expects it to run.

use std::collections::BTreeMap;

use crease_jit::watch::{Compilation, Position, Remark, RemarkKind, Step};

/// A scope, a line and a bytecode offset. With no offset, it is the whole line.
type Place = (usize, Option<u16>, Option<u16>);

#[derive(Clone, Copy, Default)]
pub struct Heat {
    /// On its source line, with what was inlined there.
    pub samples: u32,
    /// For each call of the method.
    pub frequency: f32,
}

pub struct Heats {
    samples: BTreeMap<Place, u32>,
    frequencies: BTreeMap<Place, f32>,
}

impl Heats {
    pub fn of(compilation: &Compilation) -> Heats {
        let mut samples = BTreeMap::new();
        for line in compilation.asm.iter().filter(|line| line.samples > 0) {
            for at in line.at.into_iter().flat_map(|at| compilation.call_chain(at)) {
                *samples.entry(whole_line(at)).or_default() += line.samples;
            }
        }
        // Unrolling divides a loop's frequency, so the folded graph has the last word.
        let mut frequencies = BTreeMap::new();
        let folded = compilation.steps.first().map(|_| compilation.graph_after(compilation.folded));
        for step in compilation.steps.iter().chain(folded) {
            frequencies.extend(frequencies_in(step));
        }
        Heats { samples, frequencies }
    }

    pub fn of_remark(&self, compilation: &Compilation, remark: &Remark) -> Heat {
        let Some(at) = remark.at else { return Heat::default() };
        // What was folded as it was inlined is in no graph.
        let mut places = compilation.call_chain(at).flat_map(|at| [exact(at), whole_line(at)]);
        Heat {
            samples: self.samples.get(&whole_line(at)).copied().unwrap_or(0),
            frequency: places.find_map(|place| self.frequencies.get(&place)).copied().unwrap_or(0.0),
        }
    }
}

/// Leaves only the remarks of one kind, the hottest first.
pub fn keep_hottest_first(compilation: &mut Compilation, kind: RemarkKind) {
    let heats = Heats::of(compilation);
    let kept = std::mem::take(&mut compilation.remarks).into_iter().filter(|remark| remark.kind == kind);
    let mut kept: Vec<(Heat, Remark)> = kept.map(|remark| (heats.of_remark(compilation, &remark), remark)).collect();
    kept.sort_by(|(one, _), (other, _)| {
        other.samples.cmp(&one.samples).then(other.frequency.total_cmp(&one.frequency))
    });
    compilation.remarks = kept.into_iter().map(|(_, remark)| remark).collect();
}

fn exact(at: Position) -> Place {
    (at.scope, at.line, at.offset)
}

fn whole_line(at: Position) -> Place {
    (at.scope, at.line, None)
}

/// The greatest for each place.
fn frequencies_in(step: &Step) -> BTreeMap<Place, f32> {
    let mut frequencies = BTreeMap::<Place, f32>::new();
    for (index, block) in step.blocks.iter().enumerate() {
        let end = step.blocks.get(index + 1).map_or(step.lines.len(), |next| next.start);
        for at in step.lines[block.start..end].iter().filter_map(|line| line.at) {
            for place in [exact(at), whole_line(at)] {
                let greatest = frequencies.entry(place).or_default();
                *greatest = greatest.max(block.frequency);
            }
        }
    }
    frequencies
}

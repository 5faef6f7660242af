//! The order and the loops of a control-flow graph: the IR's, or register code's.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

pub(crate) struct Flow<B: EntityRef> {
    /// The reachable blocks in reverse postorder, each block's first successor first.
    pub order: Vec<B>,
    predecessors: SecondaryMap<B, SmallVec<[B; 2]>>,
    loops: SecondaryMap<B, SmallVec<[B; 2]>>,
}

/// When the depth-first search entered and left a block; 0 if it has not.
#[derive(Clone, Copy, Default)]
struct Visit {
    entered: u32,
    left: u32,
}

impl<B: EntityRef> Flow<B> {
    /// `count` is the number of blocks, reachable or not.
    pub fn new<'a>(count: usize, roots: &[B], successors: impl Fn(B) -> &'a [B]) -> Flow<B>
    where
        B: 'a,
    {
        let mut flow = Flow {
            order: Vec::with_capacity(count),
            predecessors: SecondaryMap::with_capacity(count),
            loops: SecondaryMap::new(),
        };
        flow.predecessors.resize(count);
        let mut visits = SecondaryMap::<B, Visit>::new();
        visits.resize(count);
        let mut clock = 0;
        let mut has_loop = false;
        let mut stack = Vec::with_capacity(count);
        let mut roots = roots.iter();
        loop {
            clock += 1;
            let next = match stack.last_mut() {
                None => match roots.next() {
                    Some(&root) => root,
                    None => break,
                },
                Some(&mut (block, 0)) => {
                    visits[block].left = clock;
                    flow.order.push(block);
                    stack.pop();
                    continue;
                }
                Some((block, remaining)) => {
                    *remaining -= 1;
                    let successor: B = successors(*block)[*remaining];
                    flow.predecessors[successor].push(*block);
                    successor
                }
            };
            has_loop |= visits[next].entered != 0 && visits[next].left == 0;
            if visits[next].entered == 0 {
                visits[next].entered = clock;
                stack.push((next, successors(next).len()));
            }
        }
        flow.order.reverse();
        if has_loop {
            flow.loops.resize(count);
            flow.find_loops(&visits);
        }
        flow
    }

    /// A loop is the blocks below its header in the search tree that lead back to it. This also nests properly
    /// when some loop can be entered at another block.
    fn find_loops(&mut self, visits: &SecondaryMap<B, Visit>) {
        let mut work = Vec::new();
        for &header in &self.order {
            let span = visits[header];
            let is_below = |block: &&B| (span.entered..span.left).contains(&visits[**block].entered);
            work.extend(self.predecessors[header].iter().filter(is_below));
            if !work.is_empty() {
                self.loops[header].push(header);
            }
            while let Some(block) = work.pop() {
                if self.loops[block].last() != Some(&header) {
                    self.loops[block].push(header);
                    work.extend(self.predecessors[block].iter().filter(is_below));
                }
            }
        }
    }

    pub fn predecessors(&self, block: B) -> &[B] {
        &self.predecessors[block]
    }

    /// The headers of the loops that hold `block`, outermost first.
    pub fn loops(&self, block: B) -> &[B] {
        &self.loops[block]
    }

    pub fn is_header(&self, block: B) -> bool {
        self.loops[block].last() == Some(&block)
    }
}

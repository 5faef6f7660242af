//! The order and the loops of a control-flow graph: the IR's, or register code's.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

pub(crate) struct Flow<B: EntityRef> {
    /// The reachable blocks in reverse postorder, each block's first successor first.
    pub order: Vec<B>,
    /// The source of each edge. Those of one block's edges are together, and start where `first_edges` says.
    sources: Vec<B>,
    first_edges: Vec<u32>,
    /// The headers around each block, as an index into `nests`. The first nest is empty.
    nest_of: SecondaryMap<B, u32>,
    nests: Vec<SmallVec<[B; 2]>>,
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
            sources: Vec::new(),
            first_edges: vec![0; count + 1],
            nest_of: SecondaryMap::new(),
            nests: vec![SmallVec::new()],
        };
        let mut edges = Vec::with_capacity(count);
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
                    edges.push((*block, successor));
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
        flow.sort_edges(&edges);
        if has_loop {
            flow.nest_of.resize(count);
            flow.find_loops(&visits);
        }
        flow
    }

    /// A counting sort by target, which keeps their order otherwise.
    fn sort_edges(&mut self, edges: &[(B, B)]) {
        for &(_, to) in edges {
            self.first_edges[to.index()] += 1;
        }
        let mut end = 0;
        for count in &mut self.first_edges {
            end += *count;
            *count = end;
        }
        self.sources = vec![B::new(0); edges.len()];
        for &(from, to) in edges.iter().rev() {
            self.first_edges[to.index()] -= 1;
            self.sources[self.first_edges[to.index()] as usize] = from;
        }
    }

    /// A loop is the blocks below its header in the search tree that lead back to it. This also nests properly
    /// when some loop can be entered at another block.
    fn find_loops(&mut self, visits: &SecondaryMap<B, Visit>) {
        let mut work = Vec::new();
        for position in 0..self.order.len() {
            let header = self.order[position];
            let span = visits[header];
            let is_below = |block: &&B| (span.entered..span.left).contains(&visits[**block].entered);
            work.extend(self.predecessors(header).iter().filter(is_below));
            if work.is_empty() {
                continue;
            }
            let nest = self.nests.len() as u32;
            self.nests.push(self.loops(header).iter().copied().chain([header]).collect());
            self.nest_of[header] = nest;
            while let Some(block) = work.pop() {
                if self.nest_of[block] != nest {
                    self.nest_of[block] = nest;
                    work.extend(self.predecessors(block).iter().filter(is_below));
                }
            }
        }
    }

    pub fn predecessors(&self, block: B) -> &[B] {
        // A block that is newer than this has none.
        match self.first_edges.get(block.index()..=block.index() + 1) {
            Some(&[first, end]) => &self.sources[first as usize..end as usize],
            _ => &[],
        }
    }

    /// The headers of the loops that hold `block`, outermost first.
    pub fn loops(&self, block: B) -> &[B] {
        &self.nests[self.nest_of[block] as usize]
    }

    pub fn is_header(&self, block: B) -> bool {
        self.loops(block).last() == Some(&block)
    }
}

//! A dominator tree that grows as blocks are visited in order, so that it stays right while a pass removes edges
//! and adds blocks ahead of itself. Back edges do not matter, because every loop has one entry.

use cranelift_entity::SecondaryMap;

use super::Block;

#[derive(Default)]
pub(crate) struct Dominators {
    /// Each visited block's immediate dominator and depth.
    tree: SecondaryMap<Block, (Block, usize)>,
    /// From the entry to the current block.
    path: Vec<Block>,
}

impl Dominators {
    /// Makes `block` current. Its forward predecessors have all been entered.
    pub fn enter(&mut self, block: Block, predecessors: impl Iterator<Item = Block>) {
        let Some(parent) = predecessors.reduce(|a, b| self.common(a, b)) else {
            self.path = vec![block];
            return;
        };
        let depth = self.tree[parent].1 + 1;
        self.tree[block] = (parent, depth);
        self.path.resize(depth + 1, block);
        self.path[depth] = block;
        let mut ancestor = parent;
        while !self.dominates_current(ancestor) {
            let (above, depth) = self.tree[ancestor];
            self.path[depth] = ancestor;
            ancestor = above;
        }
    }

    pub fn dominates_current(&self, block: Block) -> bool {
        self.path.get(self.tree[block].1) == Some(&block)
    }

    pub fn current(&self) -> Block {
        *self.path.last().expect("a block has been entered")
    }

    fn common(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            if self.tree[a].1 >= self.tree[b].1 {
                a = self.tree[a].0;
            } else {
                b = self.tree[b].0;
            }
        }
        a
    }
}

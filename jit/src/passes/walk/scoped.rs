//! A map whose entries count only below the block that made them.

use std::hash::Hash;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::ir::{Block, Dominators, Graph};

/// How many entries for one key a lookup tries, which keeps a walk linear.
const SEARCH_LIMIT: usize = 32;
const NODES_PER_KEY: usize = 12;

pub(crate) struct Scoped<K, V>(FxHashMap<K, SmallVec<[(Block, V); 1]>>);

impl<K: Hash + Eq, V: Copy> Scoped<K, V> {
    /// With room for what a walk of `graph` usually adds.
    pub fn new(graph: &Graph) -> Self {
        Scoped(FxHashMap::with_capacity_and_hasher(graph.nodes.len() / NODES_PER_KEY, FxBuildHasher))
    }

    /// The newest entry made in the current block or one that dominates it.
    pub fn get(&self, key: &K, dominators: &Dominators) -> Option<V> {
        let mut entries = self.0.get(key)?.iter().rev().take(SEARCH_LIMIT);
        entries.find(|entry| dominators.dominates_current(entry.0)).map(|entry| entry.1)
    }

    pub fn insert(&mut self, key: K, value: V, dominators: &Dominators) {
        self.0.entry(key).or_default().push((dominators.current(), value));
    }
}

//! A map whose entries count only below the block that made them.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Block, Dominators};

/// How many entries for one key a lookup tries, which keeps a walk linear.
const SEARCH_LIMIT: usize = 32;

pub(crate) struct Scoped<K, V>(FxHashMap<K, SmallVec<[(Block, V); 1]>>);

impl<K, V> Default for Scoped<K, V> {
    fn default() -> Self {
        Scoped(FxHashMap::default())
    }
}

impl<K: Hash + Eq, V: Copy> Scoped<K, V> {
    /// The newest entry made in the current block or one that dominates it.
    pub fn get(&self, key: &K, dominators: &Dominators) -> Option<V> {
        let mut entries = self.0.get(key)?.iter().rev().take(SEARCH_LIMIT);
        entries.find(|entry| dominators.dominates_current(entry.0)).map(|entry| entry.1)
    }

    pub fn insert(&mut self, key: K, value: V, dominators: &Dominators) {
        self.0.entry(key).or_default().push((dominators.current(), value));
    }
}

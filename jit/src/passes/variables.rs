//! Puts variables into SSA form, for a pass that visits the blocks in order and says what each holds as it goes.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::ir::{Args, Block, Flow, Graph, RemovedObject, StateId, Type, Value};

/// What each variable holds at some point. A variable is named by a value, and has several slots.
#[derive(Clone, Default)]
pub(super) struct Bindings(pub Vec<(Value, Args)>);

impl Bindings {
    pub fn get(&self, name: Value) -> Option<&Args> {
        self.0.iter().find(|binding| binding.0 == name).map(|binding| &binding.1)
    }

    pub fn set(&mut self, name: Value, slots: Args) {
        self.0.retain(|binding| binding.0 != name);
        self.0.push((name, slots));
    }
}

#[derive(Default)]
pub(super) struct Variables {
    arrivals: SecondaryMap<Block, Vec<(Block, Bindings)>>,
    /// For a block that has been entered, the slots that became its parameters.
    merged: SecondaryMap<Block, Option<Vec<(Value, usize)>>>,
}

impl Variables {
    /// The variables that every edge into `block` has bound; `None` if no edge is left. A slot becomes a parameter if
    /// the edges differ on it, or if this is the header of a loop in which it `varies`.
    pub fn enter(
        &mut self,
        graph: &mut Graph,
        flow: &Flow<Block>,
        block: Block,
        varies: impl Fn(Value, usize) -> bool,
    ) -> Option<Bindings> {
        let arrivals = std::mem::take(&mut self.arrivals[block]);
        let Some((_, first)) = arrivals.first() else { return (block == Graph::ENTRY).then(Bindings::default) };
        let mut bindings = first.clone();
        let mut merged = Vec::new();
        bindings.0.retain(|(name, _)| arrivals[1..].iter().all(|(_, other)| other.get(*name).is_some()));
        for (name, slots) in bindings.0.iter_mut().filter(|_| arrivals.len() > 1 || flow.is_header(block)) {
            for (index, slot) in slots.iter_mut().enumerate() {
                let differs =
                    |(_, other): &(Block, Bindings)| other.get(*name).is_some_and(|other| other[index] != *slot);
                if arrivals.iter().any(differs) || flow.is_header(block) && varies(*name, index) {
                    *slot = graph.add_param(block, graph[*slot].ty);
                    merged.push((*name, index));
                }
            }
        }
        for (from, bindings) in &arrivals {
            pass(graph, *from, bindings, &merged);
        }
        self.merged[block] = Some(merged);
        Some(bindings)
    }

    pub fn leave(&mut self, graph: &mut Graph, from: Block, to: Block, bindings: Bindings) {
        match &self.merged[to] {
            Some(merged) => pass(graph, from, &bindings, merged),
            None => self.arrivals[to].push((from, bindings)),
        }
    }
}

fn pass(graph: &mut Graph, from: Block, bindings: &Bindings, slots: &[(Value, usize)]) {
    let jump = graph.terminator(from);
    let value = |&(name, index): &(Value, usize)| bindings.get(name).expect("it is live around its loop")[index];
    graph.nodes[jump].args.extend(slots.iter().map(value));
}

/// Gives nodes frame states with other values. States are shared, so it makes copies, and shares those in turn.
#[derive(Default)]
pub(super) struct StateCopies(FxHashMap<(StateId, Option<StateId>, Vec<Value>), StateId>);

impl StateCopies {
    /// Maps every value in `state` and its callers, and has it describe `objects` too.
    pub fn rewrite(
        &mut self,
        graph: &mut Graph,
        state: StateId,
        map: &impl Fn(Value) -> Value,
        objects: &[RemovedObject],
    ) -> StateId {
        let caller = graph.states[state].caller.map(|caller| self.rewrite(graph, caller, map, &[]));
        let old = &graph.states[state];
        if caller == old.caller && objects.is_empty() && old.values().all(|value| map(value) == value) {
            return state;
        }
        let mut copy = old.clone();
        copy.caller = caller;
        copy.objects.extend_from_slice(objects);
        copy.map_values(map);
        let key = (state, caller, copy.values().collect());
        *self.0.entry(key).or_insert_with(|| graph.states.push(copy))
    }
}

/// For a value that has been copied, and for each of its copies: the value.
pub(super) type Originals = SecondaryMap<Value, Option<Value>>;

/// Gives each use of an original the copy that reaches it. No copy may reach the header of a loop from within.
pub(super) fn rename(graph: &mut Graph, originals: &Originals) {
    let flow = graph.flow();
    let mut variables = Variables::default();
    let mut states = StateCopies::default();
    for &block in &flow.order {
        let data = graph.blocks[block].clone();
        let Some(mut bindings) = variables.enter(graph, &flow, block, |_, _| false) else { continue };
        for &node in data.params.iter().chain(&data.nodes) {
            if !bindings.0.is_empty() {
                let current =
                    |value: Value| originals[value].and_then(|name| bindings.get(name)).map_or(value, |slots| slots[0]);
                for arg in &mut graph.nodes[node].args {
                    *arg = current(*arg);
                }
                graph.nodes[node].state = graph[node].state.map(|state| states.rewrite(graph, state, &current, &[]));
            }
            if let Some(name) = originals[node].filter(|_| graph[node].ty != Type::Void) {
                bindings.set(name, [node][..].into());
            }
        }
        for &to in &data.successors {
            variables.leave(graph, block, to, bindings.clone());
        }
    }
}

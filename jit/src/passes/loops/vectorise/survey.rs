//! Finds what one turn of a loop does: its loads and stores, its exits, its branches and its totals.

use crease_classfile::BasicType;

use super::totals::Total;
use crate::ir::{Block, Cond, Graph, Op, Order, Place, Value};
use crate::passes::lanes::Built;
use crate::passes::linear::Linear;
use crate::passes::loops::Loop;
use crate::passes::loops::counted::Counted;
use crate::passes::packing::{Access, Body, Bundle, Entry};

/// A larger step would leave few turns to a vector.
const MAX_STEP: i64 = 256;

#[derive(Default)]
pub(super) struct Survey {
    pub body: Body,
    /// In order.
    pub exits: Vec<Exit>,
    /// In the order of their last members. Each is sorted by address.
    pub stores: Vec<Bundle>,
    pub totals: Vec<Total>,
    /// Loads of one element, which are made before the loop if no store reaches it.
    pub fixed_loads: Vec<Value>,
    pub last_stores: Vec<LastStore>,
    /// Whether most of its addresses fall, and the order of its turns does not matter otherwise.
    pub is_reversed: bool,
    /// Roughly the instructions of a turn.
    pub cost: usize,
}

/// The loop ends, or deoptimises, where the condition holds of the node's operands.
pub(super) struct Exit {
    pub cond: Cond,
    pub node: Value,
    pub block: Block,
}

/// A store of a parameter's next value in one field, of which only the last counts.
pub(super) struct LastStore {
    pub store: Value,
    /// That of the parameter in the header.
    pub position: usize,
}

struct Surveyor<'a> {
    graph: &'a Graph,
    found: &'a Loop,
    counted: &'a Counted,
    survey: Survey,
    stores: Vec<Value>,
}

impl Survey {
    pub fn of(graph: &Graph, found: &Loop, counted: &Counted) -> Built<Survey> {
        let step = graph.as_constant(counted.step).filter(|step| step.abs() <= MAX_STEP);
        let step = step.ok_or("the counter's step is no small constant")?;
        let body = Body { varying: found.values(graph), step, ..Body::default() };
        let mut surveyor =
            Surveyor { graph, found, counted, survey: Survey { body, ..Survey::default() }, stores: Vec::new() };
        for &block in &found.blocks {
            surveyor.note_edges(block);
            for &node in graph.blocks[block].nodes.iter().filter(|&&node| counted.is_work(graph, node)) {
                surveyor.note_node(block, node)?;
            }
        }
        surveyor.finish()
    }

    /// The forms of the addresses, which must hold in every turn of the copy.
    pub fn addresses(&self) -> Vec<&Linear> {
        self.in_order().into_iter().map(|access| &access.index).collect()
    }

    pub fn in_order(&self) -> Vec<&Access> {
        let mut accesses: Vec<&Access> = self.body.accesses.values().collect();
        accesses.sort_unstable_by_key(|access| access.position);
        accesses
    }
}

impl Surveyor<'_> {
    fn unsupported<T>(&self, node: Value) -> Built<T> {
        Err(format!("`{}` has no vector form", self.graph.describe(node)))
    }

    fn are_invariant(&self, values: &[Value]) -> bool {
        values.iter().all(|&value| self.counted.is_invariant(value))
    }

    fn note_edges(&mut self, from: Block) {
        let (graph, found) = (self.graph, self.found);
        let last = graph.terminator(from);
        let is_fork = found.staying_side(graph, from).is_none();
        for (index, &to) in graph.blocks[from].successors.iter().enumerate() {
            if to == found.header || !found.blocks.contains(&to) {
                continue;
            }
            let body = &mut self.survey.body;
            if !found.spine.contains(&to) {
                let cond = graph[last].op.cond().filter(|_| is_fork);
                let test = cond.map(|cond| (cond.negate_if(index == 1), last));
                body.entries.entry(to).or_default().push(Entry { from, test });
            }
            for (&param, &arg) in graph.blocks[to].params.iter().zip(&graph[last].args) {
                body.merges.entry(param).or_default().push((from, arg));
            }
        }
    }

    fn note_node(&mut self, block: Block, node: Value) -> Built<()> {
        let graph = self.graph;
        let args = &graph[node].args;
        let is_in_every_turn = self.found.spine.contains(&block);
        let is_linear = self.counted.linear(graph, node).is_some();
        self.survey.cost += usize::from(!is_linear);
        match graph[node].op {
            Op::Load(place @ (Place::Element(_) | Place::Raw(_)), Order::Plain) => {
                self.note_access(block, node, place)?
            }
            Op::Store(place @ (Place::Element(_) | Place::Raw(_)), Order::Plain) => {
                self.note_access(block, node, place)?;
                self.stores.push(node);
            }
            Op::Store(Place::Field(_), Order::Plain) if is_in_every_turn => {
                let last = self.as_last_store(node).map_or_else(|| self.unsupported(node), Ok)?;
                self.survey.last_stores.push(last);
            }
            Op::Guard(cond, _) => self.survey.exits.push(Exit { cond: cond.negate_if(true), node, block }),
            Op::Branch(cond) => match self.found.staying_side(graph, block) {
                Some(side) => self.survey.exits.push(Exit { cond: cond.negate_if(side == 0), node, block }),
                // It may well be mispredicted.
                None => self.survey.cost += 2,
            },
            // The original loop follows, and keeps them alive.
            Op::KeepAlive if self.are_invariant(args) => {}
            _ if graph[node].ty.shape().is_some() => return Err("it works on vectors already".into()),
            op if op.is_pure() => {}
            _ => return self.unsupported(node),
        }
        Ok(())
    }

    fn as_last_store(&self, store: Value) -> Option<LastStore> {
        let (stored, address) = self.graph[store].args.split_last()?;
        let position = self.found.nexts(self.graph).iter().position(|next| next == stored)?;
        self.are_invariant(address).then_some(LastStore { store, position })
    }

    fn note_access(&mut self, block: Block, node: Value, place: Place) -> Built<()> {
        let graph = self.graph;
        let args = &graph[node].args;
        if place.basic_type() == BasicType::Reference || place == Place::Element(BasicType::Boolean) {
            return self.unsupported(node);
        }
        let base = args[0];
        let stored = args.get(2).copied();
        let is_fixed_load = matches!(place, Place::Element(_)) && stored.is_none() && self.are_invariant(args);
        let is_fixed_load = is_fixed_load && self.found.spine.contains(&block);
        let index = self.counted.linear(graph, args[1]).filter(|index| index.scale != 0 || is_fixed_load);
        let Some(index) = index.filter(|_| self.counted.is_invariant(base)) else {
            return Err(format!("`{}` does not walk along one array", graph.describe(node)));
        };
        let body = &mut self.survey.body;
        let stride = index.scale * body.step * Access::unit(place);
        body.accesses.insert(node, Access { place, base, index, stride, stored, block, position: body.accesses.len() });
        if is_fixed_load {
            self.survey.fixed_loads.push(node);
        }
        Ok(())
    }

    /// Stores belong together if they are to different elements of those that a turn moves past.
    fn bundle_stores(&mut self) {
        let accesses = &self.survey.body.accesses;
        let mut bundles = Vec::<Bundle>::new();
        for &store in &self.stores {
            let access = &accesses[&store];
            let per_turn = (access.stride / access.size()).abs();
            let is_beside =
                |member: &Value| accesses[member].elements_to(access).is_some_and(|it| it != 0 && it.abs() < per_turn);
            let mut bundle = match bundles.iter().position(|bundle| bundle.iter().all(is_beside)) {
                Some(position) => bundles.remove(position),
                None => Bundle::new(),
            };
            bundle.push(store);
            bundle.sort_by_key(|member| access.elements_to(&accesses[member]));
            bundles.push(bundle);
        }
        self.survey.stores = bundles;
    }

    fn finish(mut self) -> Built<Survey> {
        let (graph, counted) = (self.graph, self.counted);
        self.bundle_stores();
        let mut survey = self.survey;
        for &value in &survey.body.varying {
            let linear = counted.linear(graph, value).filter(|linear| linear.widened.is_empty());
            survey.body.linears.extend(linear.map(|linear| (value, linear)));
        }
        let nexts = self.found.nexts(graph);
        for (position, &param) in graph.blocks[self.found.header].params.iter().enumerate() {
            if param != counted.counter && !counted.is_follower(param) {
                survey.totals.push(Total::of(graph, &survey.body, position, param, nexts[position])?);
            }
        }

        let accesses = survey.in_order();
        let moving = || accesses.iter().filter(|access| access.stride != 0);
        if moving().next().is_none() {
            return Err("it walks along no array".into());
        }
        let may_end_early = !survey.exits.is_empty();
        if may_end_early && !survey.last_stores.is_empty() {
            return Err("it stores a field, and may end early".into());
        }
        if may_end_early && moving().any(|access| matches!(access.place, Place::Raw(_)) && access.stored.is_none()) {
            return Err("it may end early, and the raw memory beyond may not be there".into());
        }
        let is_ordered = may_end_early || survey.totals.iter().any(Total::is_ordered);
        let is_reversed = !is_ordered && 2 * moving().filter(|access| access.stride < 0).count() > moving().count();
        Ok(Survey { is_reversed, ..survey })
    }
}

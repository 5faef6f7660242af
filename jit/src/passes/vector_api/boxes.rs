//! Takes away each `box`. A loop or a merge carries the vector instead, a frame state describes the object, and it is
//! made only for a use that needs it.
//!
//! ```text
//! b1(v1: ref):                              b1(v6: intx8):
//!   v2: intx8 = unbox v1[0]                   v3: intx8 = lanes add v6, v0
//!   v3: intx8 = lanes add v2, v0              if … then b1(v3) else b2
//!   v4: ref = box Int256Vector(v3)          b2:
//!   if … then b1(v4) else b2                  v7 = new int[8]; store_lanes v7[0] = v3
//! b2: return v4                               v8 = new Int256Vector; store v8.payload = v7; return v8
//! ```
//!
//! The API's objects have no identity that a program may rely on, so two uses may each get their own.

use std::collections::BTreeMap;

use crease_classfile::BasicType;
use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{Link, certain_class};
use super::objects;
use super::sites::{self, Site};
use crate::ir::{
    Block, Blueprint, Flow, Graph, Op, Order, Payload, Place, Pos, RemovedObject, StateId, Type, Value, VectorClass,
};
use crate::passes::lanes::{Emit, Lanes, NodeList, Start};
use crate::passes::variables::StateCopies;
use crate::passes::{Context, PassId, dead_code};

const ALWAYS_LEGAL: &str = "every target converts integers and moves whole vectors";

/// A `box`, or a parameter that has its lanes beside it.
struct Boxed {
    class: VectorClass,
    parts: Vec<Value>,
    block: Block,
}

/// An operand that must be the object itself.
#[derive(Clone, Copy)]
struct Use {
    user: Value,
    position: usize,
    block: Block,
}

struct Remover<'a> {
    graph: &'a mut Graph,
    context: &'a mut Context,
    flow: Flow<Block>,
    links: Vec<Link>,
    boxed: BTreeMap<Value, Boxed>,
    /// The nodes that are to go before each node.
    inserted: FxHashMap<Value, Vec<Value>>,
}

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) -> bool {
    let is_subject = |&node: &Value| matches!(graph[node].op, Op::Box(_) | Op::Unbox(Payload { is_mask: true, .. }));
    if !graph.blocks.values().flat_map(|data| &data.nodes).any(is_subject) {
        return false;
    }
    dead_code::run(graph, context);
    let flow = graph.flow();
    let links = Link::all(graph, &flow);
    let mut remover = Remover { graph, context, flow, links, boxed: BTreeMap::new(), inserted: FxHashMap::default() };
    remover.find_boxes();
    remover.carry_lanes();
    remover.replace_unboxes();
    let kept = remover.make_objects();
    remover.describe_in_states(&kept);
    remover.expand_masks();
    dead_code::run(graph, context);
    true
}

impl Remover<'_> {
    fn nodes(&self) -> Vec<(Block, Value)> {
        self.flow
            .order
            .iter()
            .flat_map(|&block| self.graph.blocks[block].nodes.iter().map(move |&node| (block, node)))
            .collect()
    }

    /// What `write` emits will go before `next`.
    fn write_before<T>(&mut self, next: Value, write: impl FnOnce(&mut Lanes<NodeList>) -> T) -> T {
        let list = NodeList { pos: self.graph[next].pos, graph: self.graph, nodes: Vec::new() };
        let mut lanes = Lanes::new(list, self.context.target).expect("only a target with vectors gets a box");
        let result = write(&mut lanes);
        self.inserted.entry(next).or_default().extend(lanes.out.nodes);
        result
    }

    /// Puts the new nodes in their places, and takes away those that have been replaced.
    fn commit(&mut self) {
        for &block in &self.flow.order {
            for node in std::mem::take(&mut self.graph.blocks[block].nodes) {
                let stays = self.graph.resolve(node) == node;
                let nodes = &mut self.graph.blocks[block].nodes;
                nodes.extend(self.inserted.remove(&node).into_iter().flatten());
                nodes.extend(stays.then_some(node));
            }
        }
        for part in self.boxed.values_mut().flat_map(|boxed| &mut boxed.parts) {
            *part = self.graph.resolve(*part);
        }
        self.graph.apply_replacements();
    }

    fn find_boxes(&mut self) {
        for (block, node) in self.nodes() {
            if let Some(class) = objects::class_of_box(self.graph, node) {
                self.boxed.insert(node, Boxed { class, parts: self.graph[node].args.to_vec(), block });
            }
        }
    }

    /// Each parameter that a box reaches, and whose class is certain, gets more beside it for the lanes.
    fn carry_lanes(&mut self) {
        let mut carriers = Vec::new();
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, carriers.len()) != carriers.len() {
            for link in &self.links {
                let Some(&Boxed { class, .. }) = self.boxed.get(&link.arg(self.graph)) else { continue };
                if !self.boxed.contains_key(&link.param) && certain_class(self.graph, link.param) == Some(class.class) {
                    let parts = (0..class.parts).map(|_| self.graph.add_param(link.to, class.part.into())).collect();
                    self.boxed.insert(link.param, Boxed { class, parts, block: link.to });
                    carriers.push(link.param);
                }
            }
        }
        for param in carriers {
            let class = self.boxed[&param].class;
            let edges = self.links.iter().filter(|link| link.param == param);
            for (from, arg) in edges.map(|link| (link.from, link.arg(self.graph))).collect::<Vec<_>>() {
                let jump = self.graph.terminator(from);
                let parts = self.write_before(jump, |lanes| {
                    let vector = objects::unbox(lanes, arg, class);
                    lanes.parts(vector)
                });
                self.graph.nodes[jump].args.extend(parts);
            }
        }
        self.commit();
    }

    fn replace_unboxes(&mut self) {
        for (_, node) in self.nodes() {
            let Op::Unbox(payload) = self.graph[node].op else { continue };
            let Some(boxed) = self.boxed.get(&self.graph[node].args[0]) else { continue };
            // The shapes differ only in dead code, and where the first lanes are a gather's indices.
            let part = boxed.parts[usize::from(payload.first) / boxed.class.part.count() % boxed.parts.len()];
            let shape = self.graph.shape(node);
            let lanes = self.write_before(node, |lanes| lanes.reshape(part, shape));
            self.graph.replace(node, lanes);
        }
        self.commit();
    }

    /// A jump needs the object unless its parameter has the lanes, and is not `kept`.
    fn uses(&self, kept: &FxHashSet<Value>) -> BTreeMap<Value, Vec<Use>> {
        let mut uses = BTreeMap::<_, Vec<_>>::new();
        for (block, user) in self.nodes() {
            let node = &self.graph[user];
            for (position, arg) in node.args.iter().enumerate().filter(|(_, arg)| self.boxed.contains_key(arg)) {
                let data = &self.graph.blocks[block];
                let param = (node.op == Op::Jump).then(|| self.graph.blocks[data.successors[0]].params[position]);
                if param.is_none_or(|param| kept.contains(&param) || !self.boxed.contains_key(&param)) {
                    uses.entry(*arg).or_default().push(Use { user, position, block });
                }
            }
        }
        uses
    }

    /// Where to make an object for each use, unless it is better made just once, where it is defined.
    fn sites(&self, name: Value, uses: &[Use]) -> Option<Vec<Site>> {
        let site = |it: &Use| {
            let needs_identity = matches!(self.graph[it.user].op, Op::MonitorEnter | Op::MonitorExit);
            sites::before(self.graph, &self.flow, name, it.user, it.block).filter(|_| !needs_identity)
        };
        let sites: Vec<Site> = uses.iter().map(site).collect::<Option<_>>()?;
        let frequency = |block| self.graph.blocks[block].frequency;
        let total: f32 = sites.iter().map(|site| frequency(site.block)).sum();
        (total <= frequency(self.boxed[&name].block)).then_some(sites)
    }

    /// Gives the names that are real objects from their definition on.
    fn make_objects(&mut self) -> FxHashSet<Value> {
        let mut kept = FxHashSet::default();
        let uses = loop {
            let mut uses = self.uses(&kept);
            uses.retain(|name, _| !kept.contains(name));
            let known = kept.len();
            kept.extend(uses.iter().filter(|(name, uses)| self.sites(**name, uses).is_none()).map(|(&name, _)| name));
            if kept.len() == known {
                break uses;
            }
        };
        let mut changes = Vec::new();
        for (name, uses) in uses {
            for (site, it) in self.sites(name, &uses).into_iter().flatten().zip(uses) {
                let state = self.graph.state_before(site.with_state);
                changes.push((it, self.make(name, site.next, state)));
            }
        }
        for (Use { user, position, .. }, object) in changes {
            self.graph.nodes[user].args[position] = object;
        }
        for (_, node) in self.nodes().into_iter().filter(|(_, node)| kept.contains(node)) {
            let object = self.make(node, node, self.graph[node].state.expect("a box has a state"));
            self.graph.replace(node, object);
        }
        self.commit();
        kept
    }

    fn make(&mut self, name: Value, next: Value, state: StateId) -> Value {
        let Boxed { class, ref parts, .. } = self.boxed[&name];
        let parts = parts.clone();
        let pos = self.graph.states[state].pos;
        let remark = || format!("a {} is made here, since it escapes", self.graph.view().class_name(class.class));
        self.context.missed(PassId::VectorBoxes, "no-object", self.graph[next].pos, remark);
        self.write_before(next, |lanes| {
            let view = lanes.out.graph.view.clone();
            let mut vector = lanes.concat_all(&parts);
            if class.is_mask(&*view) {
                vector = objects::mask_to_booleans(lanes, vector).expect(ALWAYS_LEGAL);
            }
            let shape = lanes.shape(vector);
            let [zero, length] = [0, shape.count()].map(|number| lanes.number(Type::Int, number as i64));
            let array = allocate(&mut lanes.out, Op::NewArray(class.array), &[length], state, pos);
            let start = Start { place: Place::Element(shape.lane), base: array, index: zero };
            lanes.store(vector, start, None).expect(ALWAYS_LEGAL);
            let object = allocate(&mut lanes.out, Op::New(class.class), &[], state, pos);
            lanes.out.emit(Op::Store(Place::Field(class.field(&*view)), Order::Final), Type::Void, &[object, array]);
            object
        })
    }

    /// After this nothing names the objects that are not `kept`.
    fn describe_in_states(&mut self, kept: &FxHashSet<Value>) {
        self.boxed.retain(|name, _| !kept.contains(name));
        let mut markers = FxHashMap::default();
        let mut states = StateCopies::default();
        for (_, node) in self.nodes().into_iter().filter(|(_, node)| !self.boxed.contains_key(node)) {
            let Some(state) = self.graph[node].state else { continue };
            let mut named: Vec<Value> =
                self.graph.state_values(node).filter(|it| self.boxed.contains_key(it)).collect();
            named.sort_unstable();
            named.dedup();
            let describe = |name: &Value| {
                let boxed = &self.boxed[name];
                let marker =
                    *markers.entry(*name).or_insert_with(|| self.graph.removed_object(Blueprint::Vector(boxed.class)));
                RemovedObject { marker, slots: boxed.parts.clone(), lock_count: None }
            };
            let objects: Vec<RemovedObject> = named.iter().map(describe).collect();
            let map = |value: Value| named.binary_search(&value).map_or(value, |index| objects[index].marker);
            self.graph.nodes[node].state = Some(states.rewrite(self.graph, state, &map, &objects));
        }
        for &name in self.boxed.keys().filter(|&&name| self.graph[name].op != Op::Param) {
            let remark = || format!("{} → nothing", self.graph.describe(name));
            self.context.done(PassId::VectorBoxes, "no-object", self.graph[name].pos, remark);
        }
    }

    /// The back end loads only what is there, which for a mask is booleans.
    fn expand_masks(&mut self) {
        for (_, node) in self.nodes() {
            let Op::Unbox(payload @ Payload { is_mask: true, .. }) = self.graph[node].op else { continue };
            let shape = self.graph.shape(node);
            let object = self.graph[node].args[0];
            let mask = self.write_before(node, |lanes| {
                let plain = Op::Unbox(Payload { is_mask: false, ..payload });
                let booleans = lanes.out.emit(plain, shape.with_lane(BasicType::Byte).into(), &[object]);
                objects::mask_from_booleans(lanes, booleans, shape.lane).expect(ALWAYS_LEGAL)
            });
            self.graph.replace(node, mask);
        }
        self.commit();
    }
}

/// If it fails, the interpreter goes on from `state`.
fn allocate(list: &mut NodeList, op: Op, args: &[Value], state: StateId, pos: Pos) -> Value {
    let object = list.emit(op, Type::Ref, args);
    list.graph.nodes[object].state = Some(state);
    list.graph.nodes[object].pos = pos;
    object
}

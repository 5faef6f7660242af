//! Describes installed code to the VM: its safepoints, its exits to the interpreter, and what it depends on.

use std::sync::Arc;

use crease_vm::code::Reg;
use crease_vm::compiler::{self, CompiledCode, DeoptFrame, DeoptPoint, Scope};
use rustc_hash::FxHashMap;

use super::{Window, vm_trap};
use crate::backend::abi::Addresses;
use crate::backend::{Code, DeoptExit, Safepoint};
use crate::ir::{Assumption, Blueprint, Graph, Pos, Register, Resume, State, StateId};

impl Window {
    pub fn compiled_code(&self, graph: &Graph, code: Code) -> CompiledCode {
        let mut writer = Writer { window: self, graph, code: &code, frames: FxHashMap::default() };
        let safepoints = code.safepoints.iter().map(|safepoint| writer.safepoint(safepoint)).collect();
        let deopt_points = code.exits.iter().map(|exit| writer.deopt_point(exit)).collect();
        let dependencies = self.dependencies.borrow();
        let holders = dependencies.methods.iter().map(|&method| self.vm_method(method).class());
        CompiledCode {
            start: code.start,
            size: code.size,
            safepoints,
            deopt_points,
            assumptions: dependencies.assumptions.iter().map(|&it| self.vm_assumption(it)).collect(),
            has_wide_references: self.has_wide_references(),
            classes: dependencies.classes.iter().map(|&class| self.vm_class(class)).chain(holders).collect(),
            objects: dependencies.objects.iter().map(|&object| self.vm_object(object).location()).collect(),
            faults: code.faults,
        }
    }

    fn vm_assumption(&self, assumption: Assumption) -> compiler::Assumption {
        match assumption {
            Assumption::LeafClass(class) => compiler::Assumption::LeafClass(self.vm_class(class)),
            Assumption::NotOverridden(method) => compiler::Assumption::NotOverridden(self.vm_method(method)),
            Assumption::CallSiteTarget(site) => self.watched_call_site(site).expect("its target was given").1,
            Assumption::OnlyImplementor { interface, class } => compiler::Assumption::OnlyImplementor {
                interface: self.vm_class(interface),
                class: self.vm_class(class),
            },
        }
    }

    fn vm_blueprint(&self, blueprint: Blueprint) -> compiler::Blueprint {
        match blueprint {
            Blueprint::Instance(class) => compiler::Blueprint::Instance(self.embed_class(class)),
            Blueprint::Array(class, length) => compiler::Blueprint::Array(self.embed_class(class), length),
            Blueprint::Vector(vector) => compiler::Blueprint::Vector(compiler::VectorBlueprint {
                class: self.embed_class(vector.class),
                array: self.embed_class(vector.array),
                parts: vector.parts as u32,
                part_lanes: vector.part.count() as u32,
                lane_size: vector.part.lane.size() as u32,
            }),
            Blueprint::Box(method) => compiler::Blueprint::Box(self.embed_method(method)),
        }
    }
}

struct Writer<'a> {
    window: &'a Window,
    graph: &'a Graph,
    code: &'a Code,
    /// Exits share the descriptions of their frames.
    frames: FxHashMap<StateId, Arc<DeoptFrame>>,
}

impl Writer<'_> {
    fn scope(&self, pos: Pos) -> Scope {
        Scope { method: self.window.embed_method(self.graph.method_at(pos)), pc: pos.pc }
    }

    fn safepoint(&self, safepoint: &Safepoint) -> compiler::Safepoint {
        let chain = safepoint.pos.into_iter().flat_map(|pos| self.graph.call_chain(pos));
        let mut scopes: Box<[Scope]> = chain.map(|pos| self.scope(pos)).collect();
        scopes.reverse();
        let is_locked = |scope: &Scope| scope.method.code().is_some_and(|code| code.is_locked_before(scope.pc));
        compiler::Safepoint {
            is_locked: scopes.iter().any(is_locked),
            offset: safepoint.offset,
            references: safepoint.references.as_slice().into(),
            scopes,
            locks: safepoint.locks.as_slice().into(),
            scoped_bindings: safepoint.scoped_bindings,
        }
    }

    fn deopt_point(&mut self, exit: &DeoptExit) -> DeoptPoint {
        let graph = self.graph;
        let mut outermost_first: Vec<StateId> =
            std::iter::successors(Some(exit.state), |&state| graph.states[state].caller).collect();
        outermost_first.reverse();
        let resume = match graph.states[exit.state].resume {
            Resume::Before => compiler::Resume::Before,
            Resume::After => compiler::Resume::After,
        };
        DeoptPoint {
            frames: outermost_first.iter().map(|&state| self.shared_frame(state)).collect(),
            objects: self.removed_objects(&outermost_first),
            resume,
            trap: exit.trap.map(vm_trap),
        }
    }

    fn shared_frame(&mut self, state: StateId) -> Arc<DeoptFrame> {
        if let Some(known) = self.frames.get(&state) {
            return Arc::clone(known);
        }
        let frame = Arc::new(self.frame(&self.graph.states[state]));
        self.frames.insert(state, Arc::clone(&frame));
        frame
    }

    fn frame(&self, state: &State) -> DeoptFrame {
        let typed = |register: &Register| Reg { index: register.index, kind: self.graph[register.value].ty.kind() };
        let unwritten = |(position, value)| Some((position, self.code.unwritten[value]?));
        DeoptFrame {
            scope: self.scope(state.pos),
            registers: state.registers.iter().map(typed).collect(),
            extra: state.values().count() - state.registers.len(),
            unwritten: (0..).zip(state.values()).filter_map(unwritten).collect(),
        }
    }

    /// An exit's buffer holds the [`State::values`] of each frame in turn. This finds each object in it.
    fn removed_objects(&self, states: &[StateId]) -> Box<[compiler::RemovedObject]> {
        if self.graph.removed.is_empty() {
            return Box::default();
        }
        let frames = || states.iter().map(|&state| &self.graph.states[state]);
        let mut objects = Vec::new();
        let mut position = 0;
        for frame in frames() {
            position += frame.registers.len();
            for object in &frame.objects {
                let first_slot = position + 1;
                let buffer = frames().flat_map(State::values).enumerate();
                objects.push(compiler::RemovedObject {
                    blueprint: self.window.vm_blueprint(self.graph.blueprint(object.marker)),
                    start: first_slot,
                    lock_count: object.lock_count.map(|_| first_slot + object.slots.len()),
                    mentions: buffer.filter(|&(_, value)| value == object.marker).map(|(index, _)| index).collect(),
                });
                position += object.values().count();
            }
        }
        objects.into()
    }
}

//! Translates one method's register code to SSA. It folds nothing. It does speculate: a check that has never
//! failed is a guard, and a path that has never run is left to the interpreter.
//!
//! This is on the VM's side of the window: it reads the VM's code, and the graph that it makes holds only ids.
#![forbid(unsafe_code)]

mod exceptions;
mod frequency;
mod instructions;
mod linked;
mod regions;

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use cranelift_entity::SecondaryMap;
use crease_classfile::FieldType;
use crease_vm::class::{Class, Method};
use crease_vm::code::{Code, Inst, Pc, Reg};
use crease_vm::compiler::Request;

use crate::ir::{
    Block, Exits, Facts, Graph, Op, Pos, RefFacts, Register, Resume, Scope, ScopeId, State, StateId, Trap, Type, Value,
};
use crate::window::{Profile, Window};
pub(crate) use linked::can_link;
use regions::{Region, Regions};

pub(crate) fn root(window: &Rc<Window>, request: Request, keeps_anchors: bool) -> Result<Graph> {
    let mut graph = Graph::new(window.clone());
    graph.keeps_anchors = keeps_anchors;
    let entry = graph.new_block(1.0);
    let mut builder = Builder::new(window, &mut graph, request.method, None, entry, request.speculate)?;
    match request.osr {
        Some(pc) => builder.enter_at_loop(pc),
        None => builder.enter(),
    }
    let exits = builder.finish()?;
    for (exits, op) in [(exits.returns, Op::Return), (exits.throws, Op::Throw)] {
        for exit in exits {
            graph.terminate(exit.block, op, exit.value.as_slice(), &[], exit.pos);
        }
    }
    Ok(graph)
}

/// Builds a copy of `method` for `call`, from the block `entry` on. Later blocks are made in order.
pub(crate) fn inlined(
    window: &Window,
    graph: &mut Graph,
    method: &'static Method,
    call: Value,
    entry: Block,
    speculate: bool,
) -> Result<Exits> {
    let call = graph[call].clone();
    let mut builder = Builder::new(window, graph, method, Some(call.pos), entry, speculate)?;
    builder.caller = call.state;
    builder.pass_arguments(&call.args[..method.parameters().len()]);
    builder.finish()
}

/// A way into a region that has not been built: an unfinished block, and the live registers there.
#[derive(Clone)]
struct Arrival {
    block: Block,
    values: Vec<Value>,
    pc: Pc,
}

struct Builder<'a> {
    window: &'a Window,
    graph: &'a mut Graph,
    method: &'static Method,
    code: &'static Code,
    profile: Rc<Profile>,
    speculate: bool,
    scope: ScopeId,
    caller: Option<StateId>,
    this: Option<Value>,
    /// Which instructions have thrown.
    throws: Vec<bool>,
    arrivals: SecondaryMap<Region, Vec<Arrival>>,
    /// Each loop's header, and the registers that are its parameters.
    headers: SecondaryMap<Region, Option<(Block, Vec<Reg>)>>,
    /// How often each loop turns.
    turns: SecondaryMap<Region, f32>,
    exits: Exits,
    /// Whether the code read a register that held no value of that kind.
    malformed: bool,
    block: Block,
    pc: Pc,
    registers: Vec<Option<Value>>,
    /// The state before the current instruction, which its guards share.
    before: Option<StateId>,
    /// Where the current region leaves its loop, if that is the loop's own test. It stays a branch, for the loop
    /// passes.
    loop_exit: Option<Pc>,
    /// The ways out of the current region so far, and where each leads.
    departures: Vec<(Pc, Arrival)>,
}

impl<'a> Builder<'a> {
    fn new(
        window: &'a Window,
        graph: &'a mut Graph,
        method: &'static Method,
        caller: Option<Pos>,
        block: Block,
        speculate: bool,
    ) -> Result<Builder<'a>> {
        let id = window.method_id(method);
        let (code, profile) = method.code().zip(window.profile(id)).context("it has no bytecode")?;
        let has_thrown = |(inst, pc): (&Inst, Pc)| inst.can_throw() && profile.has_trapped(pc, Trap::Exception);
        let throws = code.insts.iter().zip(0..).map(has_thrown).collect();
        Ok(Builder {
            window,
            scope: graph.scopes.push(Scope { method: id, caller }),
            graph,
            method,
            code,
            speculate: speculate && profile.was_reached(0),
            profile,
            caller: None,
            this: None,
            throws,
            arrivals: SecondaryMap::new(),
            headers: SecondaryMap::new(),
            turns: SecondaryMap::new(),
            exits: Exits::default(),
            malformed: false,
            block,
            pc: 0,
            registers: vec![None; usize::from(code.register_count).max(method.parameters().len())],
            before: None,
            loop_exit: None,
            departures: Vec::new(),
        })
    }

    fn enter(&mut self) {
        let params: Vec<_> =
            self.method.parameters().iter().map(|&kind| self.graph.add_param(self.block, kind.into())).collect();
        self.pass_arguments(&params);
        if let Some(this) = self.this {
            let class = RefFacts::declared(Some(self.window.class_id(self.method.class())), self.window);
            self.graph.declared[this] = Facts::Ref(RefFacts { non_null: true, ..class });
        }
        let declared_params = &params[usize::from(self.this.is_some())..];
        for (&param, ty) in declared_params.iter().zip(self.method.signature().parameters()) {
            self.declare(param, self.method.class(), ty);
        }
        self.emit(Op::CheckStack, Type::Void, &[]);
    }

    fn enter_at_loop(&mut self, pc: Pc) {
        self.pc = pc;
        let frame = self.graph.add_param(self.block, Type::Long);
        for &reg in self.code.live_before(pc) {
            let value = self.emit(Op::OsrRegister(reg.index), reg.kind.into(), &[frame]);
            self.set(reg, value);
        }
    }

    fn pass_arguments(&mut self, args: &[Value]) {
        for (register, &arg) in self.registers.iter_mut().zip(args) {
            *register = Some(arg);
        }
        self.this = args.first().copied().filter(|_| !self.method.is_static());
    }

    /// Builds everything that can be reached from the current instruction.
    fn finish(mut self) -> Result<Exits> {
        let regions = Regions::new(self.code, self.pc, &self.throws)?;
        self.turns = frequency::loop_turns(self.code, self.trusted_profile(), &regions);
        let entry = self.arrival(self.pc);
        self.arrivals[regions.flow.order[0]].push(entry);
        for &region in &regions.flow.order {
            if self.enter_region(&regions, region) {
                self.loop_exit = regions.loop_exit(region);
                self.translate_until(regions.data[region].end);
                self.leave_region(&regions, region);
            }
        }
        ensure!(!self.malformed, "it uses a register that has no value of the right kind");
        Ok(self.exits)
    }

    fn enter_region(&mut self, regions: &Regions, region: Region) -> bool {
        let arrivals = std::mem::take(&mut self.arrivals[region]);
        let Some(first) = arrivals.first() else { return false };
        self.block = first.block;
        self.move_to(regions.data[region].start);
        let live = self.code.live_before(self.pc);
        for (&reg, &value) in live.iter().zip(&first.values) {
            self.set(reg, value);
        }
        if arrivals.len() > 1 {
            let differing: Vec<_> = (0..live.len())
                .filter(|&index| arrivals.iter().any(|other| other.values[index] != first.values[index]))
                .collect();
            let frequency = arrivals.iter().map(|arrival| self.graph.blocks[arrival.block].frequency).sum();
            self.start_block(frequency, differing.iter().map(|&index| live[index]));
            for arrival in &arrivals {
                let args: Vec<_> = differing.iter().map(|&index| arrival.values[index]).collect();
                self.graph.terminate(
                    arrival.block,
                    Op::Jump,
                    &args,
                    &[self.block],
                    Pos { pc: arrival.pc, ..self.pos() },
                );
            }
        }
        if regions.flow.is_header(region) {
            let carried: Vec<_> =
                live.iter().copied().filter(|reg| regions.written[region].contains(&reg.index)).collect();
            let entry = self.block;
            let args = self.values(&carried);
            self.start_block(self.frequency() * self.turns[region], carried.iter().copied());
            self.graph.terminate(entry, Op::Jump, &args, &[self.block], self.pos());
            self.headers[region] = Some((self.block, carried));
            self.emit(Op::Poll, Type::Void, &[]);
        }
        true
    }

    fn leave_region(&mut self, regions: &Regions, region: Region) {
        for (target, arrival) in std::mem::take(&mut self.departures) {
            let successor = regions.successor(region, target);
            if let Some((header, carried)) = &self.headers[successor] {
                let live = self.code.live_before(target).iter().zip(&arrival.values);
                let args: Vec<_> = live.filter(|(reg, _)| carried.contains(reg)).map(|(_, &value)| value).collect();
                self.graph.terminate(arrival.block, Op::Jump, &args, &[*header], Pos { pc: arrival.pc, ..self.pos() });
                continue;
            }
            // However long a loop runs, what follows it is not rare.
            let still_in = regions.flow.loops(successor);
            let outermost_left = regions.flow.loops(region).iter().find(|header| !still_in.contains(header));
            if let Some(&left) = outermost_left
                && let Some((header, _)) = &self.headers[left]
            {
                let entered = self.graph.blocks[*header].frequency / self.turns[left];
                let least = if self.speculate { entered / 1000.0 } else { entered / 2.0 };
                let frequency = &mut self.graph.blocks[arrival.block].frequency;
                *frequency = if *frequency == 0.0 { 0.0 } else { frequency.clamp(least, entered) };
            }
            self.arrivals[successor].push(arrival);
        }
    }

    fn start_block(&mut self, frequency: f32, params: impl Iterator<Item = Reg>) {
        self.block = self.graph.new_block(frequency);
        for reg in params {
            let param = self.graph.add_param(self.block, reg.kind.into());
            self.set(reg, param);
        }
    }

    fn arrival(&mut self, target: Pc) -> Arrival {
        Arrival { block: self.block, values: self.values(self.code.live_before(target)), pc: self.pc }
    }

    /// Ends the current block by going on at `target`.
    fn go_to(&mut self, target: Pc) {
        let arrival = self.arrival(target);
        self.departures.push((target, arrival));
    }

    /// Makes `pc` the current instruction.
    fn move_to(&mut self, pc: Pc) {
        self.pc = pc;
        self.before = None;
    }

    fn pos(&self) -> Pos {
        Pos { scope: self.scope, pc: self.pc }
    }

    fn frequency(&self) -> f32 {
        self.graph.blocks[self.block].frequency
    }

    fn trusted_profile(&self) -> Option<&Profile> {
        self.speculate.then_some(&self.profile)
    }

    /// Whether to assume what a failure of this kind would disprove.
    fn may_assume(&self, trap: Trap) -> bool {
        self.speculate && !self.profile.has_trapped(self.pc, trap)
    }

    fn get(&mut self, reg: Reg) -> Value {
        let value = self.registers[usize::from(reg.index)].filter(|&value| self.graph[value].ty == reg.kind.into());
        self.malformed |= value.is_none();
        value.unwrap_or_else(|| self.graph.constant(reg.kind.into(), 0))
    }

    fn values(&mut self, registers: &[Reg]) -> Vec<Value> {
        registers.iter().map(|&reg| self.get(reg)).collect()
    }

    fn set(&mut self, reg: Reg, value: Value) {
        self.registers[usize::from(reg.index)] = Some(value);
    }

    /// Records that `value` has a type from one of `owner`'s descriptors.
    fn declare(&mut self, value: Value, owner: &Class, ty: FieldType<'_>) {
        if self.graph[value].ty == Type::Ref {
            let class = owner.peek_type(ty).map(|class| self.window.class_id(class));
            self.graph.declared[value] = Facts::Ref(RefFacts::declared(class, self.window));
        }
    }

    fn class_constant(&mut self, class: &'static Class) -> Value {
        self.graph.class(self.window.class_id(class))
    }

    /// Appends a node, with the frame state that it needs.
    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let state = op.resume().map(|resume| self.state(resume));
        let node = self.graph.append(self.block, op, ty, args, self.pos());
        self.graph.nodes[node].state = state;
        node
    }

    /// Ends the current block with a successor for each frequency.
    fn fork<const N: usize>(&mut self, op: Op, args: &[Value], frequencies: [f32; N]) -> [Block; N] {
        let successors = frequencies.map(|frequency| self.graph.new_block(frequency));
        self.graph.terminate(self.block, op, args, &successors, self.pos());
        successors
    }

    fn state(&mut self, resume: Resume) -> StateId {
        if let Some(shared) = self.before.filter(|_| resume == Resume::Before) {
            return shared;
        }
        let code = self.code;
        let pc = self.pc;
        let register = |reg: Reg| Register { index: reg.index, value: self.get(reg) };
        let registers = match resume {
            Resume::Before => code.live_before(pc).iter().copied().map(register).collect(),
            Resume::After => code.live_across(pc).map(register).collect(),
        };
        let locks = self.code.locks_before(pc).collect();
        let state = State { pos: self.pos(), resume, registers, objects: Vec::new(), locks, caller: self.caller };
        let state = self.graph.states.push(state);
        if resume == Resume::Before {
            self.before = Some(state);
        }
        state
    }
}

//! Vectors of any size that the processor has, in the instructions that [`select`] chooses.

use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;

use super::{Address, VECTOR};
use crate::backend::lower::Lowering;
use crate::backend::vector::select::{self, Mask, Sink};
use crate::backend::vector::{Carrier, Operand, Step};
use crate::ir::{Args, LaneOp, Op, Shape, Type, Value};

/// Gives the selector one node's operands.
struct NodeSink<'l, 'a> {
    lowering: &'l mut Lowering<'a>,
    node: Value,
    args: Args,
}

impl Sink for NodeSink<'_, '_> {
    fn emit(&mut self, steps: Vec<Step<clif::Value>>) -> clif::Value {
        self.lowering.carry(steps)
    }

    fn operand(&mut self, position: usize) -> clif::Value {
        self.lowering.vector_operand(self.args[position])
    }

    fn constant(&self, position: usize) -> Option<i64> {
        self.lowering.graph.as_constant(self.args[position])
    }

    fn opmask(&mut self, position: usize) -> u8 {
        self.lowering.opmask(self.args[position])
    }

    fn own_opmask(&mut self) -> u8 {
        self.lowering.compute_opmask(self.node)
    }
}

impl<'a> Lowering<'a> {
    fn sink(&mut self, node: Value, args: Args) -> NodeSink<'_, 'a> {
        NodeSink { lowering: self, node, args }
    }

    /// Makes a load that has waited for its one user.
    pub(super) fn vector_operand(&mut self, value: Value) -> clif::Value {
        match self.graph[value].op {
            Op::LoadLanes(place) if self.plan.is_fused[value] && self.values[value].is_none() => {
                let loaded = self.load_lanes(value, place);
                let template = self.out.templates.last_mut().expect("the load has a template");
                template.fusible_bytes = Some(self.graph.shape(value).bytes());
                self.define(value, loaded);
                loaded
            }
            _ => self.get(value),
        }
    }

    pub(super) fn wide_operation(&mut self, node: Value, op: LaneOp) -> clif::Value {
        let graph = self.graph;
        let mut args = graph[node].args.clone();
        // Only the last operand can be in memory.
        if op.is_commutative() && self.plan.is_fused[args[0]] {
            args.swap(0, 1);
        }
        let types: Vec<Type> = args.iter().map(|&arg| graph[arg].ty).collect();
        let set = self.instruction_set;
        select::operation(&mut self.sink(node, args), set, op, graph[node].ty, &types).expect("it is legal")
    }

    pub(super) fn wide_constant(&mut self, bytes: Vec<u8>) -> clif::Value {
        self.carry(vec![select::constant(bytes)])
    }

    fn access_mask(&mut self, mask: Value) -> Mask {
        if self.instruction_set.has_opmasks() { Mask::Opmask(self.opmask(mask)) } else { Mask::Lanes(self.get(mask)) }
    }

    pub(super) fn wide_load(&mut self, shape: Shape, (base, offset): Address, mask: Option<Value>) -> clif::Value {
        let mask = mask.map(|mask| self.access_mask(mask));
        let place = Operand::Memory(base, offset as i32);
        select::load(&mut |steps| self.carry(steps), shape, place, mask)
    }

    pub(super) fn wide_store(&mut self, vector: Value, (base, offset): Address, mask: Option<Value>) {
        let mask = mask.map(|mask| self.access_mask(mask));
        let place = Operand::Memory(base, offset as i32);
        let shape = self.graph.shape(vector);
        let stored = self.get(vector);
        select::store(&mut |steps| self.carry(steps), shape, place, stored, mask);
    }

    /// C passes vectors in the first vector registers, as Cranelift does.
    pub(super) fn vector_call(&mut self, node: Value) -> clif::Value {
        let args = self.all(&self.graph[node].args);
        let (&address, vectors) = args.split_first().expect("it has an address");
        let signature = self.builder.import_signature(Signature {
            params: vec![AbiParam::new(VECTOR); vectors.len()],
            returns: vec![AbiParam::new(VECTOR)],
            call_conv: CallConv::SystemV,
        });
        let carrier = Carrier::Call(vectors.len(), self.graph.shape(node).bytes());
        let call = self
            .noting_template(carrier, Vec::new(), |this| this.builder.ins().call_indirect(signature, address, vectors));
        self.builder.inst_results(call)[0]
    }
}

//! Vectors. In CLIF each has one 128-bit type, whatever its shape.
//!
//! There are two lowerings. [`portable`] uses Cranelift's own vector instructions. [`wide`] has Cranelift carry those
//! of AVX2 and AVX-512, which [`crate::backend::vector`] explains.

mod carriers;
mod opmasks;
mod plan;
mod portable;
mod wide;

use cranelift_codegen::ir::types::F32X4;
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::Lowering;
use crate::backend::abi::layout;
use crate::backend::vector::InstructionSet;
use crate::ir::{LaneOp, Payload, Place, Shape, Value};
pub(super) use opmasks::Opmasks;
pub(super) use plan::Plan;
pub(in crate::backend) use portable::is_portable;

pub(super) const VECTOR: clif::Type = F32X4;
/// No move of a vector register touches less memory.
const LEAST_MOVE: usize = 4;

/// A base and a displacement.
type Address = (clif::Value, u32);

impl Lowering<'_> {
    fn is_wide(&self) -> bool {
        self.instruction_set > InstructionSet::Portable
    }

    pub(super) fn lanes(&mut self, node: Value, op: LaneOp) -> clif::Value {
        let graph = self.graph;
        let args = &graph[node].args;
        if let Some(lanes) = graph.as_constant_lanes(node) {
            let size = graph.shape(node).lane.size();
            let bytes = lanes.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect();
            return if self.is_wide() { self.wide_constant(bytes) } else { self.portable_constant(bytes) };
        }
        match op {
            LaneOp::Reinterpret => self.get(args[0]),
            LaneOp::Extract(lane) => self.extract(args[0], lane),
            LaneOp::Pack => self.pack_lanes(graph.shape(node), args),
            LaneOp::Call => self.vector_call(node),
            LaneOp::MaskBits => {
                let bits = self.operation(node, op);
                self.builder.ins().band_imm_u(bits, graph.shape(args[0]).all_lanes())
            }
            _ => self.operation(node, op),
        }
    }

    fn operation(&mut self, node: Value, op: LaneOp) -> clif::Value {
        if self.is_wide() { self.wide_operation(node, op) } else { self.portable_operation(node, op) }
    }

    pub(super) fn load_lanes(&mut self, node: Value, place: Place) -> clif::Value {
        let args = &self.graph[node].args;
        let mask = args.get(2).copied();
        let address = self.lanes_address(place, args, mask.is_some());
        self.load_vector(self.graph.shape(node), address, mask)
    }

    pub(super) fn store_lanes(&mut self, node: Value, place: Place) {
        let args = &self.graph[node].args;
        let mask = args.get(3).copied();
        let address = self.lanes_address(place, args, mask.is_some());
        self.store_vector(args[2], address, mask);
    }

    pub(super) fn unbox(&mut self, node: Value, payload: Payload) -> clif::Value {
        let shape = self.graph.shape(node);
        let array = self.load(Place::Field(payload.field), &self.graph[node].args);
        let offset = layout::ARRAY_DATA + u32::from(payload.first) * shape.lane.size() as u32;
        self.load_vector(shape, (array, offset), None)
    }

    /// Under a mask, the first lane may be out of bounds.
    fn lanes_address(&mut self, place: Place, args: &[Value], is_masked: bool) -> Address {
        match place {
            Place::Element(element) if is_masked => {
                let array = self.get(args[0]);
                let index = self.widen(args[1], true);
                let offset = self.builder.ins().ishl_imm_u(index, i64::from(element.size().ilog2()));
                (self.builder.ins().iadd(array, offset), layout::ARRAY_DATA)
            }
            _ => self.place_address(place, args),
        }
    }

    fn load_vector(&mut self, shape: Shape, address: Address, mask: Option<Value>) -> clif::Value {
        if self.is_wide() && shape.bytes() >= LEAST_MOVE {
            self.wide_load(shape, address, mask)
        } else {
            self.portable_load(shape, address)
        }
    }

    pub(super) fn store_vector(&mut self, vector: Value, address: Address, mask: Option<Value>) {
        if self.is_wide() && self.graph.shape(vector).bytes() >= LEAST_MOVE {
            self.wide_store(vector, address, mask)
        } else {
            self.portable_store(vector, address)
        }
    }
}

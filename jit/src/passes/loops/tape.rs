//! Memory of the thread's own, in which one loop leaves a few values of each turn for the next loop to read.
//! The collector does not know of it, so there must be no safepoint between the two.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;
use crease_vm::compiler::LeafCall;

use super::gate::Gate;
use super::split::STRIP;
use crate::ir::{Effect, Op, Place, Type, Value};

const CELL_SIZE: usize = 8;

/// It has room for [`STRIP`] turns.
#[derive(Clone, Copy)]
pub(super) struct Tape {
    address: Value,
    /// For each turn.
    cells: usize,
}

impl Tape {
    pub const MAX_CELLS: usize = LeafCall::SCRATCH_SIZE / CELL_SIZE / STRIP as usize;

    pub fn open(gate: &mut Gate, cells: usize) -> Tape {
        Tape { address: gate.emit(Op::Leaf(LeafCall::Scratch, Effect::None), Type::Long, &[]), cells }
    }

    /// `place` is a turn, counted from 0, and one of its cells.
    pub fn write(self, gate: &mut Gate, place: (Value, usize), value: Value) {
        let [base, offset] = self.locate(gate, place);
        gate.emit(Op::Store(raw(gate.graph[value].ty)), Type::Void, &[base, offset, value]);
    }

    pub fn read(self, gate: &mut Gate, place: (Value, usize), ty: Type) -> Value {
        let operands = self.locate(gate, place);
        gate.emit(Op::Load(raw(ty)), ty, &operands)
    }

    fn locate(self, gate: &mut Gate, (turn, cell): (Value, usize)) -> [Value; 2] {
        let turn = gate.convert(turn, Type::Long);
        let row = gate.with_constant(BinaryOp::Mul, turn, (self.cells * CELL_SIZE) as i64);
        let offset = gate.with_constant(BinaryOp::Add, row, (cell * CELL_SIZE) as i64);
        [gate.graph.constant(Type::Ref, 0), gate.binary(BinaryOp::Add, self.address, offset)]
    }
}

fn raw(ty: Type) -> Place {
    Place::Raw(match ty {
        Type::Ref => BasicType::Reference,
        Type::Long => BasicType::Long,
        Type::Float => BasicType::Float,
        Type::Double => BasicType::Double,
        _ => BasicType::Int,
    })
}

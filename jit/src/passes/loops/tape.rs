//! Memory of the thread's own, in which one loop leaves a few values of each iteration for the next loop to read.
//! The collector does not know of it, so there must be no safepoint between the two.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::gate::Gate;
use super::split::STRIP;
use crate::ir::{Effect, LeafCall, Op, Order, Place, Type, Value};

const CELL_SIZE: usize = 8;

/// A table with a row for each iteration.
#[derive(Clone, Copy)]
pub(super) struct Tape {
    address: Value,
    columns: usize,
}

/// The place of one value, as the operands of a raw access.
pub(super) struct Cell {
    base: Value,
    offset: Value,
}

impl Tape {
    pub const ROWS: i64 = STRIP;
    /// In a row.
    pub const MAX_CELLS: usize = LeafCall::SCRATCH_SIZE / CELL_SIZE / Tape::ROWS as usize;

    pub fn open(gate: &mut Gate, columns: usize) -> Tape {
        let address = gate.emit(Op::Leaf(LeafCall::Scratch, Effect::None), Type::Long, &[]);
        Tape { address, columns }
    }

    /// `row` is an int, counted from 0.
    pub fn cell(self, gate: &mut Gate, row: Value, column: usize) -> Cell {
        let row = gate.convert(row, Type::Long);
        let row_start = gate.with_constant(BinaryOp::Mul, row, (self.columns * CELL_SIZE) as i64);
        let within_tape = gate.with_constant(BinaryOp::Add, row_start, (column * CELL_SIZE) as i64);
        let null = gate.graph.constant(Type::Ref, 0);
        Cell { base: null, offset: gate.binary(BinaryOp::Add, self.address, within_tape) }
    }
}

impl Cell {
    pub fn write(self, gate: &mut Gate, value: Value) {
        let place = raw(gate.graph[value].ty);
        gate.emit(Op::Store(place, Order::Plain), Type::Void, &[self.base, self.offset, value]);
    }

    pub fn read(self, gate: &mut Gate, ty: Type) -> Value {
        gate.emit(Op::Load(raw(ty), Order::Plain), ty, &[self.base, self.offset])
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

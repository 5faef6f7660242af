//! AVX-512 takes a mask as bits in one of the registers `k1` to `k7`, of which Cranelift knows nothing. So a mask is put
//! in one where it is used: straight from the comparison that makes it, if that is near, and else from its lanes.

use super::plan::opmask_operands;
use crate::backend::lower::Lowering;
use crate::backend::vector::select;
use crate::ir::{LaneOp, Op, Value};

const REGISTERS: u8 = 7;

/// What the registers hold, the most recently used last.
#[derive(Default)]
pub(in crate::backend::lower) struct Opmasks(Vec<(Value, u8)>);

impl Opmasks {
    /// For the start of a block, and after anything that may call.
    pub fn forget(&mut self) {
        self.0.clear();
    }

    fn find(&mut self, mask: Value) -> Option<u8> {
        let position = self.0.iter().position(|&(held, _)| held == mask)?;
        let (_, register) = self.0.remove(position);
        self.0.push((mask, register));
        Some(register)
    }

    fn assign(&mut self, mask: Value) -> u8 {
        let taken = self.0.len() as u8;
        let register = if taken < REGISTERS { taken + 1 } else { self.0.remove(0).1 };
        self.0.push((mask, register));
        register
    }
}

impl Lowering<'_> {
    /// The number of a register that holds the mask.
    pub(super) fn opmask(&mut self, mask: Value) -> u8 {
        if let Some(register) = self.opmasks.find(mask) {
            return register;
        }
        if self.plan.is_opmask[mask] {
            return self.compute_opmask(mask);
        }
        let lanes = self.get(mask);
        let register = self.opmasks.assign(mask);
        self.carry(vec![select::mask_into(register, self.graph.shape(mask), lanes)]);
        register
    }

    /// Does the node's own operation, with an opmask for its result.
    pub(super) fn compute_opmask(&mut self, mask: Value) -> u8 {
        let graph = self.graph;
        let args = &graph[mask].args;
        let sources: Vec<u8> = opmask_operands(graph, mask).iter().map(|&source| self.opmask(source)).collect();
        let (register, step) = match (graph[mask].op, &sources[..]) {
            // Bits are the same for lanes of any size.
            (_, &[only]) => return only,
            (Op::Lanes(op), &[left, right]) => {
                let register = self.opmasks.assign(mask);
                (register, select::combine_into(register, op, [left, right]))
            }
            (Op::Lanes(LaneOp::Compare(cond)), _) => {
                let operands = [self.get(args[0]), self.get(args[1])];
                let register = self.opmasks.assign(mask);
                (register, select::compare_into(register, cond, graph.shape(args[0]), operands))
            }
            _ => {
                let bits = self.get(args[0]);
                let register = self.opmasks.assign(mask);
                (register, select::bits_into(register, bits))
            }
        };
        self.carry(vec![step]);
        register
    }
}

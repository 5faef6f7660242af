//! Finds how many bytes of each vector register, and of each spill slot, later code will read. It goes backward from
//! the templates, which alone know how wide their operands are.

use rustc_hash::FxHashMap;

use super::{NARROW, REGISTERS, Role, role, vector_number};
use crate::backend::machine::{BlockId, Function, Input, Inst};
use crate::backend::vector::{Carrier, Operand, Template};

/// For each register. Where that is no more than [`NARROW`], it may be 0.
pub(super) type Widths = [usize; REGISTERS];

pub(super) struct Demand {
    /// For the end of each block.
    at_ends: Vec<Widths>,
    /// The slots that ever hold a wide value.
    slots: FxHashMap<u32, usize>,
    has_changed: bool,
}

impl Demand {
    pub fn of(function: &Function, input: &Input) -> Demand {
        let count = function.blocks.len();
        let mut demand =
            Demand { at_ends: vec![[0; REGISTERS]; count], slots: FxHashMap::default(), has_changed: true };
        let mut at_starts = demand.at_ends.clone();
        let involved = |inst: &Inst| Some((*inst, role(inst, input))).filter(|(_, role)| !matches!(role, Role::Other));
        let roles: Vec<Vec<_>> =
            function.blocks.iter().map(|block| block.insts.iter().filter_map(involved).collect()).collect();
        while std::mem::take(&mut demand.has_changed) {
            for (id, block) in function.blocks.iter().enumerate().rev() {
                let mut widths = [0; REGISTERS];
                for &successor in block.end.successors() {
                    widths = std::array::from_fn(|number| widths[number].max(at_starts[successor][number]));
                }
                demand.at_ends[id] = widths;
                for &(inst, role) in roles[id].iter().rev() {
                    demand.step_back(&inst, role, &mut widths);
                }
                demand.has_changed |= widths != at_starts[id];
                at_starts[id] = widths;
            }
        }
        demand
    }

    pub fn of_slot(&self, slot: u32) -> Option<usize> {
        self.slots.get(&slot).copied()
    }

    /// For each of a block's instructions, what is needed after it.
    pub fn after_each(&mut self, block: BlockId, insts: &[Inst], input: &Input) -> Vec<Widths> {
        let mut widths = self.at_ends[block];
        let mut afters = Vec::with_capacity(insts.len());
        for inst in insts.iter().rev() {
            afters.push(widths);
            self.step_back(inst, role(inst, input), &mut widths);
        }
        afters.reverse();
        afters
    }

    fn step_back(&mut self, inst: &Inst, role: Role, widths: &mut Widths) {
        match role {
            Role::Carrier(template) => before_template(inst, template, widths),
            Role::Move { to, from } => {
                let needed = std::mem::take(&mut widths[to]);
                widths[from] = widths[from].max(needed);
            }
            Role::Spill { slot, from } => widths[from] = widths[from].max(self.of_slot(slot).unwrap_or(0)),
            Role::Reload { to, slot } => {
                let needed = std::mem::take(&mut widths[to]);
                if needed > self.of_slot(slot).unwrap_or(NARROW) {
                    self.slots.insert(slot, needed);
                    self.has_changed = true;
                }
            }
            Role::Call { keeps_registers: false } => *widths = [0; REGISTERS],
            Role::Writes(written) => widths[written] = 0,
            Role::Call { .. } | Role::Other => {}
        }
    }
}

fn before_template(inst: &Inst, template: &Template, widths: &mut Widths) {
    if let Carrier::Call(arguments, bytes) = template.carrier {
        *widths = std::array::from_fn(|number| if number < arguments { bytes } else { 0 });
        return;
    }
    let register = |operand: u32| vector_number(inst.x86.op_register(operand));
    if let Some(result) = register(0) {
        widths[result] = 0;
    }
    for operand in template.steps.iter().flat_map(|step| &step.operands) {
        if let Operand::Vector(operand, bytes) | Operand::Updated(operand, bytes) = *operand
            && let Some(read) = register(operand)
        {
            widths[read] = widths[read].max(bytes);
        }
    }
}

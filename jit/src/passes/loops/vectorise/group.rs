//! Writes the code for one group of turns: first its exits, then its loads and stores, and last its totals.

use crease_classfile::ops::BinaryOp;

use super::Plan;
use crate::ir::{Args, Block, Graph, Intrinsic, LaneOp, Op, Test, Type, Value};
use crate::passes::lanes::{Built, Emit, Lanes};
use crate::passes::packing::{Body, Bundle, Group, Packer, Placer, Report};

/// The share of groups that are taken to end the loop.
const EXITING: f32 = 0.05;

/// When the loads are done. Without any listed, each is done when it is first needed.
#[derive(Default)]
pub(super) struct Schedule {
    pub loads: Vec<Bundle>,
    /// Whether they all go before the first store. Otherwise each stays where its first member is.
    pub loads_first: bool,
    /// Whether the stores go from the last to the first, as is right where the first overwrites the last's earlier work.
    pub reverses_stores: bool,
}

/// What writing a group has shown.
#[derive(Default)]
pub(super) struct Trial {
    pub report: Report,
    pub cost: usize,
}

impl Trial {
    pub fn loads(&self, body: &Body) -> Vec<Bundle> {
        self.report.accesses.iter().filter(|bundle| body.accesses[&bundle[0]].stored.is_none()).cloned().collect()
    }
}

/// What all the groups of a strip share.
pub(super) struct Surroundings<'a> {
    /// Takes the counter at which the original loop is to go on, and the accumulators.
    pub exit: Block,
    pub loaded: &'a [(Value, Value)],
}

impl Plan<'_> {
    pub(super) fn lanes_at<'p, 'g>(&self, placer: &'p mut Placer<'g>) -> Lanes<&'p mut Placer<'g>> {
        Lanes::new(placer, self.target).expect("the target has vectors")
    }

    pub(super) fn whole_group(&self, counter: Value) -> Group {
        Group {
            turns: self.turns,
            counter: Some(counter),
            turns_before: 0,
            is_reversed: self.survey.is_reversed,
            active: None,
        }
    }

    /// Writes a group in blocks that nothing leads to.
    pub(super) fn try_group(&self, graph: &mut Graph, is_masked: bool) -> Built<Trial> {
        self.try_with_turns(graph, self.turns, is_masked)
    }

    pub(super) fn try_with_turns(&self, graph: &mut Graph, turns: usize, is_masked: bool) -> Built<Trial> {
        let first_block = graph.new_block(1.0);
        let pos = self.found.pos(graph);
        let active = graph.new_node(Op::Param, Type::Int, &[], pos);
        let mut placer = Placer::after(graph, first_block, pos);
        placer.note_varying(self.counted.counter);
        placer.note_varying(active);
        let zero = placer.graph.constant(Type::Int, 0);
        let starts: Args =
            self.survey.totals.iter().map(|it| it.start(&mut self.lanes_at(&mut placer), turns, zero)).collect();
        let loaded: Vec<_> = self.survey.fixed_loads.iter().map(|&load| (load, load)).collect();
        let group = Group { turns, active: is_masked.then_some(active), ..self.whole_group(self.counted.counter) };
        // They are no constants in the loop.
        let mut accumulators: Args =
            starts.iter().map(|&it| placer.graph.new_node(Op::Param, placer.graph[it].ty, &[], pos)).collect();
        accumulators.iter().for_each(|&accumulator| placer.note_varying(accumulator));

        let report = self.emit_group(
            &mut placer,
            group,
            &mut accumulators,
            &Surroundings { exit: first_block, loaded: &loaded },
        );
        let cost = placer.cost;
        for block in graph.blocks.keys().skip_while(|&block| block != first_block) {
            graph.blocks[block] = Default::default();
        }
        Ok(Trial { report: report?, cost })
    }

    pub(super) fn emit_group(
        &self,
        placer: &mut Placer,
        group: Group,
        accumulators: &mut [Value],
        around: &Surroundings,
    ) -> Built<Report> {
        let survey = &self.survey;
        let mut packer = Packer::new(self.lanes_at(placer), &survey.body, group, around.loaded);
        for exit in &survey.exits {
            let mut ends = packer.test_in(exit.cond, &[exit.node], &[exit.block])?;
            if let Some(active) = packer.active_mask(1, packer.lanes.shape(ends).lane)? {
                ends = packer.lanes.binary(LaneOp::And, ends, active)?;
            }
            self.leave_if_any(&mut packer, ends, accumulators, around.exit)?;
        }

        let position = |member: &Value| survey.body.accesses[member].position;
        let mut ordered: Vec<_> = survey.stores.iter().collect();
        if self.schedule.reverses_stores {
            ordered.reverse();
        }
        for stores in ordered {
            let last_store = stores.iter().map(position).max();
            for loads in &self.schedule.loads {
                if self.schedule.loads_first || loads.iter().map(position).min() < last_store {
                    packer.load(loads)?;
                }
            }
            packer.store(stores)?;
        }
        for (total, accumulator) in survey.totals.iter().zip(accumulators) {
            *accumulator = total.update(&mut packer, *accumulator)?;
        }
        Ok(packer.report)
    }

    /// A plain search has nothing to do for the turns before its exit, so it passes them.
    fn leave_if_any(
        &self,
        packer: &mut Packer<&mut Placer>,
        ends: Value,
        accumulators: &[Value],
        exit: Block,
    ) -> Built<()> {
        let survey = &self.survey;
        let lanes = &mut packer.lanes;
        let (bits, bits_per_lane) = lanes.any_bits(ends)?;
        let none = lanes.number(Type::Long, 0);
        let leaving = lanes.out.fork(Test::Equal.holds(), [bits, none], EXITING);
        let staying = std::mem::replace(&mut lanes.out.block, leaving);

        let mut turns = lanes.number(Type::Int, packer.group.turns_before as i64);
        if survey.exits.len() == 1 && survey.stores.is_empty() && survey.totals.is_empty() {
            let first_bit = lanes.out.emit(Op::Intrinsic(Intrinsic::TrailingZeros), Type::Int, &[bits]);
            let first_lane = lanes.scalar_with(BinaryOp::Ushr, first_bit, bits_per_lane.ilog2().into());
            turns = lanes.scalar(BinaryOp::Add, first_lane, turns);
        }
        let counter = self.advanced(lanes, packer.group.counter.expect("a loop has a counter"), turns);
        let args: Args = [counter].into_iter().chain(accumulators.iter().copied()).collect();
        lanes.out.graph.terminate(leaving, Op::Jump, &args, &[exit], lanes.out.pos);
        lanes.out.block = staying;
        Ok(())
    }

    /// The counter after so many more turns.
    pub(super) fn advanced<E: Emit>(&self, lanes: &mut Lanes<E>, counter: Value, turns: Value) -> Value {
        let turns = lanes.cast_scalar(turns, lanes.graph()[counter].ty);
        let distance = lanes.scalar_with(BinaryOp::Mul, turns, self.survey.body.step);
        lanes.scalar(BinaryOp::Add, counter, distance)
    }
}

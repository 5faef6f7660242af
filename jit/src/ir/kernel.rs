//! What a vectorised loop does to each group of lanes. The back end makes it a small function of its own.
//!
//! A group is as many iterations as a vector has lanes. `for (i...) sum += a[i] * k` is this program:
//!
//! ```text
//! 0: Load(stream 0, displacement 0)    3: Binary(Mul, 0, 2)
//! 1: Accumulator(Add)                  4: Binary(Add, 1, 3)
//! 2: Input(0)                          5: Update(1, 4)
//! ```

use crease_classfile::BasicType;

use super::Test;

/// An index into [`Program::steps`].
pub(crate) type StepId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaneOp {
    Add,
    Sub,
    Mul,
    /// The product of two longs' low 32 bits, without signs.
    MulLowHalves,
    Div,
    And,
    Or,
    Xor,
    /// Each lane has its own count, which is below the width. Shorts all have the same, and it may be larger.
    Shl,
    Shr,
    Ushr,
    /// On floats, the second operand unless the first is less.
    Min,
    Max,
    Abs,
    BitCount,
    LeadingZeros,
    Sqrt,
    Floor,
    Ceil,
    Rint,
    /// Between floats and ints whose low halves are half-precision floats.
    HalfToFloat,
    FloatToHalf,
}

pub(crate) fn is_float(lane: BasicType) -> bool {
    matches!(lane, BasicType::Float | BasicType::Double)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    /// The same in every lane.
    Input(usize),
    Constant(i64),
    /// Each lane's partial result of a reduction with this operator. For the greatest of some floats, it holds the least
    /// of their negations.
    Accumulator(LaneOp),
    /// An accumulator of sums whose first lane starts as this input.
    Seeded(usize),
    /// This to the power of the number of lanes.
    Power(i32),
    /// This to the power of the number of later lanes. A program with it takes only whole groups.
    Powers(i32),
    Counter,
    /// `(stream, displacement)`: the elements at the counter plus a constant, widened to the step's type.
    Load(usize, i32),
    /// Narrows likewise.
    Store(usize, i32, StepId),
    Unary(LaneOp, StepId),
    Binary(LaneOp, StepId, StepId),
    /// Shifts every lane by one count. Bytes shift in pairs, and so get some of their neighbour's bits.
    Shift(LaneOp, StepId, u8),
    /// A float that is no int becomes the least int.
    Convert(StepId),
    /// All ones in the lanes where it holds. The step's type is the operands'.
    Compare(Test, StepId, StepId),
    /// Leaves the group undone if any lane is not zero. It comes before every store and update.
    Exit(StepId),
    /// `(accumulator, its next value)`.
    Update(StepId, StepId),
}

impl Step {
    pub fn operands(self) -> impl Iterator<Item = StepId> {
        match self {
            Step::Store(.., operand)
            | Step::Unary(_, operand)
            | Step::Shift(_, operand, _)
            | Step::Convert(operand)
            | Step::Exit(operand) => [Some(operand), None],
            Step::Binary(_, left, right) | Step::Compare(_, left, right) => [Some(left), Some(right)],
            Step::Update(accumulator, value) => [Some(accumulator), Some(value)],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }

    /// Whether it is done for its effect, and has no value.
    pub fn is_effect(self) -> bool {
        matches!(self, Step::Store(..) | Step::Exit(_) | Step::Update(..))
    }

    /// Whether it is set up once, before the first group.
    pub fn is_fixed(self) -> bool {
        matches!(
            self,
            Step::Input(_)
                | Step::Constant(_)
                | Step::Accumulator(_)
                | Step::Seeded(_)
                | Step::Power(_)
                | Step::Powers(_)
        )
    }
}

#[derive(Clone, Default)]
pub(crate) struct Program {
    /// Each with the type of its lanes.
    pub steps: Vec<(Step, BasicType)>,
    /// The element type of each run of array elements that it walks along.
    pub streams: Vec<BasicType>,
    /// The steps that are computed only once, after the fixed ones.
    pub hoisted: Vec<StepId>,
}

impl Program {
    pub fn type_of(&self, step: StepId) -> BasicType {
        let (_, ty) = self.steps[step];
        ty
    }

    /// Whether its result would be wrong for a group that is not full.
    pub fn needs_whole_groups(&self) -> bool {
        self.steps.iter().any(|(step, _)| matches!(step, Step::Powers(_)))
    }

    /// The same, with each step hoisted that gives the same in every group.
    pub fn with_hoisting(&self) -> Program {
        let mut hoisted = Vec::new();
        for (id, &(step, _)) in self.steps.iter().enumerate() {
            let is_steady =
                |id| matches!(self.steps[id], (Step::Input(_) | Step::Constant(_), _)) || hoisted.contains(&id);
            let computes = matches!(step, Step::Unary(..) | Step::Binary(..) | Step::Shift(..) | Step::Convert(_));
            if computes && step.operands().all(is_steady) {
                hoisted.push(id);
            }
        }
        Program { hoisted, ..self.clone() }
    }

    /// The number of each step's register, or `None` if `available` registers are too few. Nothing is spilled.
    pub fn assign_registers(&self, available: usize) -> Option<Vec<usize>> {
        let steps = self.steps.iter().map(|&(step, _)| step).enumerate();
        let mut last_use: Vec<StepId> = (0..self.steps.len()).collect();
        for (user, step) in steps.clone() {
            for operand in step.operands() {
                last_use[operand] = user;
            }
        }

        let stays = |&(id, step): &(StepId, Step)| step.is_fixed() || self.hoisted.contains(&id);
        let fixed = steps.clone().filter(stays);
        let computed = steps.filter(|entry| !stays(entry) && !entry.1.is_effect());
        // For each register, the first step that may overwrite it.
        let mut free_from = vec![0; available];
        let mut registers = vec![0; self.steps.len()];
        for (id, step) in fixed.chain(computed) {
            let register = free_from.iter().position(|&first| first <= id)?;
            free_from[register] = if stays(&(id, step)) { StepId::MAX } else { last_use[id] };
            registers[id] = register;
        }
        Some(registers)
    }
}

/// A program that the target can run, as a function `(slots, start, stop) -> the counter where it ended`. The 8-byte
/// slots hold the address of each stream's element 0 and then the inputs, and get the accumulators' totals.
pub(crate) struct Kernel {
    pub program: Program,
    pub lanes: usize,
    /// Whether it also does a last group that is not full.
    pub has_masks: bool,
    /// The number of each step's vector register.
    pub registers: Vec<usize>,
}

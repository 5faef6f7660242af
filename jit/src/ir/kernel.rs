//! What a vectorised loop does to each group of lanes. The back end makes it a small function of its own.

use crease_classfile::BasicType;

use super::Test;

/// An index into [`Program::steps`].
pub(crate) type StepId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaneOp {
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
    /// Each lane has its own count, which is below the width.
    Shl,
    Shr,
    Ushr,
    /// On floats, the second operand unless the first is less.
    Min,
    Max,
    Abs,
    Sqrt,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    /// The same in every lane.
    Input(usize),
    Constant(i64),
    /// Each lane's partial result of a reduction with this operator.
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
            Step::Store(.., a) | Step::Unary(_, a) | Step::Convert(a) | Step::Exit(a) => [Some(a), None],
            Step::Binary(_, a, b) | Step::Compare(_, a, b) | Step::Update(a, b) => [Some(a), Some(b)],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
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

#[derive(Default)]
pub(crate) struct Program {
    /// Each with the type of its lanes.
    pub steps: Vec<(Step, BasicType)>,
    /// The element type of each run of array elements that it walks along.
    pub streams: Vec<BasicType>,
}

/// A program as machine code: `(slots, start, stop) -> the counter where it ended`. The 8-byte slots hold the address
/// of each stream's element 0 and then the inputs, and get the accumulators' totals.
pub(crate) struct Kernel {
    pub streams: Vec<BasicType>,
    pub lanes: usize,
    /// Whether it also does a last group that is not full.
    pub has_masks: bool,
    pub code: Vec<u8>,
    /// The offset of the first instruction. Constants come before it.
    pub entry: usize,
}

//! Vectors: values that hold several numbers of one type side by side, each in its *lane*.
//!
//! A *mask* is a vector of integers in which each lane is all ones or zero. Its lanes are as large as those that it
//! chooses among.

use std::fmt;

use crease_classfile::BasicType;

use super::{Cond, Type, word};

/// The type of a vector. Its lanes are signed integers or floats, and their number is a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub lane: BasicType,
    count: u16,
}

impl Shape {
    /// Chars are held as shorts, and booleans as bytes.
    pub fn new(element: BasicType, count: usize) -> Shape {
        let lane = match element {
            BasicType::Char => BasicType::Short,
            BasicType::Boolean => BasicType::Byte,
            _ => element,
        };
        Shape { lane, count: count as u16 }
    }

    /// The integer lane of so many bytes.
    pub fn integer(size: usize) -> BasicType {
        match size {
            1 => BasicType::Byte,
            2 => BasicType::Short,
            4 => BasicType::Int,
            _ => BasicType::Long,
        }
    }

    pub fn count(self) -> usize {
        self.count.into()
    }

    pub fn bytes(self) -> usize {
        self.count() * self.lane.size()
    }

    pub fn lane_bits(self) -> i64 {
        self.lane.size() as i64 * 8
    }

    /// The top bit of a lane, which is also its least signed value.
    pub fn sign_bit(self) -> i64 {
        -1 << (self.lane_bits() - 1)
    }

    /// One bit for each lane.
    pub fn all_lanes(self) -> i64 {
        (u64::MAX >> (64 - self.count())) as i64
    }

    pub fn is_float(self) -> bool {
        self.scalar().is_float()
    }

    /// The type of one lane's value.
    pub fn scalar(self) -> Type {
        self.lane.into()
    }

    /// As many lanes of another type.
    pub fn with_lane(self, lane: BasicType) -> Shape {
        Shape::new(lane, self.count())
    }

    pub fn with_count(self, count: usize) -> Shape {
        Shape::new(self.lane, count)
    }

    /// As many bytes, in lanes of another type.
    pub fn viewed_as(self, lane: BasicType) -> Shape {
        Shape::new(lane, self.bytes() / lane.size())
    }

    /// The integers of the same size, which is the shape of its masks.
    pub fn integers(self) -> Shape {
        self.with_lane(Shape::integer(self.lane.size()))
    }

    pub fn half(self) -> Shape {
        self.with_count(self.count() / 2)
    }

    /// What a lane keeps of these bits, with its sign.
    pub fn wrap(self, bits: i64) -> i64 {
        let unused = 64 - self.lane_bits();
        bits << unused >> unused
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.lane.java_name(), self.count)
    }
}

macro_rules! lane_ops {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A pure operation that takes or gives vectors. On each lane it does what Java does, unless it says otherwise.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum LaneOp {
            $($(#[$doc])* $name,)*
            /// Gives a mask.
            Compare(Cond),
            /// The value of one lane.
            Extract(u8),
        }

        #[cfg(any(test, feature = "fuzzing"))]
        impl LaneOp {
            /// Those that have no parameter.
            pub const PLAIN: &[LaneOp] = &[$(LaneOp::$name,)*];
        }
    };
}

lane_ops! {
    Add,
    Sub,
    Mul,
    /// The product of two longs' low 32 bits, without signs.
    MulLowHalves,
    /// Of two vectors of shorts, gives ints: each is the sum of two neighbouring products.
    MulAddPairs,
    /// A guard for zero divisors comes before that of integers.
    Div,
    And,
    Or,
    Xor,
    Min,
    Max,
    MinUnsigned,
    MaxUnsigned,
    /// These four give the nearest value that fits.
    AddSaturating,
    SubSaturating,
    AddSaturatingUnsigned,
    SubSaturatingUnsigned,
    /// The count of these four is one int, or a vector. It is below the lanes' width.
    Shl,
    Shr,
    Ushr,
    RotateLeft,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Rint,
    Fma,
    BitCount,
    LeadingZeros,
    ReverseBits,
    /// `(mask, where it is set, elsewhere)`.
    Blend,
    /// Java's cast, to as many lanes of another type.
    Convert,
    ZeroExtend,
    /// A cast of floats to integers that gives the least integer for whatever does not fit.
    Truncate,
    /// Between floats and shorts that hold half-precision floats.
    HalfToFloat,
    FloatToHalf,
    /// One number in every lane.
    Splat,
    /// One operand for each lane.
    Pack,
    /// The same bytes in another shape. A smaller one gets the first bytes, and the rest of a larger one is undefined.
    Reinterpret,
    UpperHalf,
    /// `(lower half, upper half)`.
    Concat,
    /// `(vector, indices)`, which are in range.
    Permute,
    /// The same for bytes, within each run of sixteen.
    ShuffleBytes,
    /// `(mask, vector)`: moves the chosen lanes to the start, or the first lanes to those chosen. The rest are zero.
    Compress,
    Expand,
    /// Between a mask and a long with one bit for each lane, and no other.
    MaskBits,
    MaskFromBits,
    /// `(address, vectors)`: calls a C function that takes and gives vectors.
    Call,
}

impl LaneOp {
    pub fn name(self) -> String {
        match self {
            LaneOp::Compare(cond) => format!("{}{}", if cond.negated { "not_" } else { "" }, word(cond.test)),
            LaneOp::Extract(lane) => format!("extract_{lane}"),
            _ => word(self),
        }
    }

    #[cfg(any(test, feature = "fuzzing"))]
    pub fn comparisons() -> impl Iterator<Item = LaneOp> {
        use super::Test;
        let tests = [Test::Equal, Test::Less, Test::LessOrEqual, Test::Below];
        tests.into_iter().flat_map(|test| [test.holds(), test.fails()]).map(LaneOp::Compare)
    }

    pub fn is_commutative(self) -> bool {
        use LaneOp::*;
        matches!(self, Add | Mul | MulLowHalves | MulAddPairs | And | Or | Xor | Min | Max | MinUnsigned | MaxUnsigned)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, LaneOp::Shl | LaneOp::Shr | LaneOp::Ushr | LaneOp::RotateLeft)
    }

    /// Whether each half of its result comes from the same half of each vector operand.
    pub fn keeps_halves_apart(self) -> bool {
        use LaneOp::*;
        let moves_lanes = matches!(self, Pack | Reinterpret | UpperHalf | Concat | Permute | Compress | Expand);
        !moves_lanes && !matches!(self, Extract(_) | MaskBits | MaskFromBits | Call)
    }
}

//! What may be known of a value: an integer's range and bits, or a reference's class and nullness.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::{ClassId, Type, View};

#[derive(Clone, Copy, Default)]
pub(crate) enum Facts {
    #[default]
    Unknown,
    Int(IntFacts),
    Ref(RefFacts),
}

impl Facts {
    /// What holds of a value that is one or the other.
    pub fn join(self, other: Facts, view: &dyn View) -> Facts {
        match (self, other) {
            (Facts::Int(a), Facts::Int(b)) => Facts::Int(a.join(b)),
            (Facts::Ref(a), Facts::Ref(b)) => Facts::Ref(a.join(b, view)),
            _ => Facts::Unknown,
        }
    }

    /// What holds of a value that is both.
    pub fn meet(self, other: Facts, view: &dyn View) -> Facts {
        match (self, other) {
            (Facts::Int(a), Facts::Int(b)) => Facts::Int(a.meet(b)),
            (Facts::Ref(a), Facts::Ref(b)) => Facts::Ref(a.meet(b, view)),
            (Facts::Unknown, known) | (known, _) => known,
        }
    }
}

/// An int is described as its sign extension. On a path that cannot run, `low` may be above `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IntFacts {
    pub low: i64,
    pub high: i64,
    /// The bits that may be 1.
    pub maybe: i64,
    /// The bits that are 1.
    pub sure: i64,
}

impl IntFacts {
    pub fn any(ty: Type) -> IntFacts {
        let low = -1 << (ty.bits() - 1);
        IntFacts { low, high: !low, maybe: -1, sure: 0 }
    }

    pub fn range(low: i64, high: i64) -> IntFacts {
        // Every value between the ends shares their common leading bits.
        let varying = u64::MAX.checked_shr((low ^ high).leading_zeros()).unwrap_or(0) as i64;
        IntFacts { low, high, maybe: low | varying, sure: low & !varying }
    }

    pub fn exactly(value: i64) -> IntFacts {
        IntFacts::range(value, value)
    }

    /// Of a value loaded from memory. A boolean's byte can be given any value through `Unsafe`, but no more than
    /// HotSpot do we allow for that.
    pub fn stored(ty: BasicType) -> IntFacts {
        match ty {
            BasicType::Boolean => IntFacts::range(0, 1),
            BasicType::Byte => IntFacts::range(i8::MIN.into(), i8::MAX.into()),
            BasicType::Char => IntFacts::range(0, u16::MAX.into()),
            BasicType::Short => IntFacts::range(i16::MIN.into(), i16::MAX.into()),
            _ => IntFacts::any(ty.into()),
        }
    }

    fn from_bits(ty: Type, maybe: i64, sure: i64) -> IntFacts {
        let maybe = ty.wrap(maybe);
        let sure = ty.wrap(sure);
        let signs = IntFacts::any(ty).low;
        IntFacts { low: sure | (maybe & signs), high: (maybe & !signs) | (sure & signs), maybe, sure }
    }

    /// The range of exact results, unless one of them wraps.
    fn unwrapped(ty: Type, ends: &[i128]) -> IntFacts {
        let any = IntFacts::any(ty);
        let low = ends.iter().copied().fold(i128::MAX, i128::min);
        let high = ends.iter().copied().fold(i128::MIN, i128::max);
        if low >= any.low.into() && high <= any.high.into() { IntFacts::range(low as i64, high as i64) } else { any }
    }

    pub fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn within(self, other: IntFacts) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn excludes(self, other: IntFacts) -> bool {
        self.high < other.low || other.high < self.low || (self.sure & !other.maybe) | (other.sure & !self.maybe) != 0
    }

    pub fn join(self, other: IntFacts) -> IntFacts {
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        IntFacts { low, high, maybe: self.maybe | other.maybe, sure: self.sure & other.sure }
    }

    pub fn meet(self, other: IntFacts) -> IntFacts {
        let range = IntFacts::range(self.low.max(other.low), self.high.min(other.high));
        IntFacts { maybe: range.maybe & self.maybe & other.maybe, sure: range.sure | self.sure | other.sure, ..range }
    }

    /// Of the upper half of two longs' product.
    pub fn high_product(a: IntFacts, b: IntFacts) -> IntFacts {
        let high = |x: i64, y: i64| (i128::from(x) * i128::from(y)) >> 64;
        let ends = [high(a.low, b.low), high(a.low, b.high), high(a.high, b.low), high(a.high, b.high)];
        IntFacts::unwrapped(Type::Long, &ends)
    }

    /// Of `a op b`, where `a` has type `ty`.
    pub fn binary(op: BinaryOp, ty: Type, a: IntFacts, b: IntFacts) -> IntFacts {
        let [a_low, a_high, b_low, b_high] = [a.low, a.high, b.low, b.high].map(i128::from);
        let count = b.constant().map(|count| count as u32 & (ty.bits() - 1));
        let unsigned = |bits: i64| bits as u64 & (u64::MAX >> (64 - ty.bits()));
        let from_bits = |maybe, sure| IntFacts::from_bits(ty, maybe, sure);
        match (op, count) {
            (BinaryOp::Add, _) => {
                // The lowest bits of a sum depend on those of its operands alone.
                let unknown = (a.maybe ^ a.sure) | (b.maybe ^ b.sure);
                let known = !unknown & unknown.wrapping_sub(1);
                let low_bits = a.sure.wrapping_add(b.sure) & known;
                IntFacts::unwrapped(ty, &[a_low + b_low, a_high + b_high]).meet(from_bits(low_bits | !known, low_bits))
            }
            (BinaryOp::Sub, _) => IntFacts::unwrapped(ty, &[a_low - b_high, a_high - b_low]),
            (BinaryOp::Mul, _) => {
                IntFacts::unwrapped(ty, &[a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high])
            }
            (BinaryOp::Div, _) if b.low > 0 => IntFacts::range((a.low / b.low).min(0), (a.high / b.low).max(0)),
            (BinaryOp::Rem, _) => {
                let most = (b_low.abs().max(b_high.abs()) - 1).max(0) as i64;
                IntFacts::range(a.low.clamp(-most, 0), a.high.clamp(0, most))
            }
            (BinaryOp::And, _) => {
                let mut facts = from_bits(a.maybe & b.maybe, a.sure & b.sure);
                for mask in [a, b].into_iter().filter(|mask| mask.low >= 0) {
                    facts = facts.meet(IntFacts::range(0, mask.high));
                }
                facts
            }
            (BinaryOp::Or, _) => from_bits(a.maybe | b.maybe, a.sure | b.sure),
            (BinaryOp::Xor, _) => {
                from_bits((a.maybe | b.maybe) & !(a.sure & b.sure), (a.sure & !b.maybe) | (b.sure & !a.maybe))
            }
            (BinaryOp::Shl, Some(n)) => {
                from_bits(a.maybe << n, a.sure << n).meet(IntFacts::unwrapped(ty, &[a_low << n, a_high << n]))
            }
            (BinaryOp::Shr | BinaryOp::Ushr, Some(n)) if op == BinaryOp::Shr || a.low >= 0 => {
                IntFacts { low: a.low >> n, high: a.high >> n, maybe: a.maybe >> n, sure: a.sure >> n }
            }
            (BinaryOp::Ushr, Some(n)) => from_bits((unsigned(a.maybe) >> n) as i64, (unsigned(a.sure) >> n) as i64),
            (BinaryOp::Shr | BinaryOp::Ushr, None) if op == BinaryOp::Shr || a.low >= 0 => {
                IntFacts::range(a.low.min(0), a.high.max(0))
            }
            (BinaryOp::Compare | BinaryOp::CompareNanGreater, _) => IntFacts::range(-1, 1),
            _ => IntFacts::any(ty),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct RefFacts {
    /// If it is not null, it is an instance of this.
    pub class: Option<ClassId>,
    /// And of no subclass.
    pub exact: bool,
    pub non_null: bool,
    pub null: bool,
}

impl RefFacts {
    pub const NON_NULL: RefFacts = RefFacts { class: None, exact: false, non_null: true, null: false };
    pub const NULL: RefFacts = RefFacts { class: None, exact: false, non_null: false, null: true };

    /// Of an object that was made as this class.
    pub fn instance(class: ClassId) -> RefFacts {
        RefFacts { class: Some(class), exact: true, ..RefFacts::NON_NULL }
    }

    /// Of a value that has passed a cast.
    pub fn checked(class: ClassId, view: &dyn View) -> RefFacts {
        RefFacts { class: Some(class), exact: view.class(class).is_final, ..RefFacts::default() }
    }

    /// Of a field, parameter or result. Verification lets any object pass for an interface (JVMS 4.10.1.2), so
    /// such a declaration promises nothing.
    pub fn declared(class: Option<ClassId>, view: &dyn View) -> RefFacts {
        match class {
            Some(class) if !view.is_interface_based(class) => RefFacts::checked(class, view),
            _ => RefFacts::default(),
        }
    }

    pub fn exact_class(self) -> Option<ClassId> {
        self.class.filter(|_| self.exact)
    }

    fn join(self, other: RefFacts, view: &dyn View) -> RefFacts {
        let (class, exact) = match (self.class, other.class) {
            _ if self.null => (other.class, other.exact),
            _ if other.null => (self.class, self.exact),
            (Some(a), Some(b)) if a == b => (Some(a), self.exact && other.exact),
            (Some(a), Some(b)) if view.is_subtype(a, b) => (Some(b), false),
            (Some(a), Some(b)) => (view.ancestry(a).find(|&ancestor| view.is_subtype(b, ancestor)), false),
            _ => (None, false),
        };
        RefFacts { class, exact, non_null: self.non_null && other.non_null, null: self.null && other.null }
    }

    pub fn meet(self, other: RefFacts, view: &dyn View) -> RefFacts {
        let other_says_more = match (self.class, other.class) {
            (Some(_), Some(_)) if self.exact => false,
            (Some(own), Some(class)) => {
                // Of an interface and an unrelated class, the class decides more tests.
                let is_more_useful =
                    || view.class(own).is_interface && !view.class(class).is_interface && !view.is_subtype(own, class);
                other.exact || view.is_subtype(class, own) || is_more_useful()
            }
            (known, _) => known.is_none(),
        };
        let best = if other_says_more { other } else { self };
        RefFacts { non_null: self.non_null || other.non_null, null: self.null || other.null, ..best }
    }
}

#[cfg(test)]
mod tests {
    use crease_classfile::ops;

    use super::*;

    #[test]
    fn every_result_is_within_its_facts() {
        use BinaryOp::*;
        for ty in [Type::Int, Type::Long] {
            let any = IntFacts::any(ty);
            let edges = [any.low, any.low + 1, -65, -32, -3, -1, 0, 1, 2, 7, 31, 32, 255, any.high - 1, any.high];
            let ranges = || {
                edges.iter().flat_map(|&low| {
                    edges.iter().filter(move |&&high| low <= high).map(move |&high| IntFacts::range(low, high))
                })
            };
            let members =
                |range: IntFacts| edges.into_iter().filter(move |edge| (range.low..=range.high).contains(edge));
            for op in [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr] {
                for (a, b) in ranges().flat_map(|a| ranges().map(move |b| (a, b))) {
                    let facts = IntFacts::binary(op, ty, a, b);
                    for (x, y) in members(a).flat_map(|x| members(b).map(move |y| (x, y))) {
                        let Some(result) = ops::binary(op, ty.kind(), x as u64, y as u64) else { continue };
                        let result = IntFacts::exactly(ty.wrap(result as i64));
                        assert!(!facts.excludes(result), "{x} {op:?} {y} is outside {facts:?}, from {a:?} and {b:?}");
                    }
                }
            }
        }
    }
}

//! Packs the arithmetic of a bundle.

use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, UnaryOp};

use super::{Bundle, Packer, whole_lane};
use crate::ir::{Intrinsic, LaneOp, Op, Shape, Type, Value};
use crate::passes::lanes::{Built, Emit};

/// The operation that does to each lane just what `op` does to a number.
pub(in crate::passes) fn lane_op(op: Op) -> Option<LaneOp> {
    Some(match op {
        Op::Binary(BinaryOp::Add) => LaneOp::Add,
        Op::Binary(BinaryOp::Sub) => LaneOp::Sub,
        Op::Binary(BinaryOp::Mul) => LaneOp::Mul,
        Op::Binary(BinaryOp::Div) => LaneOp::Div,
        Op::Binary(BinaryOp::And) => LaneOp::And,
        Op::Binary(BinaryOp::Or) => LaneOp::Or,
        Op::Binary(BinaryOp::Xor) => LaneOp::Xor,
        Op::Intrinsic(Intrinsic::Min) => LaneOp::Min,
        Op::Intrinsic(Intrinsic::Max) => LaneOp::Max,
        Op::Intrinsic(Intrinsic::Abs) => LaneOp::Abs,
        Op::Intrinsic(Intrinsic::Sqrt) => LaneOp::Sqrt,
        Op::Intrinsic(Intrinsic::Floor) => LaneOp::Floor,
        Op::Intrinsic(Intrinsic::Ceil) => LaneOp::Ceil,
        Op::Intrinsic(Intrinsic::Rint) => LaneOp::Rint,
        Op::Intrinsic(Intrinsic::Fma) => LaneOp::Fma,
        Op::Intrinsic(Intrinsic::BitCount) => LaneOp::BitCount,
        Op::Intrinsic(Intrinsic::LeadingZeros) => LaneOp::LeadingZeros,
        _ => return None,
    })
}

/// What members must share to be packed together.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Fixed,
    /// They differ from this one's form by constants.
    Linear(Value),
    /// They walk along the same array as this one.
    Load(Value),
    /// With the type of the first operand.
    Operation(Op, Option<Type>),
}

impl<E: Emit> Packer<'_, E> {
    /// The vector of a bundle. For integers the lanes may be smaller than their type, and then have its low bits.
    pub fn pack(&mut self, members: &[Value], lane: BasicType) -> Built {
        let key = (Bundle::from(members), lane);
        if let Some(&known) = self.packed.get(&key) {
            return Ok(known);
        }
        let shape = self.shape_for(members.len(), lane)?;
        let source_size = self.source_size(members);
        let vector = if source_size > lane.size() {
            let wide = self.pack(members, Shape::integer(source_size))?;
            self.lanes.convert(wide, lane)?
        } else {
            let computed = self.compute(members, shape)?;
            self.lanes.convert(computed, lane)?
        };
        self.packed.insert(key, vector);
        Ok(vector)
    }

    pub(super) fn operands(&self, members: &[Value], position: usize) -> Bundle {
        members.iter().map(|&member| self.graph()[member].args[position]).collect()
    }

    /// `among` are the values that stand for each array and each form.
    fn likeness(&self, value: Value, among: &[Value]) -> Likeness {
        let body = self.body;
        let first =
            |is_like: &dyn Fn(&Value) -> Option<bool>| among.iter().copied().find(|it| is_like(it) == Some(true));
        let node = &self.graph()[value];
        if self.fixed(value).is_some() {
            Likeness::Fixed
        } else if let Some(linear) = body.linears.get(&value) {
            Likeness::Linear(first(&|other| Some(body.linears.get(other)?.is_parallel(linear))).unwrap_or(value))
        } else if let Some(access) = body.accesses.get(&value) {
            Likeness::Load(
                first(&|other| Some(body.accesses.get(other)?.elements_to(access).is_some())).unwrap_or(value),
            )
        } else {
            Likeness::Operation(node.op, node.args.first().map(|&operand| self.graph()[operand].ty))
        }
    }

    /// The result may have larger lanes than `shape`.
    fn compute(&mut self, members: &[Value], shape: Shape) -> Built {
        let likeness = self.likeness(members[0], members);
        if members.iter().any(|&member| self.likeness(member, members) != likeness) {
            return self.mix(members, shape);
        }
        match likeness {
            Likeness::Fixed => {
                let scalars = members.iter().filter_map(|&member| self.fixed(member));
                let scalars: Vec<Value> = scalars.collect::<Vec<_>>().into_iter().cycle().take(shape.count()).collect();
                Ok(self.lanes.pack(shape, &scalars))
            }
            Likeness::Linear(_) => self.counter_values(members, shape),
            Likeness::Load(first) => {
                let loaded = self.load(members)?;
                let is_unsigned =
                    matches!(self.body.accesses[&first].place.basic_type(), BasicType::Char | BasicType::Boolean);
                if is_unsigned { self.lanes.convert_unsigned(loaded, shape.lane) } else { Ok(loaded) }
            }
            Likeness::Operation(op, _) => self.operation(op, members, shape.lane),
        }
    }

    /// Packs those like the first and the others apart, each with one of its own in the other's places, and blends the
    /// two. Sums beside differences, as in complex arithmetic, share their operands.
    fn mix(&mut self, members: &[Value], shape: Shape) -> Built {
        let likeness = self.likeness(members[0], members);
        let is_like: Vec<bool> = members.iter().map(|&member| self.likeness(member, members) == likeness).collect();
        let is_sum = |&member: &Value| {
            matches!(self.likeness(member, members), Likeness::Operation(Op::Binary(BinaryOp::Add | BinaryOp::Sub), _))
        };
        let [like, unlike] = if members.iter().all(is_sum) {
            let left = self.pack(&self.operands(members, 0), shape.lane)?;
            let right = self.pack(&self.operands(members, 1), shape.lane)?;
            let both = [self.lanes.binary(LaneOp::Add, left, right)?, self.lanes.binary(LaneOp::Sub, left, right)?];
            if self.graph()[members[0]].op == Op::Binary(BinaryOp::Add) { both } else { [both[1], both[0]] }
        } else {
            let side = |wanted: bool| -> Bundle {
                let own = || {
                    members.iter().zip(&is_like).map(move |(&member, &is_like)| (is_like == wanted).then_some(member))
                };
                let stand_in = own().flatten().next().expect("the members differ");
                own().map(|member| member.unwrap_or(stand_in)).collect()
            };
            [self.pack(&side(true), shape.lane)?, self.pack(&side(false), shape.lane)?]
        };
        let mask = self.lanes.table(shape.integers(), |lane| -i64::from(is_like[lane % members.len()]));
        self.lanes.blend(mask, like, unlike)
    }

    fn counter_values(&mut self, members: &[Value], shape: Shape) -> Built {
        let linears = &self.body.linears;
        let start = self.start_of(&linears[&members[0]], shape.scalar());
        let starts = self.lanes.splat(shape, start);
        let addend = |lane| {
            self.owner(lane, members.len())
                .map_or(0, |(turn, member)| self.constant_in(&linears[&members[member]], turn))
        };
        let addends: Vec<i64> = (0..shape.count()).map(addend).collect();
        let addends = self.lanes.table(shape, |lane| addends[lane]);
        self.lanes.binary(LaneOp::Add, starts, addends)
    }

    fn operation(&mut self, op: Op, members: &[Value], lane: BasicType) -> Built {
        use BinaryOp::*;
        let ty = self.graph()[members[0]].ty;
        match op {
            Op::Param => self.merge(members, |this, values| this.pack(values, lane)),
            Op::Select(cond) if ty != Type::Ref => {
                let set = self.pack(&self.operands(members, 2), lane)?;
                let clear = self.pack(&self.operands(members, 3), lane)?;
                self.choose(cond, members, set, clear)
            }
            Op::Test(cond) => {
                let holds = self.test(cond, members)?;
                self.lanes.negate(holds)
            }
            Op::Binary(Add) if let Some(sums) = self.paired_products(members, lane) => Ok(sums),
            Op::Binary(Add | Sub | Mul | And | Or | Xor) => self.lanewise(op, members, lane),
            Op::Binary(Div) if ty.is_float() => self.lanewise(op, members, lane),
            Op::Binary(Shl) => self.shift(LaneOp::Shl, members, lane),
            Op::Binary(Shr) => self.shift(LaneOp::Shr, members, lane),
            Op::Binary(Ushr) => self.shift(LaneOp::Ushr, members, lane),
            Op::Unary(unary) => self.unary(unary, members, lane),
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, members, lane),
            _ => self.unsupported(members[0]),
        }
    }

    /// The bundle of each operand. Those of a commutative operator are swapped where that makes them more alike.
    fn all_operands(&self, members: &[Value]) -> Vec<Bundle> {
        let first = &self.graph()[members[0]];
        let mut bundles: Vec<Bundle> = (0..first.args.len()).map(|position| self.operands(members, position)).collect();
        if let [lefts, rights] = &mut bundles[..]
            && first.op.is_commutative()
        {
            let likeness = |value| self.likeness(value, &first.args);
            let wanted = [likeness(lefts[0]), likeness(rights[0])];
            for (left, right) in lefts.iter_mut().zip(rights) {
                if [likeness(*left), likeness(*right)] != wanted && [likeness(*right), likeness(*left)] == wanted {
                    std::mem::swap(left, right);
                }
            }
        }
        bundles
    }

    fn lanewise(&mut self, op: Op, members: &[Value], lane: BasicType) -> Built {
        let Some(op) = lane_op(op) else { return self.unsupported(members[0]) };
        let operands: Vec<Value> =
            self.all_operands(members).iter().map(|bundle| self.pack(bundle, lane)).collect::<Built<_>>()?;
        self.lanes.apply(op, self.lanes.shape(operands[0]), &operands)
    }

    /// `a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1]`, on shorts.
    fn paired_products(&mut self, sums: &[Value], lane: BasicType) -> Option<Value> {
        let products: Bundle = sums.iter().flat_map(|&sum| self.graph()[sum].args.clone()).collect();
        let is_short_load =
            |factor: &Value| self.body.accesses.get(factor).is_some_and(|it| it.place.basic_type() == BasicType::Short);
        let is_product = |&product: &Value| {
            self.graph()[product].op == Op::Binary(BinaryOp::Mul)
                && self.graph()[product].args.iter().all(is_short_load)
        };
        if lane != BasicType::Int || !products.iter().all(is_product) {
            return None;
        }
        let factors = self.all_operands(&products);
        let shape = self.shape_for(sums.len(), lane).ok()?;
        let is_one_run =
            |bundle: &Bundle| bundle.iter().all(|&load| self.likeness(load, bundle) == Likeness::Load(bundle[0]));
        let shorts = Type::from(shape.viewed_as(BasicType::Short));
        let is_legal = self.lanes.vectors.instructions.has(LaneOp::MulAddPairs, shape.into(), &[shorts; 2]);
        if !is_legal || !factors.iter().all(is_one_run) {
            return None;
        }
        let operands = [self.load(&factors[0]).ok()?, self.load(&factors[1]).ok()?];
        self.lanes.apply(LaneOp::MulAddPairs, shape, &operands).ok()
    }

    fn unary(&mut self, op: UnaryOp, members: &[Value], lane: BasicType) -> Built {
        let operands = self.operands(members, 0);
        let from = self.graph()[operands[0]].ty;
        let to = self.graph()[members[0]].ty;
        let kept_bits = match op {
            UnaryOp::Convert(_) if from.is_integer() && to.is_integer() && lane.size() <= 4 => {
                return self.pack(&operands, lane);
            }
            UnaryOp::Convert(_) => {
                let whole = self.pack(&operands, whole_lane(from))?;
                return self.lanes.convert(whole, whole_lane(to));
            }
            UnaryOp::Neg => {
                let positive = self.pack(&operands, lane)?;
                return self.lanes.negate(positive);
            }
            UnaryOp::ToByte => 8,
            UnaryOp::ToShort | UnaryOp::ToChar => 16,
        };
        let operand = self.pack(&operands, lane)?;
        let other_bits = self.lanes.shape(operand).lane_bits() - kept_bits;
        match op {
            _ if other_bits <= 0 => Ok(operand),
            UnaryOp::ToChar => self.lanes.with(LaneOp::And, operand, u16::MAX.into()),
            _ => {
                let at_top = self.lanes.with(LaneOp::Shl, operand, other_bits)?;
                self.lanes.with(LaneOp::Shr, at_top, other_bits)
            }
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, members: &[Value], lane: BasicType) -> Built {
        use Intrinsic::*;
        let op = Op::Intrinsic(intrinsic);
        if self.graph()[members[0]].args.is_empty() {
            return self.unsupported(members[0]);
        }
        let operands = self.operands(members, 0);
        let whole = whole_lane(self.graph()[operands[0]].ty);
        let result_lane = whole_lane(self.graph()[members[0]].ty);
        match intrinsic {
            Min | Max | Abs => return self.extreme(intrinsic, members, lane),
            HalfToFloat => {
                let halves = self.pack(&operands, BasicType::Short)?;
                let floats = self.shape_for(members.len(), BasicType::Float)?;
                return self.lanes.apply(LaneOp::HalfToFloat, floats, &[halves]);
            }
            _ if lane_op(op).is_some() => return self.lanewise(op, members, whole),
            _ => {}
        }
        let first = self.pack(&operands, whole)?;
        match intrinsic {
            Reinterpret => Ok(self.lanes.view(first, result_lane)),
            ReverseBytes => self.lanes.reverse_bytes(first),
            TrailingZeros => self.lanes.trailing_zeros(first),
            FloatToHalf => {
                self.lanes.apply(LaneOp::FloatToHalf, self.lanes.shape(first).with_lane(BasicType::Short), &[first])
            }
            RotateLeft => {
                let count = self.count(members, whole)?;
                self.lanes.shift_wrapping(LaneOp::RotateLeft, first, count)
            }
            CopySign => {
                let sign = self.pack(&self.operands(members, 1), whole)?;
                self.lanes.copy_sign(first, sign)
            }
            _ => self.unsupported(members[0]),
        }
    }

    /// These need the whole of each operand. Their result is in lanes that hold it with its sign, or else in `lane`.
    fn extreme(&mut self, intrinsic: Intrinsic, members: &[Value], lane: BasicType) -> Built {
        let bundles = self.all_operands(members);
        let exact = self.exact_lanes(&bundles.concat(), lane.size());
        let operands: Vec<Value> = bundles.iter().map(|bundle| self.pack(bundle, exact.lane)).collect::<Built<_>>()?;
        let op = match (intrinsic, exact.is_unsigned) {
            (Intrinsic::Abs, true) => return Ok(operands[0]),
            (Intrinsic::Abs, false) => LaneOp::Abs,
            (Intrinsic::Min, true) => LaneOp::MinUnsigned,
            (Intrinsic::Min, false) => LaneOp::Min,
            (_, true) => LaneOp::MaxUnsigned,
            (_, false) => LaneOp::Max,
        };
        self.lanes.apply(op, self.lanes.shape(operands[0]), &operands)
    }
}

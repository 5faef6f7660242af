//! Building vectors, taking them apart, and moving their lanes.

use crease_classfile::BasicType;

use super::{Built, Emit, Lanes};
use crate::ir::LaneOp::{self, *};
use crate::ir::{Op, Pos, Shape, Test, Value};
use crate::target::Vectors;

impl<E: Emit> Lanes<E> {
    /// For integer lanes, `scalar` may be an int or a long.
    pub fn splat(&mut self, shape: Shape, scalar: Value) -> Value {
        if self.is_too_large(shape.into()) {
            let half = self.splat(shape.half(), scalar);
            return self.concat(half, half);
        }
        let scalar = self.cast_scalar(scalar, shape.scalar());
        self.out.emit(Op::Lanes(Splat), shape.into(), &[scalar])
    }

    pub fn constant(&mut self, shape: Shape, bits: i64) -> Value {
        let scalar = self.number(shape.scalar(), shape.wrap(bits));
        self.splat(shape, scalar)
    }

    /// A constant, with the bits of each lane.
    pub fn table(&mut self, shape: Shape, bits: impl Fn(usize) -> i64) -> Value {
        let lanes: Vec<_> =
            (0..shape.count()).map(|index| self.number(shape.scalar(), shape.wrap(bits(index)))).collect();
        self.pack(shape, &lanes)
    }

    pub fn pack(&mut self, shape: Shape, scalars: &[Value]) -> Value {
        if scalars.iter().all(|&scalar| scalar == scalars[0]) {
            return self.splat(shape, scalars[0]);
        }
        let is_constant = scalars.iter().all(|&scalar| self.graph().as_constant(scalar).is_some());
        if shape.bytes() <= if is_constant { self.vectors.bytes } else { Vectors::REGISTER_BYTES } {
            let scalars: Vec<_> = scalars.iter().map(|&scalar| self.cast_scalar(scalar, shape.scalar())).collect();
            return self.out.emit(Op::Lanes(Pack), shape.into(), &scalars);
        }
        let (first, rest) = scalars.split_at(scalars.len() / 2);
        let lower = self.pack(shape.half(), first);
        let upper = if first == rest { lower } else { self.pack(shape.half(), rest) };
        self.concat(lower, upper)
    }

    pub fn concat(&mut self, lower: Value, upper: Value) -> Value {
        let half = self.shape(lower);
        let whole = half.with_count(2 * half.count());
        if self.is_too_large(whole.into()) {
            return self.out.graph_mut().new_node(Op::Lanes(Concat), whole.into(), &[lower, upper], Pos::default());
        }
        self.basic(Concat, whole, &[lower, upper])
    }

    /// Joins a power of two of vectors.
    pub fn concat_all(&mut self, parts: &[Value]) -> Value {
        let (first, rest) = match *parts {
            [only] => return only,
            _ => parts.split_at(parts.len() / 2),
        };
        let lower = self.concat_all(first);
        let upper = self.concat_all(rest);
        self.concat(lower, upper)
    }

    /// The vector in pieces that are not too large.
    pub fn parts(&mut self, vector: Value) -> Vec<Value> {
        if !self.is_too_large(self.graph()[vector].ty) {
            return vec![vector];
        }
        self.halves(vector).into_iter().flat_map(|half| self.parts(half)).collect()
    }

    pub fn halves(&mut self, vector: Value) -> [Value; 2] {
        [self.half(vector, false), self.half(vector, true)]
    }

    fn half(&mut self, vector: Value, is_upper: bool) -> Value {
        let node = &self.graph()[vector];
        if node.op == Op::Lanes(Concat) {
            return node.args[usize::from(is_upper)];
        }
        self.basic(if is_upper { UpperHalf } else { Reinterpret }, self.shape(vector).half(), &[vector])
    }

    pub fn extract(&mut self, vector: Value, index: usize) -> Value {
        let shape = self.shape(vector);
        if shape.bytes() <= Vectors::REGISTER_BYTES {
            return self.basic(Extract(index as u8), shape.scalar(), &[vector]);
        }
        let half_count = shape.count() / 2;
        let half = self.half(vector, index >= half_count);
        self.extract(half, index % half_count)
    }

    /// As [`LaneOp::Reinterpret`], for any sizes.
    pub fn reshape(&mut self, vector: Value, to: Shape) -> Value {
        let from = self.shape(vector);
        if self.is_too_large(to.into()) {
            let halves = if from.bytes() < to.bytes() {
                [vector; 2]
            } else {
                let as_large = self.first_bytes(vector, to.bytes());
                self.halves(as_large)
            };
            let [lower, upper] = halves.map(|half| self.reshape(half, to.half()));
            return self.concat(lower, upper);
        }
        let fitting = self.first_bytes(vector, self.vectors.bytes);
        self.basic(Reinterpret, to, &[fitting])
    }

    fn first_bytes(&mut self, mut vector: Value, most: usize) -> Value {
        while self.shape(vector).bytes() > most {
            vector = self.half(vector, false);
        }
        vector
    }

    /// The same bytes as lanes of another type.
    pub fn view(&mut self, vector: Value, lane: BasicType) -> Value {
        self.reshape(vector, self.shape(vector).viewed_as(lane))
    }

    /// Adds lanes of zeros, up to `count`.
    pub fn pad(&mut self, mut vector: Value, count: usize) -> Value {
        while self.shape(vector).count() < count {
            let zeros = self.constant(self.shape(vector), 0);
            vector = self.concat(vector, zeros);
        }
        vector
    }

    /// A vector of the lanes with these indices, whose number is a power of two. `None` is any.
    pub fn pick(&mut self, vector: Value, indices: &[Option<usize>]) -> Built {
        let from = self.shape(vector);
        let to = from.with_count(indices.len());
        let larger = from.with_count(from.count().max(to.count()));
        let vector = self.reshape(vector, larger);
        let source = |lane: usize| indices.get(lane).copied().flatten().unwrap_or(lane);
        let size = from.lane.size();
        let run_of = |lane: usize| lane * size / Vectors::REGISTER_BYTES;
        let picked = if (0..to.count()).all(|lane| source(lane) == lane) {
            vector
        } else if (0..to.count()).all(|lane| run_of(source(lane)) == run_of(lane)) {
            let bytes = self.view(vector, BasicType::Byte);
            let indices =
                self.table(self.shape(bytes), |byte| ((source(byte / size) * size + byte % size) % 16) as i64);
            self.binary(ShuffleBytes, bytes, indices)?
        } else {
            let indices = self.table(larger.integers(), |lane| source(lane) as i64);
            self.binary(Permute, vector, indices)?
        };
        Ok(self.reshape(picked, to))
    }

    /// Takes each lane from one of two vectors, by an index into both together.
    pub fn permute_two(&mut self, [first, second]: [Value; 2], indices: Value) -> Built {
        let count = self.shape(first).count() as i64;
        let within = self.with(And, indices, count - 1)?;
        let which = self.with(And, indices, count)?;
        let is_first = self.compare_with(Test::Equal.holds(), which, 0)?;
        let from_first = self.binary(Permute, first, within)?;
        let from_second = self.binary(Permute, second, within)?;
        self.blend(is_first, from_first, from_second)
    }

    pub(super) fn permute_halves(&mut self, vector: Value, indices: Value) -> Built {
        let sources = self.halves(vector);
        let [low_indices, high_indices] = self.halves(indices);
        let lower = self.permute_two(sources, low_indices)?;
        let upper = self.permute_two(sources, high_indices)?;
        Ok(self.concat(lower, upper))
    }

    /// Moves each lane as its two halves, and bytes by runs of sixteen.
    pub(super) fn permute_smaller_lanes(&mut self, vector: Value, indices: Value) -> Built {
        let shape = self.shape(vector);
        if shape.lane == BasicType::Byte {
            return self.permute_bytes(vector, indices);
        }
        let half_bits = shape.lane_bits() / 2;
        let low = self.binary(Add, indices, indices)?;
        let high = self.with(LaneOp::Shl, low, half_bits)?;
        let both = self.binary(Or, low, high)?;
        let both = self.with(Or, both, 1 << half_bits)?;
        let [halves, both] = [vector, both].map(|operand| self.in_half_lanes(operand));
        let moved = self.binary(Permute, halves, both)?;
        Ok(self.reshape(moved, shape))
    }

    fn permute_bytes(&mut self, bytes: Value, indices: Value) -> Built {
        let mut runs = vec![bytes];
        while self.shape(runs[0]).bytes() > Vectors::REGISTER_BYTES {
            runs = runs.into_iter().flat_map(|run| self.halves(run)).collect();
        }
        let within = self.with(And, indices, 15)?;
        let mut result = bytes;
        for (number, &run) in runs.iter().enumerate() {
            let everywhere = self.concat_all(&vec![run; runs.len()]);
            let from_run = self.binary(ShuffleBytes, everywhere, within)?;
            let is_earlier = self.compare_with(Test::Less.holds(), indices, 16 * number as i64)?;
            result = if number == 0 { from_run } else { self.blend(is_earlier, result, from_run)? };
        }
        Ok(result)
    }
}

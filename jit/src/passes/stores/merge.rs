//! Writes neighbouring narrow elements with one store, if they get constants or the parts of one number.
//!
//! ```text
//! store byte v0[v1] = v2
//! store byte v0[v1 + 1] = v2 >> 8        store short at v0 + (16 + v1) = v2
//! ```
//!
//! The processor is taken to be little-endian, and to store at any alignment.

use crease_classfile::BasicType;
use crease_classfile::ops::{BinaryOp, Kind, UnaryOp};

use crate::ir::{Block, Graph, Intrinsic, Op, Order, Place, Pos, Type, Value};
use crate::passes::{Context, PassId};

/// A plain store of a narrow integer.
#[derive(Clone, Copy)]
struct Narrow {
    node: Value,
    place: Place,
    object: Value,
    /// The index or the offset is this, if there is one, plus a constant.
    base: Option<Value>,
    /// That constant, in bytes.
    offset: i64,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    Constant(i64),
    /// The bits of a value from this one up.
    Part(Value, u32),
}

/// What one wide store writes.
enum Whole {
    Constant(i64),
    Part { of: Value, from_bit: u32, is_reversed: bool },
}

pub(in crate::passes) fn run(graph: &mut Graph, context: &mut Context) {
    for block in graph.flow().order {
        let stores = graph.blocks[block].nodes.iter().filter(|&&node| Narrow::of(graph, node).is_some());
        if stores.count() > 1 {
            merge_in(graph, context, block);
        }
    }
}

/// Stores wait while only pure nodes come between them.
fn merge_in(graph: &mut Graph, context: &mut Context, block: Block) {
    let mut waiting = Vec::<Narrow>::new();
    let mut has_merged = false;
    let nodes = std::mem::take(&mut graph.blocks[block].nodes);
    for &node in &nodes {
        let store = Narrow::of(graph, node);
        let joins = store.map_or(graph[node].op.is_pure(), |store| store.continues(&waiting));
        if !joins {
            has_merged |= flush(graph, context, block, std::mem::take(&mut waiting));
        }
        match store {
            Some(store) => waiting.push(store),
            None => graph.blocks[block].nodes.push(node),
        }
    }
    // A store that has waited in vain only keeps its value in a register for longer.
    if !has_merged {
        graph.blocks[block].nodes = nodes;
    }
}

/// Says whether any were merged.
fn flush(graph: &mut Graph, context: &mut Context, block: Block, mut stores: Vec<Narrow>) -> bool {
    let mut has_merged = false;
    stores.sort_by_key(|store| store.offset);
    let mut rest = &stores[..];
    while let Some(first) = rest.first() {
        let counts = [8, 4, 2].map(|bytes| bytes / first.size()).into_iter().filter(|&count| count > 1);
        let mut groups = counts.filter_map(|count| rest.get(..count));
        let Some((group, whole)) = groups.find_map(|group| Some((group, Whole::of(graph, group)?))) else {
            graph.blocks[block].nodes.push(first.node);
            rest = &rest[1..];
            continue;
        };
        let pos = graph[first.node].pos;
        context.done(PassId::MergeStores, "wide-store", pos, || format!("{} stores become one", group.len()));
        Writer { graph, block, pos }.store(first, group.len() * first.size(), whole);
        rest = &rest[group.len()..];
        has_merged = true;
    }
    has_merged
}

impl Narrow {
    fn of(graph: &Graph, node: Value) -> Option<Narrow> {
        use BasicType::{Byte, Char, Int, Short};
        let Op::Store(place @ (Place::Element(ty) | Place::Raw(ty)), Order::Plain) = graph[node].op else {
            return None;
        };
        let [object, position, value] = graph[node].args[..] else { return None };
        if !matches!(ty, Byte | Char | Short | Int) {
            return None;
        }
        let (mut base, mut constant) = graph.as_sum(position);
        // Within one array, an int cannot wrap between neighbours.
        if let Some(wide) = base.filter(|&base| graph[base].op == Op::Unary(UnaryOp::Convert(Kind::Long)))
            && graph[graph[wide].args[0]].ty == Type::Int
            && graph.element_type_of(object).is_some()
        {
            let (narrow, more) = graph.as_sum(graph[wide].args[0]);
            (base, constant) = (narrow, constant.wrapping_add(more));
        }
        let offset = if place == Place::Element(ty) { constant * ty.size() as i64 } else { constant };
        Some(Narrow { node, place, object, base, offset, content: Content::of(graph, value, ty.size() as u32 * 8) })
    }

    fn size(&self) -> usize {
        self.place.basic_type().size()
    }

    /// Whether it lies just beyond one end of the others.
    fn continues(&self, others: &[Narrow]) -> bool {
        let Some((first, last)) = others.first().zip(others.last()) else { return true };
        let step = self.offset.wrapping_sub(last.offset);
        let keeps_direction = others.len() == 1 || (step > 0) == (last.offset > first.offset);
        (self.place, self.object, self.base) == (last.place, last.object, last.base)
            && step.unsigned_abs() == self.size() as u64
            && keeps_direction
    }
}

impl Content {
    /// Of the lowest `width` bits of `value`.
    fn of(graph: &Graph, value: Value, width: u32) -> Content {
        let node = &graph[value];
        let constant = node.args.get(1).and_then(|&right| graph.as_constant(right));
        let low_bits = (1_i64 << width) - 1;
        let keeps_low_bits = match node.op {
            Op::Const(constant) => return Content::Constant(constant),
            Op::Unary(UnaryOp::ToByte) => width <= 8,
            Op::Unary(UnaryOp::ToChar | UnaryOp::ToShort) => width <= 16,
            Op::Unary(UnaryOp::Convert(Kind::Int)) => graph[node.args[0]].ty == Type::Long,
            Op::Binary(BinaryOp::And) => constant.is_some_and(|mask| mask & low_bits == low_bits),
            _ => false,
        };
        match (node.op, constant) {
            _ if keeps_low_bits => Content::of(graph, node.args[0], width),
            (Op::Binary(BinaryOp::Shr | BinaryOp::Ushr), Some(count @ 0..64))
                if count as u32 + width <= node.ty.bits() =>
            {
                Content::Part(node.args[0], count as u32)
            }
            _ => Content::Part(value, 0),
        }
    }
}

impl Whole {
    /// `group` is in the order of its addresses.
    fn of(graph: &Graph, group: &[Narrow]) -> Option<Whole> {
        let width = group[0].size() as u32 * 8;
        let Content::Part(of, first_bit) = group[0].content else {
            let mut bits = 0;
            for store in group.iter().rev() {
                let Content::Constant(constant) = store.content else { return None };
                bits = bits << width | constant & ((1 << width) - 1);
            }
            return Some(Whole::Constant(bits));
        };
        let steps_by = |step: i64| {
            let mut expected = (0..).map(|index| i64::from(first_bit) + index * step);
            let is_next = |bit: u32, expected: Option<i64>| Some(bit.into()) == expected;
            group.iter().all(
                |it| matches!(it.content, Content::Part(value, bit) if value == of && is_next(bit, expected.next())),
            )
        };
        if !graph[of].ty.is_integer() {
            None
        } else if steps_by(width.into()) {
            Some(Whole::Part { of, from_bit: first_bit, is_reversed: false })
        } else if width == 8 && steps_by(-8) {
            Some(Whole::Part { of, from_bit: first_bit - 8 * (group.len() as u32 - 1), is_reversed: true })
        } else {
            None
        }
    }
}

struct Writer<'a> {
    graph: &'a mut Graph,
    block: Block,
    pos: Pos,
}

impl Writer<'_> {
    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.graph.append(self.block, op, ty, args, self.pos)
    }

    fn with_constant(&mut self, op: BinaryOp, left: Value, constant: i64) -> Value {
        let ty = self.graph[left].ty;
        let right = self.graph.constant(Op::Binary(op).second_operand_type(ty), constant);
        if constant == 0 { left } else { self.emit(Op::Binary(op), ty, &[left, right]) }
    }

    fn convert(&mut self, value: Value, to: Type) -> Value {
        if self.graph[value].ty == to { value } else { self.emit(Op::Unary(UnaryOp::Convert(to.kind())), to, &[value]) }
    }

    fn store(&mut self, first: &Narrow, bytes: usize, whole: Whole) {
        let stored = [BasicType::Short, BasicType::Int, BasicType::Long][bytes.ilog2() as usize - 1];
        let ty = Type::from(stored);
        let value = match whole {
            Whole::Constant(bits) => self.graph.constant(ty, bits),
            Whole::Part { of, from_bit, is_reversed } => {
                let shifted = self.with_constant(BinaryOp::Ushr, of, from_bit.into());
                let part = self.convert(shifted, ty);
                if is_reversed { self.reversed(part, bytes) } else { part }
            }
        };
        let mut offset = self.graph[first.node].args[1];
        if let Place::Element(_) = first.place {
            let index = self.convert(offset, Type::Long);
            let scaled = self.with_constant(BinaryOp::Shl, index, first.size().ilog2().into());
            offset = self.with_constant(BinaryOp::Add, scaled, self.graph.view.object_layout().array_data.into());
        }
        self.emit(Op::Store(Place::Raw(stored), Order::Plain), Type::Void, &[first.object, offset, value]);
    }

    /// The lowest `bytes` of `value`, in the opposite order.
    fn reversed(&mut self, value: Value, bytes: usize) -> Value {
        let ty = self.graph[value].ty;
        let reversed = self.emit(Op::Intrinsic(Intrinsic::ReverseBytes), ty, &[value]);
        self.with_constant(BinaryOp::Ushr, reversed, i64::from(ty.bits()) - 8 * bytes as i64)
    }
}

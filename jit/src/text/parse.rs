//! Reads a graph as the printer writes it. Blocks and values keep their numbers.
//!
//! Three things that the printer leaves out may be added:
//!
//! | text | gives |
//! |---|---|
//! | `b1(v1: int) runs 100:` | a block's frequency, which is otherwise 1 |
//! | `guard v0 != null @3` | a node's instruction, which is otherwise 0 |
//! | `poll {r0=v1 r2=v4 holds r2}` | its frame state, which is otherwise empty |
//!
//! What only a pass or the builder makes cannot be read: vector objects, leaf calls, and instructions left to the VM.

use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use cranelift_entity::EntityRef;
use crease_classfile::BasicType;
use crease_classfile::ops::UnaryOp;
use smallvec::SmallVec;

use super::table::Table;
use super::words::{lines, named, number, words};
use crate::ir::{
    Block, Cond, Dispatch, Fence, Graph, Intrinsic, LaneOp, Lookup, MethodId, Node, Null, OPERATORS, Op, Order, Place,
    Pos, Property, Register, Resume, Scope, Shape, State, StateId, Test, Trap, Type, Value, View, verify,
};

/// An operation with its operands.
type Operation = (Op, Vec<Value>);

/// `view` is `table`.
pub(super) fn graph(view: Rc<dyn View>, table: &Table, method: MethodId, text: &str) -> Result<Graph> {
    let mut graph = Graph::new(view);
    graph.scopes.push(Scope { method, caller: None });
    let all_words = || lines(text).flat_map(words).flat_map(|word| word.split(['=', '.', '@']));
    let highest = |prefix| all_words().filter_map(|word| number(word, prefix).ok()).max().unwrap_or(0);
    for _ in 0..=highest('b') {
        graph.new_block(1.0);
    }
    for _ in 0..=highest('v') {
        graph.new_node(Op::Param, Type::Void, &[], Pos::default());
    }
    let mut parser = Parser { table, graph, block: Graph::ENTRY, pos: Pos::default(), edges: Vec::new() };
    for line in lines(text) {
        parser.line(line).with_context(|| format!("in `{line}`"))?;
    }
    parser.finish()
}

pub(super) fn value_type(name: &str) -> Result<Type> {
    if let Some((lane, count)) = name.split_once('x') {
        let count = count.parse().ok().filter(|count: &usize| count.is_power_of_two() && *count <= 64);
        let lane = stored_type(lane).ok().filter(|&lane| lane != BasicType::Reference);
        let (lane, count) = lane.zip(count).with_context(|| format!("`{name}` is no type of vector"))?;
        return Ok(Shape::new(lane, count).into());
    }
    named(name, &[Type::Int, Type::Long, Type::Float, Type::Double, Type::Ref, Type::Class])
}

pub(super) fn trap(name: &str) -> Result<Trap> {
    use Trap::*;
    named(name, &[Exception, Unreached, Unlinked, TypeProfile, LoopPredicate, ShortLoop])
}

fn stored_type(name: &str) -> Result<BasicType> {
    use BasicType::*;
    if name == "ref" { Ok(Reference) } else { named(name, &[Boolean, Byte, Char, Short, Int, Long, Float, Double]) }
}

/// The operation that a keyword stands for, and how many operands it takes.
fn keyword(name: &str) -> Option<(Op, usize)> {
    use Intrinsic::*;
    use Property::*;
    if let Ok(op) = named(name, &[UnaryOp::Neg, UnaryOp::ToByte, UnaryOp::ToChar, UnaryOp::ToShort]) {
        return Some((Op::Unary(op), 1));
    }
    if let Ok(property) = named(name, &[Length, ClassOf, Mirror, Mirrored, Component, IsPrimitive, IsInterface]) {
        return Some((Op::Property(property), 1));
    }
    let unary = [Abs, Sqrt, Floor, Ceil, Rint, Reinterpret, BitCount, LeadingZeros, TrailingZeros, ReverseBytes];
    let binary = [
        Min,
        Max,
        RotateLeft,
        MultiplyHigh,
        UnsignedMultiplyHigh,
        UnsignedDivide,
        UnsignedRemainder,
        Compress,
        Expand,
        CopySign,
    ];
    for (intrinsics, operands) in [(&unary[..], 1), (&[HalfToFloat, FloatToHalf], 1), (&binary, 2), (&[Fma], 3)] {
        if let Ok(intrinsic) = named(name, intrinsics) {
            return Some((Op::Intrinsic(intrinsic), operands));
        }
    }
    match name {
        "address" => Some((Op::Address, 1)),
        "current_thread" => Some((Op::CurrentThread, 0)),
        "mounted_thread" => Some((Op::MountedThread, 0)),
        "carrier_thread" => Some((Op::CarrierThread, 0)),
        "take_exception" => Some((Op::TakeException, 0)),
        _ => None,
    }
}

fn lane_op(name: &str) -> Result<LaneOp> {
    let mut all = LaneOp::PLAIN.iter().copied().chain(LaneOp::comparisons()).chain((0..16).map(LaneOp::Extract));
    all.find(|op| op.name() == name).with_context(|| format!("unknown operation `{name}`"))
}

struct Parser<'a> {
    table: &'a Table,
    graph: Graph,
    block: Block,
    pos: Pos,
    /// Each block that only splits an edge, after the block that the edge leaves.
    edges: Vec<(Block, Block)>,
}

impl Parser<'_> {
    fn line(&mut self, line: &str) -> Result<()> {
        let (line, state) = line.split_once('{').unwrap_or((line, ""));
        let (line, pc) = line.split_once('@').unwrap_or((line, "0"));
        self.pos.pc = pc.trim().parse()?;
        let node = match words(line)[..] {
            [] => return Ok(()),
            [block, ref rest @ ..] if line.ends_with(':') => return self.label(block, rest),
            [name, ty, "=", ref words @ ..] if name != "store" => {
                let value = Value::new(number(name, 'v')?);
                let ty = value_type(ty)?;
                let (op, args) = self.expression(ty, words)?;
                self.graph.nodes[value] = Node { op, ty, args: args.into(), state: None, pos: self.pos };
                self.graph.blocks[self.block].nodes.push(value);
                value
            }
            ref words => {
                let (op, args) = self.statement(words)?;
                self.graph.append(self.block, op, Type::Void, &args, self.pos)
            }
        };
        match self.graph[node].op.resume() {
            Some(resume) => self.graph.nodes[node].state = Some(self.state(resume, &words(state))?),
            None => ensure!(state.is_empty(), "it has no use for a frame state"),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Graph> {
        let blocks = &mut self.graph.blocks;
        for &(from, edge) in &self.edges {
            blocks[edge].frequency = blocks[from].frequency.min(blocks[blocks[edge].successors[0]].frequency);
        }
        let graph = self.graph;
        verify(&graph)?;
        for block in graph.flow().order {
            if graph[graph.terminator(block)].op == Op::Catch {
                let handler = graph.blocks[block].successors[1];
                ensure!(
                    graph[graph.blocks[handler].nodes[0]].op == Op::TakeException,
                    "{handler} must take the exception"
                );
            }
        }
        Ok(graph)
    }

    fn label(&mut self, name: &str, rest: &[&str]) -> Result<()> {
        self.block = Block::new(number(name, 'b')?);
        let mut params = rest;
        if let [before @ .., "runs", frequency] = rest {
            self.graph.blocks[self.block].frequency = frequency.parse()?;
            params = before;
        }
        for param in params.chunks(2) {
            let &[name, ty] = param else { bail!("a parameter has a name and a type") };
            let value = Value::new(number(name, 'v')?);
            self.graph.nodes[value].ty = value_type(ty)?;
            self.graph.blocks[self.block].params.push(value);
        }
        Ok(())
    }

    fn state(&mut self, resume: Resume, words: &[&str]) -> Result<StateId> {
        let mut parts = words.splitn(2, |&word| word == "holds");
        let mut state = State {
            pos: self.pos,
            resume,
            registers: Vec::new(),
            objects: Vec::new(),
            locks: SmallVec::new(),
            caller: None,
        };
        for word in parts.next().unwrap_or_default() {
            let (register, value) = word.split_once('=').context("expected REGISTER=VALUE")?;
            state.registers.push(Register { index: number(register, 'r')? as u16, value: self.value(value)? });
        }
        for register in parts.next().unwrap_or_default() {
            state.locks.push(number(register, 'r')? as u16);
        }
        Ok(self.graph.states.push(state))
    }

    fn expression(&mut self, ty: Type, words: &[&str]) -> Result<Operation> {
        let (op, operands) = match *words {
            [name, ref operands @ ..] if let Some((op, count)) = keyword(name) => {
                ensure!(operands.len() == count, "`{name}` takes {count} operands");
                (op, operands)
            }
            ["lanes", name, ref operands @ ..] => (Op::Lanes(lane_op(name)?), operands),
            ["load_lanes", ref rest @ ..] => {
                let (place, mask) = split(rest, "under").unwrap_or((rest, &[]));
                let (place, address) = self.place(place)?;
                return Ok((Op::LoadLanes(place), [address, self.values(mask)?].concat()));
            }
            ["convert", _] if ty != Type::Class && ty.shape().is_none() => {
                (Op::Unary(UnaryOp::Convert(ty.kind())), &words[1..])
            }
            ["load", ref place @ ..] => {
                let (order, place) = order(place);
                let (place, address) = self.place(place)?;
                return Ok((Op::Load(place, order), address));
            }
            ["compare_and_swap", stored, "at", base, "+", offset, expected, new] => {
                return Ok((Op::CompareAndSwap(stored_type(stored)?), self.values(&[base, offset, expected, new])?));
            }
            ["get_and_add", stored, "at", base, "+", offset, addend] => {
                return Ok((Op::GetAndAdd(stored_type(stored)?), self.values(&[base, offset, addend])?));
            }
            ["get_and_set", stored, "at", base, "+", offset, new] => {
                return Ok((Op::GetAndSet(stored_type(stored)?), self.values(&[base, offset, new])?));
            }
            ["literal", object] => {
                let index = u16::try_from(self.table.object_named(object)?.index())?;
                (Op::Literal(self.table.method(self.table.root).class, index), &[][..])
            }
            ["new", class, ref length @ ..] => {
                let class = self.table.class_named(class)?;
                let info = self.table.class(class);
                match length {
                    [] if info.instance_size.is_some() => (Op::New(class), length),
                    [_] if info.is_array() => (Op::NewArray(class), length),
                    _ => bail!("that cannot be allocated"),
                }
            }
            ["call" | "call_virtual" | "call_interface", ..] => return self.call(ty, words),
            [ref condition @ .., "?", if_true, if_false] => {
                let (cond, mut args) = self.condition(condition)?;
                args.extend(self.values(&[if_true, if_false])?);
                return Ok((Op::Select(cond), args));
            }
            [a, symbol, b] if let Some(&(op, _)) = OPERATORS.iter().find(|entry| entry.1 == symbol) => {
                return Ok((Op::Binary(op), self.values(&[a, b])?));
            }
            _ => return self.condition(words).map(|(cond, args)| (Op::Test(cond), args)),
        };
        Ok((op, self.values(operands)?))
    }

    fn statement(&mut self, words: &[&str]) -> Result<Operation> {
        let op = match *words {
            ["guard", ref rest @ ..] => {
                let (condition, trap) = match rest {
                    [condition @ .., "else", name] => (condition, trap(name)?),
                    _ => (rest, Trap::Exception),
                };
                return self.condition(condition).map(|(cond, args)| (Op::Guard(cond, trap), args));
            }
            ["store_lanes", ref rest @ ..] => {
                let (place, stored) = split(rest, "=")?;
                let (vector, mask) = split(stored, "under").unwrap_or((stored, &[]));
                let (place, address) = self.place(place)?;
                return Ok((Op::StoreLanes(place), [address, self.values(vector)?, self.values(mask)?].concat()));
            }
            ["store", ref place @ .., "=", value] => return self.store(place, value),
            ["call" | "call_virtual" | "call_interface", ..] => return self.call(Type::Void, words),
            ["jump" | "if" | "switch" | "catch", ..] => return self.transfer(words),
            ["deoptimise", name] => return Ok((Op::Deopt(trap(name)?), Vec::new())),
            ["blackhole", ..] => Op::Blackhole,
            ["keep_alive", ..] => Op::KeepAlive,
            ["sample", _] => Op::Sample,
            ["anchor"] => {
                self.graph.keeps_anchors = true;
                Op::Anchor
            }
            ["return"] | ["return", _] => Op::Return,
            ["throw", _] => Op::Throw,
            ["monitor_enter", _] => Op::MonitorEnter,
            ["monitor_exit", _] => Op::MonitorExit,
            ["unreachable"] => Op::Unreachable,
            ["poll"] => Op::Poll,
            ["check_stack"] => Op::CheckStack,
            [name] if let Some(kind) = name.strip_suffix("_fence") => {
                Op::Fence(named(kind, &[Fence::Acquire, Fence::Release, Fence::StoreStore, Fence::Full])?)
            }
            _ => bail!("unknown statement"),
        };
        Ok((op, self.values(&words[1..])?))
    }

    fn store(&mut self, place: &[&str], value: &str) -> Result<Operation> {
        let (mut order, place) = order(place);
        let (place, mut args) = self.place(place)?;
        if let Place::Field(field) = place
            && order == Order::Plain
        {
            let info = self.table.field(field);
            if info.is_final && !info.is_static {
                order = Order::Final;
            }
        }
        args.push(self.value(value)?);
        Ok((Op::Store(place, order), args))
    }

    fn place(&mut self, words: &[&str]) -> Result<(Place, Vec<Value>)> {
        match *words {
            [ty, "at", base, "+", offset] => Ok((Place::Raw(stored_type(ty)?), self.values(&[base, offset])?)),
            [ty, array, index] => Ok((Place::Element(stored_type(ty)?), self.values(&[array, index])?)),
            [path] if let Some((holder, name)) = path.rsplit_once('.') => {
                let field = self.table.field_named(name)?;
                let is_static = self.table.field(field).is_static;
                ensure!(!is_static || self.table.view().field_name(field) == path, "`{name}` is another class's");
                Ok((Place::Field(field), if is_static { Vec::new() } else { vec![self.value(holder)?] }))
            }
            _ => bail!("expected a field, an element or an address"),
        }
    }

    fn call(&mut self, ty: Type, words: &[&str]) -> Result<Operation> {
        let &[how, name, ref args @ ..] = words else { bail!("expected a method") };
        let dispatch = match how {
            "call_virtual" => Dispatch::Virtual,
            "call_interface" => Dispatch::Interface,
            _ => Dispatch::Direct,
        };
        let method = self.table.method_named(name)?;
        let info = self.table.method(method);
        ensure!(args.len() == info.parameters.len(), "`{name}` takes {} arguments", info.parameters.len());
        ensure!(ty == info.result, "`{name}` has another type of result");
        ensure!(dispatch == Dispatch::Direct || !info.is_static, "`{name}` is static");
        Ok((Op::Call(method, dispatch), self.values(args)?))
    }

    /// A terminator that has successors. This gives the current block those.
    fn transfer(&mut self, words: &[&str]) -> Result<Operation> {
        let (operation, successors) = match *words {
            ["jump", target, ref args @ ..] => ((Op::Jump, self.values(args)?), vec![Block::new(number(target, 'b')?)]),
            ["if", ref rest @ ..] => {
                let (condition, edges) = split(rest, "then")?;
                let (yes, no) = split(edges, "else")?;
                let (cond, args) = self.condition(condition)?;
                ((Op::Branch(cond), args), vec![self.edge(yes)?, self.edge(no)?])
            }
            ["catch", "in", handler, "else", ref completed @ ..] => {
                ((Op::Catch, Vec::new()), vec![self.edge(completed)?, Block::new(number(handler, 'b')?)])
            }
            ["switch", key, ref rest @ ..] => self.switch(key, rest)?,
            _ => bail!("expected a block"),
        };
        self.graph.blocks[self.block].successors = successors.into();
        Ok(operation)
    }

    fn switch(&mut self, key: &str, words: &[&str]) -> Result<(Operation, Vec<Block>)> {
        let (mut rest, default) = split(words, "else")?;
        let mut successors = vec![self.edge(default)?];
        let mut cases = Vec::new();
        // A case is a key, a block and that block's arguments. So the last starts just before the last block.
        while let Some(block) = rest.iter().rposition(|word| number(word, 'b').is_ok()) {
            let start = block.checked_sub(1).context("a case starts with its key")?;
            cases.push((rest[start].parse::<i32>()?, successors.len()));
            successors.push(self.edge(&rest[block..])?);
            rest = &rest[..start];
        }
        cases.reverse();
        ensure!(rest.is_empty(), "a case has no block");
        ensure!(cases.is_sorted_by(|a, b| a.0 < b.0), "the keys are out of order");
        Ok(((Op::Switch(self.graph.cases.push(cases)), vec![self.value(key)?]), successors))
    }

    /// A new block that jumps to the one named, with its arguments.
    fn edge(&mut self, words: &[&str]) -> Result<Block> {
        let (target, args) = words.split_first().context("expected a block")?;
        let target = Block::new(number(target, 'b')?);
        let args = self.values(args)?;
        let edge = self.graph.new_block(1.0);
        self.graph.terminate(edge, Op::Jump, &args, &[target], self.pos);
        self.edges.push((self.block, edge));
        Ok(edge)
    }

    fn condition(&mut self, words: &[&str]) -> Result<(Cond, Vec<Value>)> {
        match *words {
            ["not", ref rest @ ..] => self.instance_test(rest, true),
            [.., "instanceof" | "has_supertype" | "has_class", _] => self.instance_test(words, false),
            [a, symbol, b] => self.comparison(a, symbol, b),
            _ => bail!("unknown expression"),
        }
    }

    fn instance_test(&mut self, words: &[&str], negated: bool) -> Result<(Cond, Vec<Value>)> {
        let &[object, ref null @ .., test, class] = words else { bail!("expected an instance test") };
        let null = match null {
            [] => Null::Impossible,
            ["null", "or"] => Null::Passes,
            ["non_null", "and"] => Null::Fails,
            _ => bail!("expected `null or`, or `non_null and`"),
        };
        let lookup = match test {
            "instanceof" => Lookup::General,
            "has_supertype" => Lookup::Probe,
            "has_class" => Lookup::Exact,
            _ => bail!("unknown test `{test}`"),
        };
        Ok((Cond { test: Test::Instance(null, lookup), negated }, self.values(&[object, class])?))
    }

    fn comparison(&mut self, a: &str, symbol: &str, b: &str) -> Result<(Cond, Vec<Value>)> {
        let mut operands = self.values(&[a, b])?;
        let is_float = self.graph[operands[0]].ty.is_float();
        let (cond, is_swapped) = match symbol {
            "==" => (Test::Equal.holds(), false),
            "!=" => (Test::Equal.fails(), false),
            "<" => (Test::Less.holds(), false),
            ">=" | "!<" => (Test::Less.fails(), false),
            ">" => (Test::Less.holds(), true),
            "<=" if is_float => (Test::LessOrEqual.holds(), false),
            "<=" => (Test::Less.fails(), true),
            "!<=" => (Test::LessOrEqual.fails(), false),
            "<u" => (Test::Below.holds(), false),
            ">=u" => (Test::Below.fails(), false),
            "subtype_of" => (Test::Subtype.holds(), false),
            "!subtype_of" => (Test::Subtype.fails(), false),
            _ => bail!("unknown operator `{symbol}`"),
        };
        if is_swapped {
            operands.reverse();
        }
        // Beside a class, `null` is the lack of one.
        if self.graph[operands[0]].ty == Type::Class
            && self.graph[operands[1]].ty == Type::Ref
            && self.graph.as_constant(operands[1]).is_some()
        {
            operands[1] = self.graph.constant(Type::Class, 0);
        }
        Ok((cond, operands))
    }

    fn values(&mut self, words: &[&str]) -> Result<Vec<Value>> {
        words.iter().map(|word| self.value(word)).collect()
    }

    fn value(&mut self, word: &str) -> Result<Value> {
        let graph = &mut self.graph;
        Ok(match word {
            "null" => graph.constant(Type::Ref, 0),
            _ if word.starts_with('v') => Value::new(number(word, 'v')?),
            _ if let Ok(int) = word.parse::<i32>() => graph.constant(Type::Int, int.into()),
            _ if let Some(long) = suffixed::<i64>(word, 'L') => graph.constant(Type::Long, long),
            _ if let Some(float) = suffixed::<f32>(word, 'f') => graph.constant(Type::Float, float.to_bits().into()),
            _ if let Some(double) = suffixed::<f64>(word, 'd') => graph.constant(Type::Double, double.to_bits() as i64),
            _ if let Ok(object) = self.table.object_named(word) => graph.object(object),
            _ => graph.class(self.table.class_named(word).with_context(|| format!("`{word}` is no value"))?),
        })
    }
}

fn suffixed<T: std::str::FromStr>(word: &str, suffix: char) -> Option<T> {
    word.strip_suffix(suffix)?.parse().ok()
}

/// The order that an access starts with, and its other words.
fn order<'a, 'w>(words: &'a [&'w str]) -> (Order, &'a [&'w str]) {
    let orders = [Order::Opaque, Order::Acquire, Order::Release, Order::Volatile];
    match words.first().and_then(|first| named(first, &orders).ok()) {
        Some(order) => (order, &words[1..]),
        None => (Order::Plain, words),
    }
}

/// The words on either side of `keyword`.
fn split<'a, 'w>(words: &'a [&'w str], keyword: &str) -> Result<(&'a [&'w str], &'a [&'w str])> {
    let index = words.iter().position(|&word| word == keyword).with_context(|| format!("expected `{keyword}`"))?;
    Ok((&words[..index], &words[index + 1..]))
}

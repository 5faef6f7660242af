//! Reads the printer's text, so that passes can be tested without a JDK. It covers integers, arrays, guards and
//! control flow: whatever names no class, field or method. Blocks keep their numbers, and so do values.

use anyhow::{Context, Result, bail, ensure};
use cranelift_entity::EntityRef;
use crease_classfile::BasicType;
use crease_classfile::ops::UnaryOp;
use crease_vm::compiler::Trap;

use super::print::word;
use super::{Block, Cond, Graph, Node, OPERATORS, Op, Place, Pos, Property, State, Test, Type, Value, verify};

/// Every block and value up to the highest number is allocated.
const MAX_NUMBER: usize = 9999;

pub(crate) fn parse(text: &str) -> Result<Graph> {
    let mut graph = Graph::default();
    let lines = || text.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
    let highest = |prefix| lines().flat_map(words).filter_map(|word| number(word, prefix).ok()).max().unwrap_or(0);
    for _ in 0..=highest('b') {
        graph.new_block(1.0);
    }
    for _ in 0..=highest('v') {
        graph.new_node(Op::Param, Type::Void, &[], Pos::default());
    }
    let mut parser = Parser { graph, block: Graph::ENTRY };
    for line in lines() {
        parser.line(line).with_context(|| format!("in `{line}`"))?;
    }
    verify(&parser.graph)?;
    Ok(parser.graph)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || "()[],:".contains(letter)).filter(|word| !word.is_empty())
}

fn number(word: &str, prefix: char) -> Result<usize> {
    word.strip_prefix(prefix)
        .and_then(|digits| digits.parse().ok())
        .filter(|&number| number <= MAX_NUMBER)
        .with_context(|| format!("expected {prefix}0 to {prefix}{MAX_NUMBER}, not `{word}`"))
}

fn named<T: Copy + std::fmt::Debug>(name: &str, choices: &[T]) -> Result<T> {
    choices.iter().copied().find(|&choice| word(choice) == name).with_context(|| format!("unknown word `{name}`"))
}

fn value_type(name: &str) -> Result<Type> {
    named(name, &[Type::Int, Type::Long, Type::Ref])
}

fn element(name: &str) -> Result<Place> {
    named(name, &[BasicType::Byte, BasicType::Char, BasicType::Short, BasicType::Int, BasicType::Long])
        .map(Place::Element)
}

struct Parser {
    graph: Graph,
    block: Block,
}

impl Parser {
    fn line(&mut self, line: &str) -> Result<()> {
        match &words(line).collect::<Vec<_>>()[..] {
            [] => {}
            [block, params @ ..] if line.ends_with(':') => {
                self.block = Block::new(number(block, 'b')?);
                for param in params.chunks_exact(2) {
                    let value = Value::new(number(param[0], 'v')?);
                    self.graph.nodes[value].ty = value_type(param[1])?;
                    self.graph.blocks[self.block].params.push(value);
                }
            }
            [name, ty, "=", words @ ..] => {
                let (value, ty) = (Value::new(number(name, 'v')?), value_type(ty)?);
                let (op, args) = self.expression(ty, words)?;
                self.graph.nodes[value] = Node { op, ty, args: args.into(), state: None, pos: Pos::default() };
                self.graph.blocks[self.block].nodes.push(value);
            }
            ["jump", target @ ..] => self.jump(self.block, target)?,
            ["if", a, symbol, b, "then", edges @ ..] => {
                let (cond, args) = self.condition(a, symbol, b)?;
                let edges = edges
                    .split(|&word| word == "else")
                    .map(|edge| self.split_edge(edge))
                    .collect::<Result<Vec<_>>>()?;
                self.graph.terminate(self.block, Op::Branch(cond), &args, &edges, Pos::default());
            }
            words => {
                let (op, args) = self.statement(words)?;
                let node = self.graph.append(self.block, op, Type::Void, &args, Pos::default());
                let state =
                    op.resume().map(|resume| State { pos: Pos::default(), resume, values: Vec::new(), caller: None });
                self.graph.nodes[node].state = state.map(|state| self.graph.states.push(state));
            }
        }
        Ok(())
    }

    fn expression(&mut self, ty: Type, words: &[&str]) -> Result<(Op, Vec<Value>)> {
        let (op, operands) = match *words {
            ["length", array] => (Op::Property(Property::Length), vec![array]),
            ["convert", value] => (Op::Unary(UnaryOp::Convert(ty.kind())), vec![value]),
            [name, value] => (
                Op::Unary(named(name, &[UnaryOp::Neg, UnaryOp::ToByte, UnaryOp::ToChar, UnaryOp::ToShort])?),
                vec![value],
            ),
            ["load", ty, array, index] => (Op::Load(element(ty)?), vec![array, index]),
            [a, symbol, b] => match OPERATORS.iter().find(|entry| entry.1 == symbol) {
                Some(&(op, _)) => (Op::Binary(op), vec![a, b]),
                None => return self.condition(a, symbol, b).map(|(cond, args)| (Op::Test(cond), args)),
            },
            _ => bail!("unknown expression"),
        };
        Ok((op, self.values(&operands)?))
    }

    fn statement(&mut self, words: &[&str]) -> Result<(Op, Vec<Value>)> {
        Ok(match *words {
            ["guard", a, symbol, b] => {
                self.condition(a, symbol, b).map(|(cond, args)| (Op::Guard(cond, Trap::Exception), args))?
            }
            ["store", ty, array, index, "=", value] => (Op::Store(element(ty)?), self.values(&[array, index, value])?),
            ["blackhole", ref values @ ..] => (Op::Blackhole, self.values(values)?),
            ["return", ref values @ ..] => (Op::Return, self.values(values)?),
            ["poll"] => (Op::Poll, Vec::new()),
            ["fence"] => (Op::Fence { full: false }, Vec::new()),
            ["check_stack"] => (Op::CheckStack, Vec::new()),
            _ => bail!("unknown statement"),
        })
    }

    fn condition(&mut self, a: &str, symbol: &str, b: &str) -> Result<(Cond, Vec<Value>)> {
        let (cond, operands) = match symbol {
            "==" => (Test::Equal.holds(), [a, b]),
            "!=" => (Test::Equal.fails(), [a, b]),
            "<" => (Test::Less.holds(), [a, b]),
            ">=" => (Test::Less.fails(), [a, b]),
            ">" => (Test::Less.holds(), [b, a]),
            "<=" => (Test::Less.fails(), [b, a]),
            "<u" => (Test::Below.holds(), [a, b]),
            ">=u" => (Test::Below.fails(), [a, b]),
            _ => bail!("unknown operator `{symbol}`"),
        };
        Ok((cond, self.values(&operands)?))
    }

    fn jump(&mut self, from: Block, words: &[&str]) -> Result<()> {
        ensure!(!words.is_empty(), "expected a block");
        let args = self.values(&words[1..])?;
        self.graph.terminate(from, Op::Jump, &args, &[Block::new(number(words[0], 'b')?)], Pos::default());
        Ok(())
    }

    fn split_edge(&mut self, words: &[&str]) -> Result<Block> {
        let block = self.graph.new_block(1.0);
        self.jump(block, words).map(|()| block)
    }

    fn values(&mut self, words: &[&str]) -> Result<Vec<Value>> {
        let value = |word: &&str| {
            Ok(match word.strip_suffix('L') {
                _ if *word == "null" => self.graph.constant(Type::Ref, 0),
                _ if word.starts_with('v') => Value::new(number(word, 'v')?),
                Some(digits) => self.graph.constant(Type::Long, digits.parse()?),
                None => self.graph.constant(Type::Int, word.parse::<i32>()?.into()),
            })
        };
        words.iter().map(value).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_comment_may_touch_a_name() {
        let text = |source| parse(source).unwrap().text();
        assert_eq!(text("b0:\njump b1// on\nb1:// v7\nreturn"), text("b0:\njump b1\nb1:\nreturn"));
        assert_eq!(parse("b0:\njump b1// nowhere").err().unwrap().to_string(), "b1 is empty");
    }
}

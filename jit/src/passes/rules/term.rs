//! The terms that rules are written in. The syntax is Java's, with every nested operator in brackets.

use crease_classfile::ops::{BinaryOp, Condition};

use crate::ir::OPERATORS;

#[derive(Debug)]
pub(super) enum Term {
    Number(i64),
    Variable(Variable),
    /// `W`: 32 or 64.
    Width,
    Binary(BinaryOp, Box<[Term; 2]>),
    Function(Function, Variable),
}

/// A letter, which also says what it matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variable(u8);

impl std::fmt::Display for Variable {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}", char::from(self.0))
    }
}

impl Variable {
    /// `x`, `y` and `z` match any value, and other letters only constants.
    pub fn is_constant(self) -> bool {
        self.0 < b'x'
    }

    /// `a` and `b` match only a shift count from 1 to `W - 1`.
    pub fn is_count(self) -> bool {
        self.0 <= b'b'
    }
}

/// Each gives a constant. The first four read the facts known of a value.
#[derive(Clone, Copy, Debug)]
pub(super) enum Function {
    Low,
    High,
    /// The bits that may be 1.
    Maybe,
    /// The bits that are 1.
    Sure,
    /// Of a power of two.
    Log2,
}

pub(super) struct Comparison(pub Term, pub Condition, pub Term);

impl Term {
    /// Rules are part of the program, so a malformed one is a panic, which any test shows.
    pub fn parse(text: &str) -> Term {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let mut words = spaced.split_whitespace();
        Term::expression(&mut words).unwrap_or_else(|| panic!("malformed term `{text}`"))
    }

    /// Reads to the end, or past the closing bracket.
    fn expression<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Term> {
        let left = Term::operand(words)?;
        let Some(symbol) = words.next().filter(|&word| word != ")") else { return Some(left) };
        let (op, _) = OPERATORS.iter().find(|entry| entry.1 == symbol)?;
        let right = Term::operand(words)?;
        words.next().is_none_or(|word| word == ")").then(|| Term::Binary(*op, Box::new([left, right])))
    }

    fn operand<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Term> {
        let function = match words.next()? {
            "(" => return Term::expression(words),
            "W" => return Some(Term::Width),
            "low" => Function::Low,
            "high" => Function::High,
            "maybe" => Function::Maybe,
            "sure" => Function::Sure,
            "log2" => Function::Log2,
            word => match *word.as_bytes() {
                [letter @ b'a'..=b'z'] => return Some(Term::Variable(Variable(letter))),
                _ => return word.parse().ok().map(Term::Number),
            },
        };
        let Term::Variable(variable) = Term::operand(words)? else { return None };
        Some(Term::Function(function, variable))
    }

    /// Whether `test` passes each variable whose value the term needs.
    pub fn all_variables(&self, test: &dyn Fn(Variable) -> bool) -> bool {
        match self {
            Term::Variable(variable) => test(*variable),
            Term::Binary(_, operands) => operands.iter().all(|operand| operand.all_variables(test)),
            _ => true,
        }
    }
}

impl Comparison {
    /// Signed comparisons, joined by `&&`.
    pub fn parse_all(text: &str) -> Vec<Comparison> {
        use Condition::*;
        let parse = |text: &str| {
            let symbols = [(" == ", Eq), (" != ", Ne), (" < ", Lt), (" <= ", Le), (" > ", Gt), (" >= ", Ge)];
            let found = symbols.into_iter().find_map(|(symbol, condition)| Some((text.split_once(symbol)?, condition)));
            let ((left, right), condition) = found.unwrap_or_else(|| panic!("malformed condition `{text}`"));
            Comparison(Term::parse(left), condition, Term::parse(right))
        };
        text.split_terminator("&&").map(parse).collect()
    }
}

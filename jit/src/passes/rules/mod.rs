//! Integer rewrite rules as data, and the matcher that runs them.
//!
//! A rule is a name and an identity, `pattern = result`, with an optional `if condition`. It must hold for int and
//! for long, in wrapping arithmetic. `>>?` stands for either right shift, the same throughout. A commutative
//! operator matches both ways round. The first rule that matches wins, and rewriting ends because each one removes
//! an operator or moves a mask or a constant outward.

mod catalogue;
#[cfg(test)]
mod proof;
mod tables;
mod term;

use std::sync::LazyLock;

use crease_classfile::ops::{self, BinaryOp};
use smallvec::SmallVec;

use super::walk::{Rewrite, Walk};
use crate::ir::{Args, Graph, IntFacts, Op, Type, Value};
use crate::passes::PassId;
use term::{Comparison, Function, Term, Variable};

static ALGEBRA: LazyLock<Vec<Rule>> = LazyLock::new(|| Rule::parse_all(tables::ALGEBRA));
static SHIFTS: LazyLock<Vec<Rule>> = LazyLock::new(|| Rule::parse_all(tables::SHIFTS));

pub(super) fn algebra(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    apply(PassId::Simplify, &ALGEBRA, walk, value)
}

pub(super) fn shifts(walk: &mut Walk, value: Value) -> Option<Rewrite> {
    apply(PassId::Shifts, &SHIFTS, walk, value)
}

struct Rule {
    name: &'static str,
    pattern: Term,
    result: Term,
    conditions: Vec<Comparison>,
}

impl Rule {
    fn parse_all(table: &[(&'static str, &str)]) -> Vec<Rule> {
        let mut rules = Vec::new();
        for &(name, text) in table {
            for shift in [">>", ">>>"].into_iter().take(if text.contains(">>?") { 2 } else { 1 }) {
                let text = text.replace(">>?", shift);
                let (identity, conditions) = text.split_once(" if ").unwrap_or((&text, ""));
                let (pattern, result) = identity.split_once(" = ").expect("a rule is an identity");
                let conditions = Comparison::parse_all(conditions);
                rules.push(Rule { name, pattern: Term::parse(pattern), result: Term::parse(result), conditions });
            }
        }
        rules
    }
}

fn apply(pass: PassId, rules: &[Rule], walk: &mut Walk, value: Value) -> Option<Rewrite> {
    let Op::Binary(op) = walk.graph[value].op else { return None };
    let ty = walk.graph[value].ty;
    if !ty.is_integer() {
        return None;
    }
    rules.iter().filter(|rule| matches!(rule.pattern, Term::Binary(root, _) if root == op)).find_map(|rule| {
        let mut found = Match { ty, variables: SmallVec::new(), operators: Args::new() };
        if !found.extend(walk.graph, &rule.pattern, value) || !walk.context.allows(pass, rule.name) {
            return None;
        }
        let facts = |variable| walk.known.int(walk.graph, found.value(variable));
        if !conditions_hold(&rule.conditions, ty, &facts) {
            if let Some(unproved) = walk.context.wants_remarks().then(|| unproved_range(rule, ty, &facts)).flatten() {
                let graph = &*walk.graph;
                let range = facts(unproved);
                let reason = || found.range_remark(graph, value, unproved, range);
                walk.context.missed(pass, rule.name, graph[value].pos, reason);
            }
            return None;
        }
        let rewrite = match &rule.result {
            Term::Binary(op, operands) if !rule.result.all_variables(&Variable::is_constant) => {
                Rewrite::turn_into(rule.name, Op::Binary(*op), &found.build_operands(walk, *op, operands, ty))
            }
            result => Rewrite::use_value(rule.name, found.build(walk, result, ty)),
        };
        rewrite.map(|rewrite| rewrite.matching(&found.operators))
    })
}

/// The variable whose range is all that keeps the rule from applying.
fn unproved_range(rule: &Rule, ty: Type, facts: &dyn Fn(Variable) -> IntFacts) -> Option<Variable> {
    let failed = rule.conditions.chunks(1).filter(|condition| !conditions_hold(condition, ty, facts));
    let bounded = failed.map(|condition| match condition[0].0 {
        Term::Function(Function::Low | Function::High, variable) => Some(variable),
        _ => None,
    });
    bounded.collect::<Option<Vec<_>>>()?.pop()
}

fn conditions_hold(conditions: &[Comparison], ty: Type, facts: &dyn Fn(Variable) -> IntFacts) -> bool {
    conditions.iter().all(|Comparison(left, condition, right)| {
        ops::holds(*condition, ty.kind(), evaluate(left, ty, facts) as u64, evaluate(right, ty, facts) as u64)
    })
}

/// The value of a term whose variables are constants, or are read through their facts.
fn evaluate(term: &Term, ty: Type, facts: &dyn Fn(Variable) -> IntFacts) -> i64 {
    match term {
        Term::Number(number) => *number,
        Term::Width => ty.bits().into(),
        Term::Variable(variable) => facts(*variable).low,
        Term::Binary(op, operands) => {
            let [a, b] = operands.each_ref().map(|operand| evaluate(operand, ty, facts) as u64);
            ty.wrap(ops::binary(*op, ty.kind(), a, b).expect("no rule divides by zero") as i64)
        }
        Term::Function(function, variable) => {
            let facts = facts(*variable);
            match function {
                Function::Low => facts.low,
                Function::High => facts.high,
                Function::Maybe => facts.maybe,
                Function::Sure => facts.sure,
                Function::Log2 => facts.low.trailing_zeros().into(),
            }
        }
    }
}

struct Match {
    ty: Type,
    variables: SmallVec<[(Variable, Value); 4]>,
    operators: Args,
}

impl Match {
    fn bound(&self, variable: Variable) -> Option<Value> {
        self.variables.iter().find(|entry| entry.0 == variable).map(|entry| entry.1)
    }

    fn value(&self, variable: Variable) -> Value {
        self.bound(variable).expect("the pattern has each variable")
    }

    fn range_remark(&self, graph: &Graph, root: Value, unproved: Variable, range: IntFacts) -> String {
        let expression = graph.expression(root, &|value| self.operators.contains(&value));
        let operand = graph.operand(self.value(unproved), &|_| false);
        let any = IntFacts::any(self.ty);
        if (range.low, range.high) == (any.low, any.high) {
            format!("not folded: in {expression}, nothing bounds {operand}")
        } else {
            format!("not folded: in {expression}, {operand} may be {} to {}", range.low, range.high)
        }
    }

    /// On failure the match may hold part of the attempt.
    fn extend(&mut self, graph: &Graph, pattern: &Term, value: Value) -> bool {
        let constant = graph.as_constant(value);
        match pattern {
            Term::Number(number) => constant == Some(*number),
            Term::Variable(variable) => {
                if let Some(earlier) = self.bound(*variable) {
                    return earlier == value;
                }
                self.variables.push((*variable, value));
                let fits = |constant| !variable.is_count() || (1..self.ty.bits().into()).contains(&constant);
                !variable.is_constant() || constant.is_some_and(fits)
            }
            Term::Binary(op, operands) if graph[value].op == Op::Binary(*op) => {
                self.operators.push(value);
                let variables = self.variables.len();
                let operators = self.operators.len();
                let [left, right] = [graph[value].args[0], graph[value].args[1]];
                if self.extend(graph, &operands[0], left) && self.extend(graph, &operands[1], right) {
                    return true;
                }
                // Forget that attempt, and try the operands the other way round.
                self.variables.truncate(variables);
                self.operators.truncate(operators);
                graph[value].op.is_commutative()
                    && self.extend(graph, &operands[0], right)
                    && self.extend(graph, &operands[1], left)
            }
            _ => false,
        }
    }

    fn build(&self, walk: &mut Walk, term: &Term, ty: Type) -> Value {
        let is_constant = |variable| walk.graph.as_constant(self.value(variable)).is_some();
        match term {
            Term::Variable(variable) if !variable.is_constant() => self.value(*variable),
            Term::Binary(op, operands) if !term.all_variables(&is_constant) => {
                let args = self.build_operands(walk, *op, operands, ty);
                walk.emit(Op::Binary(*op), ty, &args)
            }
            _ => {
                let constant = evaluate(term, self.ty, &|variable| walk.known.int(walk.graph, self.value(variable)));
                walk.graph.constant(ty, constant)
            }
        }
    }

    fn build_operands(&self, walk: &mut Walk, op: BinaryOp, operands: &[Term; 2], ty: Type) -> [Value; 2] {
        [self.build(walk, &operands[0], ty), self.build(walk, &operands[1], Op::Binary(op).second_operand_type(ty))]
    }
}

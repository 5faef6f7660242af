//! Proves each identity for all inputs, at 32 and at 64 bits, by asking z3 for a counterexample. The formulas are made
//! from the very terms that the matcher runs.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

use crease_classfile::ops::Condition;

use super::*;

/// Plain bit-blasting, once the case's constant has been put in.
const SOLVE: &str = "(check-sat-using (then simplify propagate-values solve-eqs simplify bit-blast sat))";
const WIDTHS: [Type; 2] = [Type::Int, Type::Long];

/// Values for a rule's variables.
type Assignment = BTreeMap<String, i64>;

/// Writes SMT-LIB for one width.
struct Smt(Type);

impl Smt {
    fn number(&self, number: i64) -> String {
        format!("(_ bv{} {})", number as u64 & (u64::MAX >> (64 - self.0.bits())), self.0.bits())
    }

    fn term(&self, term: &Term) -> String {
        match term {
            Term::Number(number) => self.number(*number),
            Term::Width => self.number(self.0.bits().into()),
            Term::Variable(variable) => variable.to_string(),
            Term::Binary(op, operands) => self.binary(*op, &self.term(&operands[0]), &self.term(&operands[1])),
            Term::Function(Function::Log2, variable) => (0..self.0.bits()).rev().fold(self.number(64), |rest, bit| {
                format!("(ite (= ((_ extract {bit} {bit}) {variable}) #b1) {} {rest})", self.number(bit.into()))
            }),
            Term::Function(fact, variable) => format!("{fact:?}-{variable}"),
        }
    }

    fn binary(&self, op: BinaryOp, a: &str, b: &str) -> String {
        let count = format!("(bvand {b} {})", self.number(i64::from(self.0.bits()) - 1));
        let (function, b) = match op {
            BinaryOp::Add => ("bvadd", b),
            BinaryOp::Sub => ("bvsub", b),
            BinaryOp::Mul => ("bvmul", b),
            BinaryOp::Div => ("bvsdiv", b),
            BinaryOp::Rem => ("bvsrem", b),
            BinaryOp::And => ("bvand", b),
            BinaryOp::Or => ("bvor", b),
            BinaryOp::Xor => ("bvxor", b),
            BinaryOp::Shl => ("bvshl", &*count),
            BinaryOp::Shr => ("bvashr", &*count),
            BinaryOp::Ushr => ("bvlshr", &*count),
            BinaryOp::Compare | BinaryOp::CompareNanGreater => panic!("a rule's operands and result have one width"),
        };
        format!("({function} {a} {b})")
    }

    /// All that holds when the matcher applies the rule. The facts about a variable are any that are true of it.
    fn premises(&self, rule: &Rule) -> String {
        let (mut text, width) = (String::new(), self.0.bits());
        for x in variables(&rule.pattern) {
            for prefix in ["", "Low-", "High-", "Maybe-", "Sure-"] {
                text += &format!("(declare-const {prefix}{x} (_ BitVec {width}))");
            }
            let is_read = |Comparison(left, _, right): &Comparison| [left, right].iter().any(|it| reads_facts(it, x));
            if rule.conditions.iter().any(is_read) || reads_facts(&rule.result, x) {
                text += &format!("(assert (and (bvsle Low-{x} {x}) (bvsle {x} High-{x})))");
                text += &format!("(assert (= (bvand {x} Maybe-{x}) (bvor {x} Sure-{x}) {x}))");
            }
            if x.is_count() {
                text +=
                    &format!("(assert (and (bvsgt {x} {}) (bvslt {x} {})))", self.number(0), self.term(&Term::Width));
            }
        }
        for Comparison(left, condition, right) in &rule.conditions {
            let is_known = [left, right].iter().all(|term| term.all_variables(&Variable::is_constant));
            assert!(is_known, "{}: a condition can read x, y and z only through their facts", rule.name);
            let relation = match condition {
                Condition::Eq => "=",
                Condition::Ne => "distinct",
                Condition::Lt => "bvslt",
                Condition::Le => "bvsle",
                Condition::Gt => "bvsgt",
                Condition::Ge => "bvsge",
            };
            text += &format!("(assert ({relation} {} {}))", self.term(left), self.term(right));
        }
        text
    }

    /// Formulas of which one always holds. The solver is far quicker with a shift count or a multiplier fixed.
    fn cases(&self, rule: &Rule) -> Vec<String> {
        let width = i64::from(self.0.bits());
        let fixed = |variable: Variable, value: i64| format!("(= {variable} {})", self.number(value));
        let mut cases: Vec<String> = match (&rule.pattern, variables(&rule.pattern).pop()) {
            (_, Some(last)) if last.is_count() => (1..width).map(|count| fixed(last, count)).collect(),
            (Term::Binary(BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem, _), Some(last))
                if !rule.conditions.is_empty() =>
            {
                (0..width).map(|bit| fixed(last, 1 << bit)).chain([fixed(last, -1)]).collect()
            }
            _ => Vec::new(),
        };
        cases.push(format!("(not (or false {}))", cases.join(" ")));
        cases
    }

    /// Values for which the premises and `claim` hold.
    fn solve(&self, rule: &Rule, claim: &str, cases: &[String]) -> Option<Assignment> {
        let premises = format!("{}(assert {claim})", self.premises(rule));
        let queries: String = cases.iter().map(|case| format!("(push)(assert {case}){SOLVE}(pop)")).collect();
        let answers = z3(&format!("{premises}{queries}"));
        let is_decided = answers.lines().filter(|it| matches!(*it, "sat" | "unsat")).count() == cases.len();
        assert!(is_decided && !answers.contains("error"), "z3 could not decide {}: {answers}", rule.name);
        let case = &cases[answers.lines().position(|answer| answer == "sat")?];
        let variables = variables(&rule.pattern);
        let reads: String = variables.iter().map(|variable| format!("(eval {variable} :completion true)")).collect();
        let model = z3(&format!("{premises}(assert {case}){SOLVE}{reads}"));
        let value = |hex: &str| self.0.wrap(u64::from_str_radix(hex.trim_start_matches("#x"), 16).unwrap() as i64);
        Some(variables.iter().map(Variable::to_string).zip(model.lines().skip(1).map(value)).collect())
    }

    fn counterexample(&self, rule: &Rule) -> Option<Assignment> {
        self.solve(
            rule,
            &format!("(distinct {} {})", self.term(&rule.pattern), self.term(&rule.result)),
            &self.cases(rule),
        )
    }
}

fn variables(term: &Term) -> Vec<Variable> {
    match term {
        Term::Variable(variable) => vec![*variable],
        Term::Binary(_, operands) => {
            let (mut left, mut right) = (variables(&operands[0]), variables(&operands[1]));
            right.retain(|variable| !left.contains(variable));
            left.append(&mut right);
            left
        }
        _ => Vec::new(),
    }
}

fn reads_facts(term: &Term, of: Variable) -> bool {
    match term {
        Term::Function(function, variable) => *variable == of && !matches!(function, Function::Log2),
        Term::Binary(_, operands) => operands.iter().any(|operand| reads_facts(operand, of)),
        _ => false,
    }
}

fn z3(script: &str) -> String {
    let mut command = Command::new("z3");
    command.args(["-in", "-T:300"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut solver = command.spawn().expect("the proofs need z3 on PATH; .ci/run installs it");
    solver.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    String::from_utf8(solver.wait_with_output().unwrap().stdout).unwrap()
}

fn prove(table: &[(&'static str, &str)]) -> Result<(), String> {
    for &(name, identity) in table {
        for (rule, smt) in Rule::parse_all(&[(name, identity)]).iter().flat_map(|rule| WIDTHS.map(|ty| (rule, Smt(ty))))
        {
            let width = smt.0.bits();
            if let Some(values) = smt.counterexample(rule) {
                let facts = |variable: Variable| IntFacts::exactly(values[&variable.to_string()]);
                let [left, right] = [&rule.pattern, &rule.result].map(|term| evaluate(term, smt.0, &facts));
                let values: Vec<_> = values.iter().map(|(variable, value)| format!("{variable} = {value}")).collect();
                let values = values.join(", ");
                return Err(format!(
                    "{name}: `{identity}` is false at {width} bits: {values} gives {left}, not {right}"
                ));
            }
            smt.solve(rule, "true", &["true".to_owned()]).ok_or(format!("{name} never applies at {width} bits"))?;
        }
    }
    Ok(())
}

#[test]
fn the_shift_rules_are_proved() {
    prove(tables::SHIFTS).unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn the_other_rules_are_proved() {
    for (_, table) in tables::BY_PASS.iter().filter(|(_, table)| *table != tables::SHIFTS) {
        prove(table).unwrap_or_else(|error| panic!("{error}"));
    }
}

/// Each side condition is needed, and the solver says for which values.
#[test]
fn a_rule_without_its_condition_has_a_counterexample() {
    for broken in [
        "(x << a) << b = x << (a + b)",
        "(x << a) << b = x << (a + b) if a + b <= W",
        "(x << b) >> b = x if low(x) >= 0",
        "x / c = x >> log2(c) if c & (c - 1) == 0 && c > 0",
        "x & m = x if sure(x) & m == sure(x)",
        "(x >>> a) >> b = x >>> (a + b)",
        // True of every int.
        "(x >> 31) >> 1 = x >> 31",
    ] {
        let error = prove(&[("broken", broken)]).unwrap_err();
        let (left, right) =
            error.rsplit_once(" gives ").and_then(|(_, sides)| sides.split_once(", not ")).expect(&error);
        println!("{error}");
        assert!(error.contains("x = ") && left != right, "{error}");
    }
    assert!(prove(&[("idle", "x << b = 0 if b > W")]).unwrap_err().contains("never applies"));
}

/// The proofs are about what the interpreter computes.
#[test]
fn the_solver_and_the_interpreter_agree_on_each_operator() {
    use BinaryOp::*;
    for smt in WIDTHS.map(Smt) {
        let any = IntFacts::any(smt.0);
        let edges = [0, 1, -1, 7, -7, 31, 32, 33, 63, 64, 0x1234_5678, any.low, any.high];
        let mut differences = String::new();
        for op in [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr] {
            for (a, b) in edges.iter().flat_map(|&a| edges.map(|b| (a, b))) {
                if let Some(result) = ops::binary(op, smt.0.kind(), a as u64, b as u64) {
                    let formula = smt.binary(op, &smt.number(a), &smt.number(b));
                    differences += &format!("(distinct {formula} {})", smt.number(result as i64));
                }
            }
        }
        assert_eq!(z3(&format!("(assert (or {differences}))(check-sat)")), "unsat\n");
    }
}

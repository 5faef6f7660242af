//! Tries each identity on edge values, at both widths.

use super::*;

fn variables(term: &Term, found: &mut Vec<Variable>) {
    match term {
        Term::Variable(variable) if !found.contains(variable) => found.push(*variable),
        Term::Binary(_, operands) => operands.iter().for_each(|operand| variables(operand, found)),
        _ => {}
    }
}

/// How many assignments met the rule's conditions, or one that breaks it.
fn try_rule(rule: &Rule, ty: Type) -> Result<usize, String> {
    let (width, any) = (i64::from(ty.bits()), IntFacts::any(ty));
    let counts = [1, 2, 4, 8, 15, 16, 17, width / 2, width - 8, width - 2, width - 1];
    let values = [0, 1, -1, 2, 31, 63, 64, 255, -256, 0x1234_5678, -0x7654_3211, any.low, any.high, any.high >> 8];
    let choices = |variable: &Variable| if variable.is_count() { &counts[..] } else { &values[..] };
    let mut names = Vec::new();
    variables(&rule.pattern, &mut names);
    let mut met = 0;
    for mut case in 0..names.iter().map(|name| choices(name).len()).product() {
        let mut assignment = Vec::new();
        for name in &names {
            assignment.push((*name, choices(name)[case % choices(name).len()]));
            case /= choices(name).len();
        }
        let facts = |variable| IntFacts::exactly(assignment.iter().find(|entry| entry.0 == variable).unwrap().1);
        if conditions_hold(&rule.conditions, ty, &facts) {
            met += 1;
            if evaluate(&rule.pattern, ty, &facts) != evaluate(&rule.result, ty, &facts) {
                return Err(format!("{} fails for {ty:?} with {assignment:?}", rule.name));
            }
        }
    }
    Ok(met)
}

#[test]
fn every_identity_holds_on_edge_values() {
    for rule in ALGEBRA.iter().chain(SHIFTS.iter()) {
        for ty in [Type::Int, Type::Long] {
            assert!(try_rule(rule, ty).unwrap() > 0, "{} never applies", rule.name);
        }
    }
}

#[test]
fn a_missing_condition_is_caught() {
    let rules = Rule::parse_all(&[("careless", "(x << a) << b = x << (a + b)")]);
    assert!(try_rule(&rules[0], Type::Int).is_err());
}

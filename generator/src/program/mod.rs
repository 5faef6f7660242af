//! A seed's program, as a Java class.

mod derive;
mod grammar;
mod tree;
mod variables;

use derive::Deriver;
use tree::Tree;
use variables::{Variable, free_in, words};

/// The methods that `run` may call, and the parameters that the grammar passes them.
const CALLEES: [&str; 2] = ["helper", "recurse"];
const OWN_PARAMETERS: [&str; 2] = ["int int0, long long0", "int depth, int int0"];
const MAX_LOOP_DEPTH: u32 = 3;
/// What a method must gather to be compiled under `-Xeager`, with a margin, and what one call adds. A turn of a loop
/// adds 1.
const COMPILE_HEAT: u32 = 1150;
const CALL_HEAT: u32 = 10;

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    /// Of its arrays.
    length: u32,
    early_turns: u32,
    /// `run`, then each of [`CALLEES`].
    bodies: [Tree; 3],
    classes: Tree,
}

impl Program {
    pub fn generate(seed: u64) -> Program {
        let mut deriver = Deriver::new(seed);
        let helper_loops = u32::from(deriver.random.u8(..4) == 0);
        let helper = deriver.body("Helper", 4, helper_loops, &[]);
        let recurse = deriver.body("Recurse", 1, 0, &[]);
        let classes = deriver.body("Classes", 0, 0, &[]);
        let size = deriver.random.u32(4..16);
        let run = deriver.body("Run", size, MAX_LOOP_DEPTH - helper.loop_depth(), &CALLEES);

        let text = run.text();
        let depth = run.loop_depth() + if mentions(&text, "helper") { helper.loop_depth() } else { 0 };
        let longest = match depth {
            0 | 1 if !text.contains("Rows") => [20, 40, 80, 300][deriver.random.usize(..4)],
            0..=2 => [12, 20, 20, 40][deriver.random.usize(..4)],
            _ => 10,
        };
        let length = deriver.random.u32((longest / 2).max(8)..=longest);
        // A loop may be skipped or end early, so only some of its turns are counted on.
        let heat = CALL_HEAT + if run.loop_depth() == 0 { 0 } else { length.pow(run.loop_depth()) / 2 };
        Program { seed, length, early_turns: (COMPILE_HEAT / heat).max(10), bodies: [run, helper, recurse], classes }
    }

    /// The programs that are one step simpler, the shortest first.
    pub fn reductions(&self) -> Vec<Program> {
        let mut reductions = Vec::new();
        for (index, body) in self.bodies.iter().enumerate() {
            for smaller in body.reductions() {
                let mut program = self.clone();
                program.bodies[index] = smaller;
                // With less to do in a turn, it needs more turns to be compiled.
                if program.bodies[0].loop_depth() < self.bodies[0].loop_depth() {
                    program.early_turns = COMPILE_HEAT / CALL_HEAT;
                }
                reductions.push((program.members(), program));
            }
        }
        let size = self.members().len();
        reductions.retain(|(text, _)| text.len() < size);
        reductions.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
        reductions.dedup_by(|(a, _), (b, _)| a == b);
        reductions.into_iter().map(|(_, program)| program).collect()
    }

    /// The text of a class with this name.
    pub fn source(&self, name: &str) -> String {
        let Program { seed, length, early_turns, .. } = self;
        let constructor = format!("{name}() {{ super({seed}L, {length}, {early_turns}); }}");
        indent(&format!("final class {name} extends Program {{ {} {constructor} }}", self.members()))
    }

    fn members(&self) -> String {
        let mut run = self.bodies[0].text();
        let mut members = String::new();
        for ((name, own), body) in CALLEES.into_iter().zip(OWN_PARAMETERS).zip(&self.bodies[1..]) {
            if mentions(&run, name) {
                let body = body.text();
                let free = free_in(&body, own);
                let arguments: String = free.iter().map(|variable| format!("{}, ", variable.name)).collect();
                let pass_free = |text: &str| text.replace(&format!("{name}("), &format!("{name}({arguments}"));
                let parameters: Vec<_> = free.iter().copied().map(declaration).chain([own.to_owned()]).collect();
                members += &format!("static long {name}({}) {{ {} }} ", parameters.join(", "), pass_free(&body));
                run = pass_free(&run);
            }
        }
        if mentions(&run, "early") || mentions(&members, "early") {
            members += &self.classes.text();
        }
        let free = free_in(&run, "");
        let list = |show: fn(&Variable) -> String| free.iter().copied().map(show).collect::<Vec<_>>().join(", ");
        let results = free.iter().filter_map(|variable| variable.result.as_ref());
        let result = results.fold("0L".to_owned(), |sum, result| format!("({sum} * 31 + {result})"));
        format!(
            "static long run({}) {{ {run} return {result}; }} {members} long turn(Input in) {{ return run({}); }}",
            list(declaration),
            list(|variable| variable.argument.clone()),
        )
    }
}

fn declaration(variable: &Variable) -> String {
    format!("{} {}", variable.ty, variable.name)
}

fn mentions(text: &str, name: &str) -> bool {
    words(text).any(|word| word == name)
}

/// Puts each statement on a line of its own.
fn indent(text: &str) -> String {
    let (mut lines, mut depth, mut parentheses, mut start) = (String::new(), 0, 0, 0);
    for (position, letter) in text.char_indices() {
        parentheses += i32::from(letter == '(') - i32::from(letter == ')');
        if parentheses == 0 && matches!(letter, '{' | '}' | ';') {
            depth -= usize::from(letter == '}');
            lines += &format!("{}{}\n", "    ".repeat(depth), text[start..=position].trim());
            depth += usize::from(letter == '{');
            start = position + 1;
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::grammar::GRAMMAR;
    use super::*;

    #[test]
    fn a_seed_gives_one_program() {
        let source = |seed| Program::generate(seed).members();
        assert_eq!(source(7), source(7));
        assert_ne!(source(7), source(8));
    }

    /// A misspelt hole would only keep its production from being chosen.
    #[test]
    fn every_line_of_the_grammar_is_used() {
        let mut used = HashSet::new();
        for program in (0..4000).map(Program::generate) {
            let nodes = program.bodies.iter().chain([&program.classes]).flat_map(Tree::nodes);
            used.extend(nodes.map(|node| node.production.line));
        }
        let unused: Vec<_> = GRAMMAR.all().map(|production| production.line).filter(|it| !used.contains(it)).collect();
        assert!(unused.is_empty(), "{unused:#?}");
    }

    #[test]
    fn reductions_lead_to_the_part_that_matters() {
        let fails = |program: &Program| program.bodies[0].text().contains("Math.multiplyHigh");
        let mut program = (0..).map(Program::generate).find(|it| fails(it) && it.members().len() > 1500).unwrap();
        while let Some(smaller) = program.reductions().into_iter().find(fails) {
            program = smaller;
        }
        let left = program.bodies[0].text();
        assert!(left.len() < 200, "{left}");
    }
}

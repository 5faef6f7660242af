//! A seed's program, as a Java class.

mod derive;
mod grammar;
mod tree;
mod variables;

use derive::Deriver;
use tree::Tree;
use variables::{Variable, free_in, words};

/// The methods that `run` may call.
const CALLEES: [&str; 2] = ["helper", "recurse"];
const MAX_LOOP_DEPTH: u32 = 3;
/// What a method must gather to be compiled under `-Xeager`, with a margin, and what one call adds. An iteration of a
/// loop adds 1.
const COMPILE_HEAT: u32 = 1150;
const CALL_HEAT: u32 = 10;

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    /// The length of its arrays.
    length: u32,
    /// How many calls get regular arguments, so that the JIT speculates on them.
    early_turns: u32,
    run: Tree,
    helper: Tree,
    recurse: Tree,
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
        // A loop may be skipped or end early, so only some of its iterations are counted on.
        let heat = CALL_HEAT + if run.loop_depth() == 0 { 0 } else { length.pow(run.loop_depth()) / 2 };
        Program { seed, length, early_turns: (COMPILE_HEAT / heat).max(10), run, helper, recurse, classes }
    }

    /// The programs that are one step simpler, the shortest first.
    pub fn reductions(&self) -> Vec<Program> {
        let mut simpler = Vec::new();
        for run in self.run.reductions() {
            // With less to do in a call, it needs more calls to be compiled.
            let has_lost_a_loop = run.loop_depth() < self.run.loop_depth();
            let early_turns = if has_lost_a_loop { COMPILE_HEAT / CALL_HEAT } else { self.early_turns };
            simpler.push(Program { run, early_turns, ..self.clone() });
        }
        simpler.extend(self.helper.reductions().into_iter().map(|helper| Program { helper, ..self.clone() }));
        simpler.extend(self.recurse.reductions().into_iter().map(|recurse| Program { recurse, ..self.clone() }));

        let mut reductions: Vec<_> = simpler.into_iter().map(|program| (program.members(), program)).collect();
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
        let mut run = self.run.text();
        let mut members = String::new();
        // Each callee, with the parameters that the grammar passes it.
        let callees =
            [("helper", "int int0, long long0", &self.helper), ("recurse", "int depth, int int0", &self.recurse)];
        for (name, own, body) in callees {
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
        if ["early", "TARGET"].iter().any(|name| mentions(&run, name) || mentions(&members, name)) {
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
    let mut lines = String::new();
    let mut depth = 0;
    let mut parentheses = 0;
    let mut start = 0;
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
            let nodes =
                [&program.run, &program.helper, &program.recurse, &program.classes].into_iter().flat_map(Tree::nodes);
            used.extend(nodes.map(|node| node.production.line));
        }
        let unused: Vec<_> = GRAMMAR.all().map(|production| production.line).filter(|it| !used.contains(it)).collect();
        assert!(unused.is_empty(), "{unused:#?}");
    }

    #[test]
    fn reductions_lead_to_the_part_that_matters() {
        let fails = |program: &Program| program.run.text().contains("Math.multiplyHigh");
        let mut program = (0..).map(Program::generate).find(|it| fails(it) && it.members().len() > 1500).unwrap();
        while let Some(smaller) = program.reductions().into_iter().find(fails) {
            program = smaller;
        }
        let left = program.run.text();
        assert!(left.len() < 200, "{left}");
    }
}

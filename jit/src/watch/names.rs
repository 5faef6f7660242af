//! Java's names for values. The IR prints `v7`; a dump says `i` if that value is what the local variable `i` held, and
//! `i#2` for the next such value. The names go in last, so one value has one name in every listing and remark.

use std::collections::BTreeMap;

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sources;
use crate::ir::{Graph, Op, Pos, Register, Site, Value};

/// Finds the variable behind each value, from frame states and from the instructions that write a local.
#[derive(Default)]
pub(super) struct Namer {
    variables: BTreeMap<Value, &'static str>,
    nodes_seen: usize,
    states_seen: usize,
    instructions_seen: FxHashSet<Pos>,
}

impl Namer {
    /// Looks at what the graph has gained since the last call.
    pub fn update(&mut self, graph: &Graph, sources: &dyn Sources) {
        if self.nodes_seen == 0 {
            for (register, &param) in (0..).zip(&graph.blocks[Graph::ENTRY].params) {
                let is_osr_frame = graph.nodes.values().any(|node| matches!(node.op, Op::OsrRegister(_)));
                let name = sources.local_name(graph.site(Pos::default()), register).filter(|_| !is_osr_frame);
                self.variables.extend(name.map(|name| (param, name)));
            }
        }
        let is_computed = |&value: &Value| !graph[value].op.is_constant() && graph[value].op != Op::Param;
        let new: Vec<Value> = graph.nodes.keys().skip(self.nodes_seen).filter(is_computed).collect();
        for nodes in new.chunk_by(|&a, &b| graph[a].pos == graph[b].pos) {
            self.name_result(graph, sources, nodes);
        }
        for state in graph.states.values().skip(self.states_seen) {
            for &Register { index, value } in &state.registers {
                let name = sources.local_name(graph.site(state.pos), index);
                // A callee's names for its arguments would be strange in its caller.
                let is_own = graph[value].pos.scope == state.pos.scope || graph[value].op == Op::Param;
                if let Some(name) = name.filter(|&name| is_own && name != "this" && !graph[value].op.is_constant()) {
                    self.variables.entry(value).or_insert(name);
                }
            }
        }
        self.nodes_seen = graph.nodes.len();
        self.states_seen = graph.states.len();
    }

    /// Of the nodes first made for one instruction, the last of the right type is its result.
    fn name_result(&mut self, graph: &Graph, sources: &dyn Sources, nodes: &[Value]) -> Option<()> {
        let pos = graph[nodes[0]].pos;
        if !self.instructions_seen.insert(pos) {
            return None;
        }
        let site = graph.site(pos);
        let (register, ty) = graph.view.result_register(site)?;
        let is_result = |&&node: &&Value| graph[node].ty == ty && graph[node].op != Op::CheckStack;
        let result = *nodes.iter().rfind(is_result).filter(|&&node| !matches!(graph[node].op, Op::OsrRegister(_)))?;
        // A variable's scope starts after its first store.
        let name = [pos.pc + 1, pos.pc].into_iter().find_map(|pc| sources.local_name(Site { pc, ..site }, register));
        self.variables.entry(result).or_insert(name?);
        Some(())
    }

    pub fn finish(&self) -> Names {
        let mut counts = FxHashMap::<&str, u32>::default();
        let unique = |(&value, &variable): (&Value, &&'static str)| {
            let count = counts.entry(variable).or_default();
            *count += 1;
            let looks_generated = ['v', 'b'].into_iter().any(|prefix| number(variable, prefix).is_some());
            (value, if *count == 1 && !looks_generated { variable.to_owned() } else { format!("{variable}#{count}") })
        };
        Names(self.variables.iter().map(unique).collect())
    }
}

pub(super) struct Names(FxHashMap<Value, String>);

impl Names {
    pub fn of(&self, value: Value) -> String {
        self.0.get(&value).cloned().unwrap_or_else(|| value.to_string())
    }

    /// Renames each `vN` in `text`, but for those in string constants and the names of members and of a frame's slots.
    pub fn apply(&self, text: &str) -> String {
        let is_word = |letter: char| letter.is_alphanumeric() || "_$".contains(letter);
        let mut renamed = String::new();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '"' => string_length(rest),
                _ if is_word(first) => rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            let (token, after) = rest.split_at(length);
            let value = number(token, 'v').filter(|_| !renamed.ends_with('.') && !after.starts_with('='));
            renamed += value.and_then(|index| self.0.get(&Value::new(index))).map_or(token, String::as_str);
            rest = after;
        }
        renamed
    }
}

fn number(word: &str, prefix: char) -> Option<usize> {
    word.strip_prefix(prefix)?.parse::<u32>().ok().filter(|&number| number < u32::MAX).map(|number| number as usize)
}

/// Of the string constant that `text` starts with, quotes included.
fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    let is_end = |letter: char| {
        let is_end = letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        is_end
    };
    text.find(is_end).map_or(text.len(), |end| end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_values_are_renamed() {
        let names = Names([(Value::new(1), "i".to_owned())].into_iter().collect());
        assert_eq!(names.apply(r#"v12 = f(v1.v1, "v1 \" v1\\", év1, v1)"#), r#"v12 = f(i.v1, "v1 \" v1\\", év1, i)"#);
    }
}

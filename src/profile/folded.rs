//! Folded stacks: a line for each stack, with its frames from the oldest and then its samples.

use crease_jit::profile::CallTree;

use super::names;

pub fn render(tree: &CallTree) -> String {
    let mut own: Vec<u32> = tree.calls.iter().map(|call| call.samples).collect();
    for call in &tree.calls {
        if let Some(caller) = call.caller {
            own[caller] -= call.samples;
        }
    }
    // The JVM allows no semicolon in a name, so none needs an escape.
    let names: Vec<String> = tree.calls.iter().map(|call| names::full(call.label)).collect();
    let mut lines = Vec::new();
    for (tip, samples) in own.into_iter().enumerate().filter(|&(_, samples)| samples > 0) {
        let calls = std::iter::successors(Some(tip), |&call| tree.calls[call].caller);
        let mut frames: Vec<&str> = calls.map(|call| names[call].as_str()).collect();
        frames.reverse();
        lines.push(format!("{} {samples}\n", frames.join(";")));
    }
    lines.sort_unstable();
    lines.concat()
}

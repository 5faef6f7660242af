//! A compilation of the run, as a dump with its samples.

use std::cmp::Reverse;

use anyhow::Result;
use crease_vm::class::Method;

use super::{CallTree, CodeId, Journal};
use crate::Jit;
use crate::watch::{Compilation, Inlining, Origin, Profile, Remark, Sources};
use crate::window::Window;
use crate::window::names::method_name;

impl Journal {
    /// Each compilation can be explained only once.
    pub fn explain(&self, code: CodeId, jit: &Jit, tree: &CallTree) -> Result<Compilation> {
        let entry = self.entry(code);
        let mut compilation = jit.replay(&entry)?;
        let counts = tree.instructions.get(&code).into_iter().flatten();
        let counts: Vec<(usize, u32)> =
            counts.map(|(&offset, &count)| (entry.start + offset as usize, count)).collect();
        compilation.count_samples(&counts);
        let elsewhere = self.elsewhere(code, tree);
        compilation.profile = Some(Profile { samples: tree.samples(), elsewhere, callees: Vec::new() });
        for loss in self.losses().into_iter().filter(|loss| loss.method == entry.request.method) {
            let at = compilation.locate(&loss.remark.location);
            compilation.remarks.push(Remark { at, ..loss.remark });
        }
        Ok(compilation)
    }

    fn elsewhere(&self, code: CodeId, tree: &CallTree) -> Vec<(String, u32)> {
        let others = tree.instructions.iter().filter(|&(&other, _)| other != code);
        let mut rows: Vec<(String, u32)> =
            others.map(|(&other, counts)| (method_name(self.method(other)), counts.values().sum())).collect();
        rows.sort_by_key(|&(_, samples)| Reverse(samples));
        rows
    }

    /// Where a method is among those of the compilation's dump.
    pub fn method_index(&self, code: CodeId, method: &'static Method) -> usize {
        let mut earlier: Vec<&Method> = Vec::new();
        for &(other, _) in self.entry(code).scopes.iter().take_while(|(other, _)| *other != method) {
            if !earlier.contains(&other) {
                earlier.push(other);
            }
        }
        earlier.len()
    }
}

/// A dump with nothing but the method's source and bytecode.
pub fn uncompiled(method: &'static Method) -> Compilation {
    let window = Window::default();
    Compilation {
        compiler: "Crease".to_owned(),
        origin: Origin::Interpreted,
        methods: vec![window.outline(window.method_id(method))],
        scopes: vec![Inlining { method: 0, caller: None }],
        steps: Vec::new(),
        folded: 0,
        clif: Vec::new(),
        asm: Vec::new(),
        remarks: Vec::new(),
        callees: Vec::new(),
        profile: None,
        times: Vec::new(),
        dependencies: Vec::new(),
        history: Default::default(),
    }
}

//! A compilation of the run, as a dump with its samples.

use anyhow::Result;
use crease_vm::class::Method;

use super::{CallTree, CodeId, Journal};
use crate::Jit;
use crate::watch::{Compilation, Inlining, Origin, Profile, Sources};
use crate::window::Window;

impl Journal {
    /// Each compilation can be explained only once.
    pub fn explain(&self, code: CodeId, jit: &Jit, tree: &CallTree) -> Result<Compilation> {
        let entry = self.entry(code);
        let mut compilation = jit.replay(&entry)?;
        let counts = tree.instructions.get(&code).into_iter().flatten();
        compilation.count_samples(counts.map(|(&offset, &count)| (entry.start + offset as usize, count)));
        compilation.profile = Some(Profile { samples: tree.samples(), elsewhere: Vec::new(), callees: Vec::new() });
        let losses = self.losses().into_iter().filter(|loss| loss.method == entry.request.method);
        compilation.add_deoptimisations(losses.map(|loss| loss.remark));
        Ok(compilation)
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
    let mut compilation = Compilation {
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
    };
    compilation.separate_inline_functions();
    compilation
}

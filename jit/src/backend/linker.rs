//! Installs code, and keeps its direct calls pointing at their callees' current code.

use anyhow::{Context, Result};

use rustc_hash::FxHashMap;

use super::abi::{Addresses, layout};
use super::code_memory::CodeMemory;
use super::stubs;
use crate::ir::MethodId;

/// What a near call leads to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Callee {
    /// An index into [`stubs::Stub::ALL`].
    Stub(usize),
    Method(MethodId),
}

pub(super) struct Linker {
    memory: CodeMemory,
    /// For each stub, an address within reach of a near call.
    stubs: Vec<usize>,
    /// Goes on to the entry of the method in the first argument. It serves every callee that is not compiled.
    through_entry: usize,
    /// The return addresses of the direct calls to each method, by the address of its record.
    calls: FxHashMap<u32, Vec<usize>>,
}

impl Linker {
    pub fn new(stub_addresses: &[usize]) -> Result<Linker> {
        let mut memory = CodeMemory::new().context("cannot map memory for compiled code")?;
        let stubs =
            stub_addresses.iter().map(|&address| memory.install(&stubs::far_jump(address)?)).collect::<Result<_>>()?;
        let through_entry = memory.install(&stubs::jump_through_field(layout::METHOD_ENTRY)?)?;
        Ok(Linker { memory, stubs, through_entry, calls: FxHashMap::default() })
    }

    /// `calls` are by the offsets of their return addresses.
    pub fn install(&mut self, code: &[u8], calls: &[(u32, Callee)], addresses: &dyn Addresses) -> Result<usize> {
        let start = self.memory.install(code)?;
        for &(offset, callee) in calls {
            let site = start + offset as usize;
            let target = match callee {
                Callee::Stub(index) => self.stubs[index],
                Callee::Method(method) => {
                    self.calls.entry(addresses.method_record(method)).or_default().push(site);
                    self.target_for(addresses.compiled_entry(method))
                }
            };
            self.memory.aim_call(site, target);
        }
        Ok(start)
    }

    pub fn relink(&mut self, method_record: u32, compiled_entry: Option<usize>) {
        let target = self.target_for(compiled_entry);
        for &site in self.calls.get(&method_record).into_iter().flatten() {
            self.memory.aim_call(site, target);
        }
    }

    fn target_for(&self, compiled_entry: Option<usize>) -> usize {
        compiled_entry.filter(|&entry| self.memory.holds(entry)).unwrap_or(self.through_entry)
    }
}

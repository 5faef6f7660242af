//! Installs code, and keeps its direct calls pointing at their callees' current code.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::abi::{Addresses, layout};
use super::code_memory::{CodeMemory, CodeSpace};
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
    /// Each direct call, as the address of its callee's record and its return address.
    calls: BTreeSet<(u32, usize)>,
    /// The same, by return address.
    callees: BTreeMap<usize, u32>,
}

impl Linker {
    pub fn new(stub_addresses: &[usize], space: CodeSpace) -> Result<Linker> {
        let mut memory = CodeMemory::new(space).context("cannot map memory for compiled code")?;
        let stubs =
            stub_addresses.iter().map(|&address| memory.install(&stubs::far_jump(address)?)).collect::<Result<_>>()?;
        let through_entry = memory.install(&stubs::jump_through_field(layout::METHOD_ENTRY)?)?;
        Ok(Linker { memory, stubs, through_entry, calls: BTreeSet::new(), callees: BTreeMap::new() })
    }

    /// `calls` are by the offsets of their return addresses.
    pub fn install(&mut self, code: &[u8], calls: &[(u32, Callee)], addresses: &dyn Addresses) -> Result<usize> {
        let start = self.memory.install(code)?;
        for &(offset, callee) in calls {
            let site = start + offset as usize;
            let target = match callee {
                Callee::Stub(index) => self.stubs[index],
                Callee::Method(method) => {
                    let record = addresses.method_record(method);
                    self.calls.insert((record, site));
                    self.callees.insert(site, record);
                    self.target_for(addresses.compiled_entry(method))
                }
            };
            self.memory.aim_call(site, target);
        }
        Ok(start)
    }

    pub fn free(&mut self, start: usize, size: usize) {
        for (site, record) in self.callees.extract_if(start + 1..=start + size, |_, _| true) {
            self.calls.remove(&(record, site));
        }
        self.memory.free(start, size);
    }

    pub fn relink(&mut self, method_record: u32, compiled_entry: Option<usize>) {
        let target = self.target_for(compiled_entry);
        for &(_, site) in self.calls.range((method_record, 0)..=(method_record, usize::MAX)) {
            self.memory.aim_call(site, target);
        }
    }

    fn target_for(&self, compiled_entry: Option<usize>) -> usize {
        compiled_entry.filter(|&entry| self.memory.holds(entry)).unwrap_or(self.through_entry)
    }
}

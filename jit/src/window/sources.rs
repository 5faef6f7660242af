//! The VM's answers to a dump's questions: source lines, bytecode and the names of local variables.

use std::rc::Rc;

use crease_classfile::attributes::LocalVariable;
use crease_classfile::bytecode::disassemble;

use super::{Memo, Window, names};
use crate::ir::{MethodId, Site};
use crate::watch::{MethodOutline, Sources};

pub(super) type LocalVariables = Memo<MethodId, Rc<[LocalVariable<'static>]>>;

impl Sources for Window {
    fn has_bytecode(&self, method: MethodId) -> bool {
        self.vm_method(method).code().is_some()
    }

    fn bytecode_offset(&self, site: Site) -> u16 {
        self.code(site.method).bytecode_offset(site.pc)
    }

    fn line(&self, site: Site) -> Option<u16> {
        self.vm_method(site.method).line_at(site.pc)
    }

    fn local_name(&self, site: Site, register: u16) -> Option<&'static str> {
        let method = self.vm_method(site.method);
        let code = method.code().filter(|code| (site.pc as usize) < code.insts.len())?;
        let slot = code.local_slot(register)?;
        let offset = code.bytecode_offset(site.pc);
        let read = || method.bytecode()?.local_variables(&method.class().file()?.pool).ok();
        let locals = self.local_variables.get(site.method, || read().unwrap_or_default().into());
        let is_in_scope = |local: &LocalVariable| offset.wrapping_sub(local.start) < local.length;
        locals.iter().find(|local| local.index == slot && is_in_scope(local)).map(|local| local.name)
    }

    fn outline(&self, method: MethodId) -> MethodOutline {
        let method = self.vm_method(method);
        let read = || {
            let code = method.bytecode()?;
            let pool = &method.class().file()?.pool;
            let lines: Vec<u16> = code.line_numbers(pool).ok()?.iter().map(|entry| entry.line).collect();
            Some((lines, disassemble(&code, pool).ok()?))
        };
        let (mut lines, bytecode) = read().unwrap_or_default();
        lines.sort_unstable();
        lines.dedup();
        let package = method.class().name().rsplit_once('/').map_or("", |(package, _)| package).to_owned();
        MethodOutline { name: names::method_name(method), package, file: names::source_file(method), lines, bytecode }
    }

    fn dependencies(&self) -> Vec<String> {
        self.describe_dependencies()
    }
}

//! The VM's answers to a dump's questions: source lines, bytecode and the names of local variables.

use std::rc::Rc;

use crease_classfile::attributes::LocalVariable;

use super::{Memo, Window};
use crate::ir::{Graph, MethodId, Scope, Site};
use crate::watch::{MethodOutline, Sources};
use crate::watcher::InlinedCall;

pub(super) type LocalVariables = Memo<MethodId, Rc<[LocalVariable<'static>]>>;

impl Window {
    pub fn inlined_calls(&self, graph: &Graph) -> Vec<InlinedCall> {
        let inlined = |scope: &Scope| {
            let outermost = graph.call_chain(scope.caller?).last()?;
            Some(InlinedCall { callee: self.vm_method(scope.method), pc: outermost.pc })
        };
        graph.scopes.values().filter_map(inlined).collect()
    }
}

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
        MethodOutline::read(method.class().name(), method.name(), method.class().file(), method.bytecode())
    }

    fn dependencies(&self) -> Vec<String> {
        self.describe_dependencies()
    }
}

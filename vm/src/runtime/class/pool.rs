//! The run-time constant pool: resolving each kind of entry, and remembering the outcome (JVMS 5.4.3).

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crease_classfile::{Constant, ConstantPool, FieldType};
use rustc_hash::FxHashMap;

use super::link::{self, ClassSource, Failure, Peek};
use super::tables::{Table, TableSlot};
use super::{CallTarget, Class, Field, Method};
use crate::base::locks::{Lock, rank};
use crate::base::stats::Count;
use crate::heap::{Root, Value};
use crate::layout::Arena;
use crate::layout::code::{Inst, InvokeKind, Kind, Pc};
use crate::runtime::jdk::strings;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result, invoke};

pub(super) struct Pool {
    /// By pool index: the id of a `Class` or `String` entry.
    ids: Box<[u16]>,
    /// By the id of a `Class` entry: whether it has resolved before, and so has passed its checks.
    is_checked: Box<[AtomicBool]>,
    types: Table,
    strings: Table,
    /// By pool index, for the other kinds of entry.
    resolved: Box<[OnceLock<Box<Resolved>>]>,
    /// Each `invokedynamic` instruction is linked on its own.
    call_sites: Lock<rank::Leaf, FxHashMap<Site, CallTarget>>,
    /// The `LinkageError` that each failed entry throws from then on.
    failures: Lock<rank::FailedLinks, FxHashMap<Site, Root>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Site {
    Entry(u16),
    Instruction(&'static Method, Pc),
}

#[derive(Clone, Copy)]
enum Resolved {
    Field(&'static Field),
    /// With the class that the reference names.
    Method(&'static Class, &'static Method),
    /// A signature-polymorphic method, linked for one descriptor.
    Polymorphic(CallTarget),
    Number(Kind, u64),
    Object(Option<Root>),
}

impl Pool {
    fn new(arena: &Arena, constants: &ConstantPool<'static>) -> Pool {
        let mut types = Vec::new();
        let mut strings = Vec::new();
        let text = |index| constants.text(index).expect("checked by the parser").bytes();
        for (index, constant) in constants.iter() {
            match *constant {
                Constant::Class { name } => types.push((text(name), index)),
                Constant::String { text: content } => strings.push((text(content), index)),
                _ => {}
            }
        }
        let mut ids = vec![0; constants.len()];
        arena.add_weight(size_of::<Pool>() + constants.len() * size_of::<Resolved>());
        Pool {
            is_checked: types.iter().map(|_| AtomicBool::new(false)).collect(),
            types: Table::new(arena, types, &mut ids),
            strings: Table::new(arena, strings, &mut ids),
            ids: ids.into(),
            resolved: (0..constants.len()).map(|_| OnceLock::new()).collect(),
            call_sites: Lock::default(),
            failures: Lock::default(),
        }
    }
}

impl Class {
    /// The constant pool of a class that has a class file.
    #[inline]
    pub fn constants(&self) -> &'static ConstantPool<'static> {
        &self.file.expect("only classes with code have a pool").pool
    }

    #[inline]
    fn pool(&self) -> &Pool {
        self.pool.get_or_init(|| Box::new(Pool::new(self.arena(), self.constants())))
    }

    /// The slot and id of a `Class` or `String` entry. The slot points to a class record, or to a root cell.
    #[inline]
    pub(crate) fn table_slot(&self, index: u16) -> (&'static TableSlot, u16) {
        let pool = self.pool();
        let id = pool.ids[usize::from(index)];
        let table =
            if let Some(Constant::Class { .. }) = self.constants().get(index) { &pool.types } else { &pool.strings };
        (table.slot(id), id)
    }

    /// Resolves a `Class` entry.
    pub(crate) fn resolve_class(&'static self, thread: &mut Thread, index: u16) -> Result<&'static Class> {
        let (slot, id) = self.table_slot(index);
        if let Some(address) = slot.probe(id) {
            thread.count(Count::TypeHits);
            // SAFETY: the type table holds only records.
            return Ok(unsafe { Class::at(address) });
        }
        thread.count(Count::TypeMisses);
        let is_checked = &self.pool().is_checked[usize::from(id)];
        let earlier = || {
            let name = self.constants().class_name(index).ok().filter(|_| is_checked.load(Relaxed))?;
            if self.names_itself(name) { Some(self) } else { self.loader.loaded(name) }
        };
        let bind = |found: Option<_>| {
            if found.is_some() {
                is_checked.store(true, Relaxed);
            }
            found.or_else(earlier)
        };
        let class = match earlier() {
            Some(class) => class,
            None => self.attempt(thread, Site::Entry(index), |thread| self.link_class(thread, index), bind)?,
        };
        slot.fill(id, class.address());
        Ok(class)
    }

    /// What a `Class` entry resolves to, if that needs no loading and does not fail.
    pub fn peek_class(&'static self, index: u16) -> Option<&'static Class> {
        let failed = self.pool().failures.lock().contains_key(&Site::Entry(index));
        self.link_class(&mut Peek, index).ok().filter(|_| !failed)
    }

    /// The class that a type in one of this class's descriptors stands for, if it is loaded.
    pub fn peek_type(&self, ty: FieldType<'_>) -> Option<&'static Class> {
        self.loader.loaded_type(ty)
    }

    fn link_class(&'static self, source: &mut impl ClassSource, index: u16) -> Result<&'static Class, Failure> {
        let name = self.constants().class_name(index)?;
        let class = if self.names_itself(name) { self } else { source.find(self.loader, name)? };
        if !class.element().is_visible_to(self) {
            return Err(Failure::Inaccessible { class, accessor: self });
        }
        Ok(class)
    }

    /// A hidden class is in no dictionary, but can name itself.
    fn names_itself(&self, name: &str) -> bool {
        self.file.is_some_and(|file| file.name() == name)
    }

    /// Resolves a `String` entry.
    pub(crate) fn resolve_string(&self, thread: &Thread, index: u16) -> Root {
        let (slot, id) = self.table_slot(index);
        if let Some(cell) = slot.probe(id) {
            thread.count(Count::StringHits);
            // SAFETY: the string table holds only interned strings' roots, which last as long as the class.
            return unsafe { Root::at(cell) };
        }
        thread.count(Count::StringMisses);
        let root = strings::literal(self, self.constants().string(index).expect("the caller saw a string"));
        slot.fill(id, root.address());
        root
    }

    pub(crate) fn resolve_field(&'static self, thread: &mut Thread, index: u16) -> Result<&'static Field> {
        let resolved = self.remember(thread, index, |thread| {
            let member = self.constants().member_ref(index)?;
            let named = self.resolve_class(thread, member.class_index)?;
            Ok(Resolved::Field(link::link_field(thread, Some(self), named, member.name, member.descriptor)?))
        })?;
        if let Resolved::Field(field) = resolved { Ok(field) } else { Err(thread.throw(Error::Verify, "not a field")) }
    }

    /// What a field instruction of `method` uses, if linking it needs no loading and does not fail.
    pub fn peek_field(method: &'static Method, pc: Pc) -> Option<&'static Field> {
        let class = method.class();
        let inst = method.code()?.inst(pc);
        let member = class.constants().member_ref(link::field_index(inst)?).ok()?;
        let named = class.peek_class(member.class_index)?;
        let field = link::link_field(&mut Peek, Some(class), named, member.name, member.descriptor).ok()?;
        link::check_field_use(method, inst, field).ok().map(|()| field)
    }

    /// Links the field instruction at `pc`, and initialises the class of a static field.
    pub(crate) fn link_field_site(thread: &mut Thread, method: &'static Method, inst: &Inst) -> Result<&'static Field> {
        let field = method.class().resolve_field(thread, link::field_index(inst).expect("a field instruction"))?;
        link::check_field_use(method, inst, field).map_err(|failure| failure.throw(thread))?;
        if field.is_static() {
            field.class().initialise(thread)?;
        }
        Ok(field)
    }

    /// Links the call at `pc`, and initialises the class of a static method.
    pub(crate) fn link_call(
        thread: &mut Thread,
        method: &'static Method,
        pc: Pc,
        kind: InvokeKind,
        index: u16,
    ) -> Result<CallTarget> {
        let class = method.class();
        let target = match kind {
            InvokeKind::Dynamic => class.link_call_site(thread, Site::Instruction(method, pc), index)?,
            _ => {
                let resolved = class.remember(thread, index, |thread| class.link_method_entry(thread, kind, index))?;
                class.call_target(kind, resolved).map_err(|failure| failure.throw(thread))?
            }
        };
        if target.method.is_static() {
            target.method.class().initialise(thread)?;
        }
        Ok(target)
    }

    /// Where the call at `pc` of `method` goes, if linking it needs no loading and does not fail. The class of a
    /// static method may not be initialised yet.
    pub fn peek_call(method: &'static Method, pc: Pc) -> Option<CallTarget> {
        let class = method.class();
        let &Inst::Invoke { kind, index, .. } = method.code()?.inst(pc) else { return None };
        if kind == InvokeKind::Dynamic {
            return class.pool().call_sites.lock().get(&Site::Instruction(method, pc)).copied();
        }
        let resolved = class.remembered(index).or_else(|| {
            let member = class.constants().member_ref(index).ok()?;
            let named = class.peek_class(member.class_index)?;
            link::check_reference_kind(class, index, named, false).ok()?;
            if let Some(linker) =
                invoke::linker_method(named, member.name, member.descriptor).filter(|_| class.is_boot())
            {
                return Some(Resolved::Polymorphic(CallTarget::direct(linker)));
            }
            let found = link::link_method(&mut Peek, Some(class), named, member.name, member.descriptor).ok()?;
            (!invoke::is_polymorphic(named, member.name)).then_some(Resolved::Method(named, found))
        })?;
        class.call_target(kind, resolved).ok()
    }

    fn link_method_entry(
        &'static self,
        thread: &mut Thread,
        kind: InvokeKind,
        index: u16,
    ) -> Result<Resolved, Failure> {
        let member = self.constants().member_ref(index)?;
        let named = self.resolve_class(thread, member.class_index)?;
        link::check_reference_kind(self, index, named, matches!(kind, InvokeKind::Virtual | InvokeKind::Interface))?;
        if invoke::is_polymorphic(named, member.name) {
            return Ok(Resolved::Polymorphic(invoke::link_polymorphic(
                thread,
                self,
                named,
                member.name,
                member.descriptor,
            )?));
        }
        Ok(Resolved::Method(named, link::link_method(thread, Some(self), named, member.name, member.descriptor)?))
    }

    fn call_target(&'static self, kind: InvokeKind, resolved: Resolved) -> Result<CallTarget, Failure> {
        match resolved {
            Resolved::Polymorphic(target) => Ok(target),
            Resolved::Method(named, method) => CallTarget::of(self, kind, named, method),
            _ => Err(Failure::Error(Error::Verify, "not a method".into())),
        }
    }

    fn link_call_site(&'static self, thread: &mut Thread, site: Site, index: u16) -> Result<CallTarget> {
        let sites = &self.pool().call_sites;
        if let Some(target) = sites.lock().get(&site) {
            return Ok(*target);
        }
        let bind = |linked| match linked {
            Some(target) => Some(*sites.lock().entry(site).or_insert(target)),
            None => sites.lock().get(&site).copied(),
        };
        self.attempt(thread, site, |thread| Ok(invoke::link_call_site(thread, self, index)?), bind)
    }

    /// Resolves any loadable entry.
    pub(crate) fn resolve_constant<'s>(&'static self, thread: &mut Thread<'s>, index: u16) -> Result<Value<'s>> {
        let resolved = match self.constants().get(index) {
            Some(Constant::Integer(value)) => return Ok(Value::Int(*value)),
            Some(Constant::Long(value)) => return Ok(Value::Long(*value)),
            Some(Constant::Float(value)) => return Ok(Value::Float(*value)),
            Some(Constant::Double(value)) => return Ok(Value::Double(*value)),
            Some(Constant::Class { .. }) => return Ok(self.resolve_class(thread, index)?.mirror().into()),
            Some(Constant::String { .. }) => return Ok(self.resolve_string(thread, index).handle().into()),
            _ => self.remember(thread, index, |thread| {
                Ok(match invoke::resolve_constant(thread, self, index)? {
                    Value::Ref(object) => Resolved::Object(object.map(|object| self.unit.keep(object.get(thread)))),
                    number => Resolved::Number(number.kind().expect("no constant is void"), number.bits(thread)),
                })
            })?,
        };
        match resolved {
            // SAFETY: a number's bits are valid at any time.
            Resolved::Number(kind, bits) => Ok(unsafe { Value::from_bits(thread, Some(kind), bits) }),
            Resolved::Object(root) => Ok(root.map(Root::handle).into()),
            _ => Err(thread.throw(Error::Verify, "not a loadable constant")),
        }
    }

    /// The value of a method type, method handle or dynamic constant that has been resolved: its bits, or its root.
    pub(crate) fn resolved_constant(&self, index: u16) -> Option<Result<u64, Root>> {
        match self.remembered(index)? {
            Resolved::Number(_, bits) => Some(Ok(bits)),
            Resolved::Object(root) => Some(root.map_or(Ok(0), Err)),
            _ => None,
        }
    }

    #[inline]
    fn remembered(&self, index: u16) -> Option<Resolved> {
        self.pool().resolved.get(usize::from(index))?.get().map(|resolved| **resolved)
    }

    /// Resolves an entry once.
    fn remember(
        &self,
        thread: &mut Thread,
        index: u16,
        resolve: impl FnOnce(&mut Thread) -> Result<Resolved, Failure>,
    ) -> Result<Resolved> {
        if let Some(resolved) = self.remembered(index) {
            return Ok(resolved);
        }
        let bind = |resolved| match resolved {
            Some(resolved) => Some(**self.pool().resolved[usize::from(index)].get_or_init(|| Box::new(resolved))),
            None => self.remembered(index),
        };
        self.attempt(thread, Site::Entry(index), resolve, bind)
    }

    /// Runs a resolution. Threads may race, and the first outcome holds for all, be it a result or a `LinkageError`.
    /// `bind` is offered this thread's result, if it has one. It keeps the first that it gets, and returns that.
    fn attempt<T: Copy>(
        &self,
        thread: &mut Thread,
        site: Site,
        resolve: impl FnOnce(&mut Thread) -> Result<T, Failure>,
        bind: impl FnOnce(Option<T>) -> Option<T>,
    ) -> Result<T> {
        let failures = &self.pool().failures;
        let earlier = failures.lock().get(&site).copied();
        if let Some(error) = earlier {
            return Err(thread.throw_again(error.handle()));
        }
        let result = thread.scope(resolve).map_err(|failure| failure.throw(thread));
        if result.is_err() && !thread.is_throwing(Error::Linkage) {
            return result;
        }
        let mut failures = failures.lock();
        if let Some(error) = failures.get(&site).copied() {
            drop(failures);
            return Err(thread.throw_again(error.handle()));
        }
        if let Some(first) = bind(result.as_ref().ok().copied()) {
            thread.clear_exception();
            return Ok(first);
        }
        failures.insert(site, self.unit.keep(thread.exception().expect("it is throwing")));
        result
    }
}

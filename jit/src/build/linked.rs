//! Translates the instructions that name a class, field, method or constant, when that is already linked.

use crease_classfile::ops::BinaryOp;
use crease_classfile::{BasicType, Constant as PoolEntry, FieldType};
use crease_vm::class::{CallTarget, Class, Dispatch, Field, Hints, Method};
use crease_vm::code::{Inst, Pc, Reg};
use crease_vm::compiler::{Constant, ObjectConstant, Resume};

use super::Builder;
use crate::ir::{Lookup, Null, Op, Place, Test, Type, Value};

/// Whether [`Builder::translate_linked`] would succeed.
pub(crate) fn can_link(method: &'static Method, pc: Pc) -> bool {
    let own = method.class();
    method.code().is_some_and(|code| match *code.inst(pc) {
        Inst::LoadConstant { index, .. } => Constant::of_pool_entry(own, index).is_some(),
        Inst::New { index, .. } => ready_class(own, index).is_some(),
        Inst::NewObjectArray { index, .. } => own.peek_class(index).and_then(Class::peek_array_class).is_some(),
        Inst::CheckCast { index, .. } | Inst::InstanceOf { index, .. } => own.peek_class(index).is_some(),
        Inst::Invoke { .. } => ready_call(method, pc).is_some(),
        _ => ready_field(method, pc).is_some(),
    })
}

/// The class of a `new`.
fn ready_class(own: &'static Class, index: u16) -> Option<&'static Class> {
    own.peek_class(index).filter(|class| class.is_initialised() && class.inline_instance_size().is_some())
}

fn ready_field(method: &'static Method, pc: Pc) -> Option<&'static Field> {
    Class::peek_field(method, pc).filter(|field| !field.is_static() || field.class().is_initialised())
}

fn ready_call(method: &'static Method, pc: Pc) -> Option<CallTarget> {
    Class::peek_call(method, pc).filter(|target| !target.method.is_static() || target.method.class().is_initialised())
}

impl Builder<'_> {
    /// `None`, with nothing emitted, if the VM would have to load, link or initialise something first.
    pub(super) fn translate_linked(&mut self, inst: &Inst, ty: Type) -> Option<Value> {
        let own = self.method.class();
        Some(match *inst {
            Inst::LoadConstant { index, .. } => {
                let constant = Constant::of_pool_entry(own, index)?;
                match own.constants().get(index)? {
                    PoolEntry::Class { .. } | PoolEntry::String { .. } => {
                        self.emit_throwing(Op::Literal(own, index), ty, &[])
                    }
                    _ => self.graph.embed(ty, constant),
                }
            }
            Inst::GetField { object, .. } => self.load_field(self.field()?, Some(object)),
            Inst::GetStatic { .. } => self.load_field(self.field()?, None),
            Inst::PutField { object, value, .. } => self.store_field(self.field()?, Some(object), value),
            Inst::PutStatic { value, .. } => self.store_field(self.field()?, None, value),
            Inst::New { index, .. } => self.emit_throwing(Op::New(ready_class(own, index)?), ty, &[]),
            Inst::NewObjectArray { index, length, .. } => {
                self.new_array(own.peek_class(index)?.peek_array_class()?, length)
            }
            Inst::CheckCast { object, index } => {
                let args = [self.get(object), self.graph.class(own.peek_class(index)?)];
                self.check(Test::Instance(Null::Passes, Lookup::General).holds(), &args);
                args[0]
            }
            Inst::InstanceOf { object, index, .. } => {
                let before = self.state(Resume::Before);

                let args = [self.get(object), self.graph.class(own.peek_class(index)?)];
                let test = self.emit(Op::Test(Test::Instance(Null::Fails, Lookup::General).holds()), ty, &args);
                self.graph.states_before.insert(test, before);
                test
            }
            Inst::Invoke { ref args, .. } => self.call(args, ty)?,
            _ => return None,
        })
    }

    fn field(&self) -> Option<&'static Field> {
        ready_field(self.method, self.pc)
    }

    fn load_field(&mut self, field: &'static Field, object: Option<Reg>) -> Value {
        let object = object.map(|object| self.non_null(object));
        let value = self.emit(Op::Load(Place::Field(field)), field.ty().into(), object.as_slice());
        self.declare(value, field.class(), FieldType::parse(field.descriptor()).expect("the class file was checked"));
        value
    }

    fn store_field(&mut self, field: &'static Field, object: Option<Reg>, value: Reg) -> Value {
        let mut args = Vec::from_iter(object.map(|object| self.non_null(object)));
        let mut value = self.get(value);
        if field.ty() == BasicType::Boolean {
            let one = self.graph.constant(Type::Int, 1);
            value = self.emit(Op::Binary(BinaryOp::And), Type::Int, &[value, one]);
        }
        args.push(value);
        let store = self.emit(Op::Store(Place::Field(field)), Type::Void, &args);
        if field.is_volatile() {
            self.emit(Op::Fence { full: true }, Type::Void, &[]);
        }
        store
    }

    fn call(&mut self, registers: &[Reg], ty: Type) -> Option<Value> {
        let target = ready_call(self.method, self.pc)?;
        let callee = target.method;
        let mut args = self.values(registers);
        if callee.hints().contains(Hints::BLACKHOLE) {
            return Some(self.emit(Op::Blackhole, Type::Void, &args));
        }
        args.extend(target.appendix.map(|appendix| self.graph.object(ObjectConstant::in_root(appendix))));
        if !callee.is_static() {
            self.check_not_null(args[0]);
        }
        // An interface call checks for its method's own interface, but only as a guard.
        let must_branch = matches!(target.dispatch, Dispatch::Interface(_)) && self.has_thrown();
        if let Some(interface) = target.required_interface.or(must_branch.then(|| callee.class())) {
            let interface = self.graph.class(interface);
            self.check(Test::Instance(Null::Impossible, Lookup::General).holds(), &[args[0], interface]);
        }
        let call = self.emit_throwing(Op::Call(callee, target.dispatch), ty, &args);
        self.declare(call, callee.class(), callee.signature().return_type());
        Some(call)
    }
}

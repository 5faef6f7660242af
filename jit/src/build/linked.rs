//! Translates the instructions that name a class, field, method or constant, when that is already linked.

use crease_classfile::ops::BinaryOp;
use crease_classfile::{BasicType, Constant as PoolEntry};
use crease_vm::class::{CallTarget, Class, Field, Hints, Method};
use crease_vm::code::{Inst, Pc, Reg};
use crease_vm::compiler::Constant;

use super::Builder;
use crate::ir::{
    ClassId, Dispatch, Facts, Lookup, Null, Op, Order, Place, RefFacts, Resume, Test, Trap, Type, Value, View,
};
use crate::window::dispatch_of;

/// Whether [`Builder::translate_linked`] would succeed in a new compilation.
pub(crate) fn can_link(method: &'static Method, pc: Pc) -> bool {
    let own = method.class();
    let is_ready = |class: &Class, is_static: bool| !is_static || class.is_initialised();
    method.code().is_some_and(|code| match *code.inst(pc) {
        Inst::LoadConstant { index, .. } => Constant::of_pool_entry(own, index).is_some(),
        Inst::New { index, .. } => {
            own.peek_class(index).is_some_and(|class| class.is_initialised() && class.inline_instance_size().is_some())
        }
        Inst::NewObjectArray { index, .. } => own.peek_class(index).and_then(Class::peek_array_class).is_some(),
        Inst::CheckCast { index, .. } | Inst::InstanceOf { index, .. } => own.peek_class(index).is_some(),
        Inst::Invoke { .. } => Class::peek_call(method, pc)
            .is_some_and(|CallTarget { method, .. }| is_ready(method.class(), method.is_static())),
        _ => Class::peek_field(method, pc).is_some_and(|field| is_ready(field.class(), field.is_static())),
    })
}

impl Builder<'_> {
    /// `None`, with nothing emitted, if the VM would have to load, link or initialise something first.
    pub(super) fn translate_linked(&mut self, inst: &Inst, ty: Type) -> Option<Value> {
        let own = self.method.class();
        Some(match *inst {
            Inst::LoadConstant { index, .. } => {
                let owner = self.window.class_id(own);
                let constant = self.window.literal(owner, index)?;
                match own.constants().get(index)? {
                    PoolEntry::Class { .. } | PoolEntry::String { .. } => {
                        self.emit_throwing(Op::Literal(owner, index), ty, &[])
                    }
                    _ => self.graph.embed(ty, constant),
                }
            }
            Inst::GetField { object, .. } => self.load_field(self.field()?, Some(object)),
            Inst::GetStatic { .. } => self.load_field(self.field()?, None),
            Inst::PutField { object, value, .. } => self.store_field(self.field()?, Some(object), value),
            Inst::PutStatic { value, .. } => self.store_field(self.field()?, None, value),
            Inst::New { index, .. } => {
                let class = self.pool_class(index)?;
                if !self.window.is_initialised(class) || self.window.class(class).instance_size.is_none() {
                    return None;
                }
                self.emit_throwing(Op::New(class), ty, &[])
            }
            Inst::NewObjectArray { index, length, .. } => {
                self.new_array(self.window.array_of(self.pool_class(index)?)?, length)
            }
            Inst::CheckCast { object, index } | Inst::InstanceOf { object, index, .. }
                if self.pool_class(index).is_none() && self.may_assume(Trap::TypeProfile) =>
            {
                // Testing any object would have loaded the class.
                let args = [self.get(object), self.graph.constant(Type::Ref, 0)];
                self.emit(Op::Guard(Test::Equal.holds(), Trap::TypeProfile), Type::Void, &args);
                if matches!(inst, Inst::CheckCast { .. }) { args[1] } else { self.graph.constant(ty, 0) }
            }
            Inst::CheckCast { object, index } => {
                let args = [self.get(object), self.graph.class(self.pool_class(index)?)];
                self.check(Test::Instance(Null::Passes, Lookup::General).holds(), &args);
                args[0]
            }
            Inst::InstanceOf { object, index, .. } => {
                let before = self.state(Resume::Before);

                let args = [self.get(object), self.graph.class(self.pool_class(index)?)];
                let test = self.emit(Op::Test(Test::Instance(Null::Fails, Lookup::General).holds()), ty, &args);
                self.graph.states_before.insert(test, before);
                test
            }
            Inst::Invoke { ref args, .. } => self.call(args, ty)?,
            _ => return None,
        })
    }

    fn pool_class(&self, index: u16) -> Option<ClassId> {
        self.window.linked_class(self.method.class(), index).map(|class| self.window.class_id(class))
    }

    /// A static member can be used once its class is initialised.
    fn is_ready(&self, class: &'static Class, is_static: bool) -> bool {
        !is_static || self.window.is_initialised(self.window.class_id(class))
    }

    fn field(&self) -> Option<&'static Field> {
        let field = self.window.linked_field(self.graph.site(self.pos()))?;
        self.is_ready(field.class(), field.is_static()).then_some(field)
    }

    fn load_field(&mut self, field: &'static Field, object: Option<Reg>) -> Value {
        let object = object.map(|object| self.non_null(object));
        let order = if field.is_volatile() { Order::Volatile } else { Order::Plain };
        let field = self.window.field_id(field);
        let value = self.emit(Op::Load(Place::Field(field), order), field.ty.into(), object.as_slice());
        if field.ty == BasicType::Reference {
            self.graph.declared[value] = Facts::Ref(RefFacts::declared(self.window.declared_class(field), self.window));
        }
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
        let order = if field.is_volatile() {
            Order::Volatile
        } else if field.is_final() && !field.is_static() {
            Order::Final
        } else {
            Order::Plain
        };
        self.emit(Op::Store(Place::Field(self.window.field_id(field)), order), Type::Void, &args)
    }

    fn call(&mut self, registers: &[Reg], ty: Type) -> Option<Value> {
        let target = self.window.linked_call(self.graph.site(self.pos()))?;
        let callee = target.method;
        if !self.is_ready(callee.class(), callee.is_static()) {
            return None;
        }
        let dispatch = dispatch_of(target.dispatch);
        let mut args = self.values(registers);
        if callee.hints().contains(Hints::BLACKHOLE) {
            return Some(self.emit(Op::Blackhole, Type::Void, &args));
        }
        if let Some(appendix) = self.window.appendix(&target) {
            args.push(self.graph.object(appendix));
        }
        if !callee.is_static() {
            self.check_not_null(args[0]);
        }
        // An interface call checks for its method's own interface, but only as a guard.
        let must_branch = dispatch == Dispatch::Interface && self.has_thrown();
        if let Some(interface) = target.required_interface.or(must_branch.then(|| callee.class())) {
            let interface = self.class_constant(interface);
            self.check(Test::Instance(Null::Impossible, Lookup::General).holds(), &[args[0], interface]);
        }
        let call = self.emit_throwing(Op::Call(self.window.method_id(callee), dispatch), ty, &args);
        self.declare(call, callee.class(), callee.signature().return_type());
        Some(call)
    }
}

//! Checks and throws. Until an instruction has thrown, its checks are guards and its handlers are left out: the
//! interpreter does the throwing, and notes it. After that they are compiled like any other code, out of line.

use crease_vm::code::Inst;

use super::Builder;
use crate::ir::{ClassId, Cond, Exit, Lookup, Null, Op, Test, Trap, Type, Value, View};

impl Builder<'_> {
    pub(super) fn has_thrown(&self) -> bool {
        self.throws[self.pc as usize]
    }

    /// The handlers of an instruction that throws often are worth inlining into.
    fn throw_frequency(&self) -> f32 {
        const OFTEN: u8 = 16;
        const SHARE: f32 = 0.08;
        if self.profile.trap_count(self.pc, Trap::Exception) >= OFTEN { self.frequency() * SHARE } else { 0.0 }
    }

    /// Goes on where `cond` holds. Where it does not, the current instruction throws.
    pub(super) fn check(&mut self, cond: Cond, args: &[Value]) {
        if !self.has_thrown() {
            self.emit(Op::Guard(cond, Trap::Exception), Type::Void, args);
            return;
        }
        let class = self.failure_class(cond, args[0]);
        let rate = if class.is_some() { self.throw_frequency() } else { 0.0 };
        let [passed, failed] = self.fork(Op::Branch(cond), args, [self.frequency(), rate]);
        self.block = failed;
        if let Some(class) = class {
            let operands = self.operands();
            let exception = self.emit(Op::Failure(class), Type::Ref, &operands);
            self.throw(exception);
        } else {
            self.execute(Type::Void);
            self.emit(Op::Unreachable, Type::Void, &[]);
        }
        self.block = passed;
    }

    /// What the current instruction throws when this check of `subject` fails.
    fn failure_class(&self, cond: Cond, subject: Value) -> Option<ClassId> {
        let descriptor = match (cond.test, self.code.inst(self.pc)) {
            (Test::Equal, _) if self.graph[subject].ty == Type::Ref => "Ljava/lang/NullPointerException;",
            (Test::Equal, _) => "Ljava/lang/ArithmeticException;",
            (Test::Below, _) => "Ljava/lang/ArrayIndexOutOfBoundsException;",
            (_, Inst::CheckCast { .. }) => "Ljava/lang/ClassCastException;",
            _ => return None,
        };
        self.window.boot_class(descriptor)
    }

    fn operands(&mut self) -> Vec<Value> {
        let mut operands = Vec::new();
        self.code.inst(self.pc).for_each_use(|reg| operands.push(self.get(reg)));
        operands
    }

    pub(super) fn check_not_null(&mut self, object: Value) {
        if Some(object) != self.this {
            let null = self.graph.constant(Type::Ref, 0);
            self.check(Test::Equal.fails(), &[object, null]);
        }
    }

    /// Has the VM run the current instruction.
    pub(super) fn execute(&mut self, ty: Type) -> Value {
        let operands = self.operands();
        self.emit_throwing(Op::Execute, ty, &operands)
    }

    pub(super) fn emit_throwing(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let node = self.emit(op, ty, args);
        if self.has_thrown() {
            let [completed, threw] = self.fork(Op::Catch, &[], [self.frequency(), self.throw_frequency()]);
            self.block = threw;
            let exception = self.emit(Op::TakeException, Type::Ref, &[]);
            self.throw(exception);
            self.block = completed;
        }
        node
    }

    /// Ends the current block by finding the handler.
    pub(super) fn throw(&mut self, exception: Value) {
        for handler in self.code.handlers_at(self.pc) {
            let mut unmatched = None;
            if let Some(index) = handler.catch_type {
                let Some(class) = self.window.linked_class(self.method.class(), index) else {
                    let first_time = !self.profile.has_trapped(self.pc, Trap::Unlinked);
                    self.emit(Op::DeoptThrowing(first_time.then_some(Trap::Unlinked)), Type::Void, &[exception]);
                    return;
                };
                let args = [exception, self.class_constant(class)];
                let test = Test::Instance(Null::Impossible, Lookup::General);
                let [matched, other] = self.fork(Op::Branch(test.holds()), &args, [self.frequency() / 2.0; 2]);
                self.block = matched;
                unmatched = Some(other);
            }
            let register = usize::from(handler.exception.index);
            let overwritten = self.registers[register].replace(exception);
            self.go_to(handler.target);
            self.registers[register] = overwritten;
            let Some(unmatched) = unmatched else { return };
            self.block = unmatched;
        }
        self.exits.throws.push(Exit { block: self.block, value: Some(exception), pos: self.pos() });
    }
}

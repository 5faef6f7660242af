//! Translates the instructions that name nothing in the constant pool.

use crease_classfile::BasicType;
use crease_classfile::ops::{Condition, Kind};
use crease_vm::class::Class;
use crease_vm::code::{Inst, Operand, Pc, Reg};

use super::{Builder, frequency};
use crate::ir::{
    Block, BranchProfile, ClassId, Cond, Exit, Graph, Lookup, Null, Op, Order, Place, Property, Test, Trap, Type,
    Value, View,
};

impl Builder<'_> {
    pub(super) fn translate_until(&mut self, end: Pc) {
        for pc in self.pc..end {
            self.move_to(pc);
            let inst = self.code.inst(pc);
            if self.translate_jump(inst) {
                return;
            }
            let result = self.translate(inst);
            if let Some(dst) = inst.dst() {
                self.set(dst, result);
            }
        }
        self.go_to(end);
    }

    /// Translates an instruction that ends its region, and says whether this is one.
    fn translate_jump(&mut self, inst: &Inst) -> bool {
        match *inst {
            _ if !self.profile.was_reached(self.pc) && self.may_assume(Trap::Unreached) => {
                self.deoptimise(Trap::Unreached)
            }
            Inst::Goto { target } => self.go_to(target),
            Inst::Branch { condition, a, b, target } => self.branch(condition, a, b, target),
            Inst::Switch { value, ref cases, default } => self.switch(value, cases, default),
            Inst::Return { value } => {
                let value = value.map(|value| self.get(value));
                self.exits.returns.push(Exit { block: self.block, value, pos: self.pos() });
            }
            Inst::Throw { .. } if !self.has_thrown() => self.deoptimise(Trap::Exception),
            Inst::Throw { exception } => {
                let exception = self.non_null(exception);
                self.throw(exception);
            }
            _ => return false,
        }
        true
    }

    fn deoptimise(&mut self, trap: Trap) {
        self.emit(Op::Deopt(trap), Type::Void, &[]);
    }

    fn translate(&mut self, inst: &Inst) -> Value {
        let ty = inst.dst().map_or(Type::Void, |dst| dst.kind.into());
        match *inst {
            Inst::Const { bits, .. } => self.graph.constant(ty, bits as i64),
            Inst::Move { src, .. } => self.get(src),
            Inst::Unary { op, src, .. } => {
                let operand = self.get(src);
                self.emit(Op::Unary(op), ty, &[operand])
            }
            Inst::Binary { op, a, b, .. } => {
                let args = [self.get(a), self.operand(b, Op::Binary(op).second_operand_type(a.kind.into()))];
                if op.can_throw(a.kind) {
                    let zero = self.graph.constant(ty, 0);
                    self.check(Test::Equal.fails(), &[args[1], zero]);
                }
                self.emit(Op::Binary(op), ty, &args)
            }
            Inst::LoadOwnClass { .. } => {
                self.graph.object(self.window.mirror(self.window.class_id(self.method.class())))
            }
            Inst::ArrayLength { array, .. } => {
                let array = self.non_null(array);
                self.property(Property::Length, array)
            }
            Inst::ArrayLoad { element, array, position, .. } => {
                let address = self.element(array, position);
                self.emit(Op::Load(Place::Element(element), Order::Plain), ty, &address)
            }
            Inst::ArrayStore { element, array, position, value } => self.store_element(element, array, position, value),
            Inst::NewPrimitiveArray { element, length, .. } => {
                self.new_array(self.window.class_id(Class::primitive_array(element)), length)
            }
            Inst::MonitorEnter { object } => self.monitor(Op::MonitorEnter, object),
            Inst::MonitorExit { object } => self.monitor(Op::MonitorExit, object),
            _ => self.translate_linked(inst, ty).unwrap_or_else(|| self.execute(ty)),
        }
    }

    fn operand(&mut self, operand: Operand, ty: Type) -> Value {
        match operand {
            Operand::Reg(reg) => self.get(reg),
            Operand::Imm(value) => self.graph.constant(ty, value.into()),
        }
    }

    pub(super) fn non_null(&mut self, reg: Reg) -> Value {
        let object = self.get(reg);
        self.check_not_null(object);
        object
    }

    fn property(&mut self, property: Property, owner: Value) -> Value {
        self.emit(Op::Property(property), property.ty(), &[owner])
    }

    fn element(&mut self, array: Reg, position: Reg) -> [Value; 2] {
        let array = self.non_null(array);
        let index = self.get(position);
        let length = self.property(Property::Length, array);
        self.check(Test::Below.holds(), &[index, length]);
        [array, index]
    }

    fn store_element(&mut self, element: BasicType, array: Reg, position: Reg, value: Reg) -> Value {
        let [array, index] = self.element(array, position);
        let value = self.get(value);
        if element == BasicType::Reference {
            let class = self.property(Property::ClassOf, array);
            let component = self.property(Property::Component, class);
            self.check(Test::Instance(Null::Passes, Lookup::General).holds(), &[value, component]);
        }
        let element = if element == BasicType::Byte { BasicType::Boolean } else { element };
        self.emit(Op::Store(Place::Element(element), Order::Plain), Type::Void, &[array, index, value])
    }

    pub(super) fn new_array(&mut self, class: ClassId, length: Reg) -> Value {
        let length = self.get(length);
        self.emit_throwing(Op::NewArray(class), Type::Ref, &[length])
    }

    fn monitor(&mut self, op: Op, object: Reg) -> Value {
        let object = self.non_null(object);
        self.emit_throwing(op, Type::Void, &[object])
    }

    fn branch(&mut self, condition: Condition, a: Reg, b: Operand, target: Pc) {
        let (taken, args) = comparison(condition, self.get(a), self.operand(b, a.kind.into()));
        let falls = taken.negate_if(true);
        let next = self.pc + 1;
        let BranchProfile { taken: taken_count, not_taken: fall_count } = self.profile.branch(self.pc);
        let (cond, seen, unseen) = if taken_count == 0 { (falls, next, target) } else { (taken, target, next) };
        let is_pruned = (taken_count == 0) != (fall_count == 0) && self.loop_exit != Some(unseen);
        if is_pruned && self.speculate && !self.profile.has_trapped(unseen, Trap::Unreached) {
            // The interpreter goes on beyond the branch, so what only the branch reads need not be kept.
            let branch = self.pos();
            self.move_to(unseen);
            let guard = self.emit(Op::Guard(cond, Trap::Unreached), Type::Void, &args);
            self.graph.nodes[guard].pos = branch;
            self.move_to(branch.pc);
            return self.go_to(seen);
        }
        let shares = [frequency::share(fall_count, taken_count), frequency::share(taken_count, fall_count)];
        let successors = self.fork(Op::Branch(falls), &args, shares.map(|share| share * self.frequency()));
        for (block, target) in successors.into_iter().zip([next, target]) {
            self.take_arm(block, target);
        }
    }

    fn switch(&mut self, value: Reg, cases: &[(i32, Pc)], default: Pc) {
        let mut targets: Vec<Pc> = cases.iter().map(|case| case.1).filter(|&target| target != default).collect();
        targets.sort_unstable();
        targets.dedup();
        let cases = cases.iter().filter_map(|&(key, target)| Some((key, targets.binary_search(&target).ok()? + 1)));
        let op = Op::Switch(self.graph.cases.push(cases.collect()));
        targets.insert(0, default);
        let frequency = self.frequency();
        let shares = frequency::target_shares(self.code, self.trusted_profile(), self.pc, &targets);
        let successors: Vec<_> = shares.iter().map(|share| self.graph.new_block(frequency * share)).collect();
        let value = self.get(value);
        self.graph.terminate(self.block, op, &[value], &successors, self.pos());
        for (block, target) in successors.into_iter().zip(targets) {
            self.take_arm(block, target);
        }
    }

    /// Fills the block of one outcome of a branch or switch. It gets an anchor if a new object may be in use there.
    fn take_arm(&mut self, block: Block, target: Pc) {
        self.block = block;
        let may_be_new = |reg: &Reg| {
            let value = self.registers[usize::from(reg.index)].filter(|_| reg.kind == Kind::Ref);
            value.is_some_and(|value| match self.graph[value].op {
                Op::Param => !self.graph.blocks[Graph::ENTRY].params.contains(&value),
                op => matches!(op, Op::New(_) | Op::NewArray(_) | Op::Call(..)),
            })
        };
        if self.graph.keeps_anchors && self.code.live_before(target).iter().any(may_be_new) {
            let branch = self.pc;
            self.move_to(target);
            self.emit(Op::Anchor, Type::Void, &[]);
            self.move_to(branch);
        }
        self.go_to(target);
    }
}

fn comparison(condition: Condition, a: Value, b: Value) -> (Cond, [Value; 2]) {
    match condition {
        Condition::Eq => (Test::Equal.holds(), [a, b]),
        Condition::Ne => (Test::Equal.fails(), [a, b]),
        Condition::Lt => (Test::Less.holds(), [a, b]),
        Condition::Ge => (Test::Less.fails(), [a, b]),
        Condition::Gt => (Test::Less.holds(), [b, a]),
        Condition::Le => (Test::Less.fails(), [b, a]),
    }
}

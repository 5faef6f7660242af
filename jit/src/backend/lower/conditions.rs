//! Comparisons and subtype tests. Each is made right beside the branch that uses it, so that they fuse.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::{Lowering, MEMORY};
use crate::backend::abi::{SubtypeTest, layout};
use crate::ir::{ClassId, Cond, Lookup, Null, Test, Trap, Type, Value};

/// A comparison that has not been emitted, so that it can still be turned round.
#[derive(Clone, Copy)]
pub(super) enum Flag {
    Int(IntCC, clif::Value, clif::Value),
    Float(FloatCC, clif::Value, clif::Value),
}

impl Flag {
    fn negate_if(self, negate: bool) -> Flag {
        match self {
            Flag::Int(cc, a, b) if negate => Flag::Int(cc.complement(), a, b),
            Flag::Float(cc, a, b) if negate => Flag::Float(cc.complement(), a, b),
            _ => self,
        }
    }
}

impl Lowering<'_> {
    fn compare(&mut self, flag: Flag) -> clif::Value {
        match flag {
            Flag::Int(cc, a, b) => self.builder.ins().icmp(cc, a, b),
            Flag::Float(cc, a, b) => self.builder.ins().fcmp(cc, a, b),
        }
    }

    /// 1 or 0.
    pub(super) fn bit(&mut self, flag: Flag) -> clif::Value {
        let byte = self.compare(flag);
        self.builder.ins().uextend(I32, byte)
    }

    pub(super) fn compare_with(&mut self, cc: IntCC, value: clif::Value, constant: u32) -> Flag {
        Flag::Int(cc, value, self.integer(self.builder.func.dfg.value_type(value), constant.into()))
    }

    /// Cranelift lays a branch's second successor out next.
    pub(super) fn choose(&mut self, flag: Flag, unlikely: clif::Block, otherwise: clif::Block) {
        let condition = self.compare(flag);
        self.builder.ins().brif(condition, unlikely, &[], otherwise, &[]);
    }

    pub(super) fn leave_if(&mut self, flag: Flag, unlikely: clif::Block) {
        let next = self.hot_block();
        self.choose(flag, unlikely, next);
        self.enter(next);
    }

    /// Goes to `likely` if the condition holds.
    pub(super) fn branch(&mut self, cond: Cond, args: &[Value], likely: clif::Block, unlikely: clif::Block) {
        self.sort_out_null(cond, args[0], |_, holds| if holds { likely } else { unlikely });
        let flag = self.flag(cond.negate_if(true), args);
        self.choose(flag, unlikely, likely);
    }

    pub(super) fn guard(&mut self, node: Value, cond: Cond, trap: Trap) {
        let passed = self.hot_block();
        let exit = self.shared_exit(self.state(node), Some(trap));
        let args = &self.graph[node].args;
        let is_not_null = cond == Test::Equal.fails()
            && self.graph[args[1]].ty == Type::Ref
            && self.graph.as_constant(args[1]).is_some();
        self.site().note.is_null_guard =
            is_not_null || matches!(cond, Cond { test: Test::Instance(Null::Fails, _), negated: false });
        self.branch(cond, args, passed, exit);
        self.enter(passed);
    }

    pub(super) fn test(&mut self, cond: Cond, args: &[Value]) -> clif::Value {
        let mut if_null = None;
        self.sort_out_null(cond, args[0], |this, holds| if_null.insert((this.hot_block(), holds)).0);
        let flag = self.flag(cond, args);
        let bit = self.bit(flag);
        let Some((if_null, holds)) = if_null else { return bit };
        let (join, result) = self.join_block(I32);
        self.jump(join, &[bit]);
        self.enter(if_null);
        let bit = self.integer(I32, holds.into());
        self.rejoin(join, &[bit]);
        result
    }

    /// For an instance test that may meet `null`, sends that to the block for its outcome.
    fn sort_out_null(&mut self, cond: Cond, object: Value, target: impl FnOnce(&mut Self, bool) -> clif::Block) {
        if let Test::Instance(null @ (Null::Fails | Null::Passes), _) = cond.test {
            let holds_of_null = (null == Null::Passes) != cond.negated;
            let target = target(self, holds_of_null);
            let object = self.get(object);
            let is_null = self.compare_with(IntCC::Equal, object, 0);
            self.leave_if(is_null, target);
        }
    }

    fn flag(&mut self, cond: Cond, args: &[Value]) -> Flag {
        let (a, b) = (self.get(args[0]), self.get(args[1]));
        let flag = match (cond.test, self.graph[args[0]].ty.is_float()) {
            (Test::Equal, true) => Flag::Float(FloatCC::Equal, a, b),
            (Test::Less, true) => Flag::Float(FloatCC::LessThan, a, b),
            (Test::LessOrEqual, _) => Flag::Float(FloatCC::LessThanOrEqual, a, b),
            (Test::Equal, _) if self.is_heap_wide && self.graph[args[0]].ty == Type::Ref => {
                Flag::Int(IntCC::Equal, a, b)
            }
            (Test::Equal, _) if !self.graph[args[0]].ty.is_integer() => self.same_pointer(a, b),
            (Test::Equal, _) => Flag::Int(IntCC::Equal, a, b),
            (Test::Less, _) => Flag::Int(IntCC::SignedLessThan, a, b),
            (Test::Below, _) => Flag::Int(IntCC::UnsignedLessThan, a, b),
            (Test::Subtype, _) => Flag::Int(IntCC::Equal, self.look_up(a, b), b),
            (Test::Instance(_, lookup), _) => {
                let class = self.class_of(a);
                let found = match (lookup, self.graph.as_class(args[1])) {
                    (Lookup::Exact, _) => class,
                    (Lookup::Probe, Some(target)) => {
                        let (base, offset) = self.probe(class, target);
                        self.load_metadata(base, offset)
                    }
                    _ => self.look_up(class, b),
                };
                self.same_pointer(found, b)
            }
        };
        flag.negate_if(cond.negated)
    }

    /// Compares 32 bits, so that an operand can be in memory.
    fn same_pointer(&mut self, a: clif::Value, b: clif::Value) -> Flag {
        let [a, b] = [a, b].map(|pointer| {
            let dfg = &self.builder.func.dfg;
            match dfg.value_def(pointer).inst().map(|inst| dfg.insts[inst]) {
                Some(clif::InstructionData::UnaryImm { imm, .. }) => self.integer(I32, imm.bits()),
                _ => self.builder.ins().ireduce(I32, pointer),
            }
        });
        Flag::Int(IntCC::Equal, a, b)
    }

    pub(super) fn select_value(&mut self, cond: Cond, args: &[Value]) -> clif::Value {
        let if_true = self.get(args[2]);
        let if_false = self.get(args[3]);
        let flag = self.flag(cond, args);
        let condition = self.compare(flag);
        self.builder.ins().select(condition, if_true, if_false)
    }

    /// The one place among `class`'s supertypes where `target` can be.
    pub(super) fn probe(&mut self, class: clif::Value, target: ClassId) -> (clif::Value, u32) {
        match self.addresses.subtype_test(target) {
            SubtypeTest::Display { offset } => (class, offset),
            SubtypeTest::Hashed { id } => {
                let id = self.integer(I32, id.into());
                (self.hashed_entry(class, id), 0)
            }
        }
    }

    fn hashed_entry(&mut self, class: clif::Value, id: clif::Value) -> clif::Value {
        let multiplier = self.builder.ins().load(I32, MEMORY, class, layout::CLASS_HASH_MULTIPLIER as i32);
        let product = self.builder.ins().imul(multiplier, id);
        let hash = self.builder.ins().ushr_imm_u(product, i64::from(layout::HASH_SHIFT));
        let mask = self.builder.ins().load(I32, MEMORY, class, layout::CLASS_HASH_MASK as i32);
        let position = self.builder.ins().band(hash, mask);
        let position = self.builder.ins().uextend(I64, position);
        let table = self.load_metadata(class, layout::CLASS_HASH_TABLE);
        self.builder.ins().iadd(table, position)
    }

    /// What `class` has in the place for a `target` that is known only at run time.
    fn look_up(&mut self, class: clif::Value, target: clif::Value) -> clif::Value {
        let hashed = self.hot_block();
        let (join, entry) = self.join_block(I64);
        let offset = self.builder.ins().uload32(MEMORY, target, layout::CLASS_DISPLAY_OFFSET as i32);
        let is_hashed = self.compare_with(IntCC::Equal, offset, 0);
        self.leave_if(is_hashed, hashed);
        let in_display = self.builder.ins().iadd(class, offset);
        self.jump(join, &[in_display]);
        self.enter(hashed);
        let id = self.builder.ins().load(I32, MEMORY, target, layout::CLASS_HASH_ID as i32);
        let in_table = self.hashed_entry(class, id);
        self.rejoin(join, &[in_table]);
        self.load_metadata(entry, 0)
    }
}

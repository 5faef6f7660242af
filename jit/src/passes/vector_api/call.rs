//! One call of `VectorSupport`: its arguments by name, and its result.

use super::objects;
use super::signatures::Signature;
use crate::ir::{
    Blueprint, ClassId, Cond, Intrinsic, Lookup, Null, Op, Shape, StateId, Test, Trap, Type, Value, VectorClass,
};
use crate::passes::lanes::{Built, Lanes};
use crate::passes::packing::MAX_LANES;
use crate::passes::walk::Walk;

/// JDK 17 lacks this operator, and numbers those after it one lower.
pub(super) const UNSIGNED_CAST: i64 = 18;
const FIRST_FUNCTION: i64 = 100;

pub(super) enum Outcome {
    Value(Value),
    Done,
}

pub(super) struct Call<'w, 'g> {
    pub lanes: Lanes<&'w mut Walk<'g>>,
    node: Value,
    signature: &'static Signature,
    before: Option<StateId>,
}

impl<'w, 'g> Call<'w, 'g> {
    pub fn new(lanes: Lanes<&'w mut Walk<'g>>, node: Value, signature: &'static Signature) -> Call<'w, 'g> {
        Call { lanes, node, signature, before: None }
    }

    /// `None` if this form of the method lacks it, or if it is null.
    pub fn optional(&self, name: &str) -> Option<Value> {
        let graph = self.lanes.graph();
        let argument = graph[self.node].args[self.signature.position(name)?];
        (graph[argument].ty != Type::Ref || graph.as_constant(argument).is_none()).then_some(argument)
    }

    pub fn get(&self, name: &str) -> Built {
        self.optional(name).ok_or_else(|| format!("its {} is null", name.replace('_', " ")))
    }

    fn not_constant(name: &str) -> String {
        format!("its {} is not a constant", name.replace('_', " "))
    }

    pub fn constant(&self, name: &str) -> Built<i64> {
        self.lanes.graph().as_constant(self.get(name)?).ok_or_else(|| Call::not_constant(name))
    }

    /// Numbered as in JDK 21 and later.
    pub fn operator(&self) -> Built<i64> {
        let number = self.constant("operator")?;
        let is_renumbered = self.lanes.graph().view.release() < 21 && (UNSIGNED_CAST..FIRST_FUNCTION).contains(&number);
        Ok(number + i64::from(is_renumbered))
    }

    fn mirrored(&self, name: &str) -> Built<ClassId> {
        let graph = self.lanes.graph();
        let mirror = graph.as_object(self.get(name)?);
        mirror.and_then(|mirror| graph.view.mirrored(mirror)).ok_or_else(|| Call::not_constant(name))
    }

    /// From the arguments with these names.
    pub fn shape_by(&self, element: &str, length: &str) -> Built<Shape> {
        let element = self.lanes.graph().view.class(self.mirrored(element)?).basic_type;
        let length = self.constant(length)? as usize;
        if !length.is_power_of_two() || length > MAX_LANES {
            return Err(format!("it has {length} lanes"));
        }
        Ok(Shape::new(element, length))
    }

    pub fn shape(&self) -> Built<Shape> {
        self.shape_by("element", "length")
    }

    /// The class in the argument with this name, for a species of this shape.
    pub fn class_for(&self, name: &str, species: Shape) -> Built<VectorClass> {
        let class =
            objects::describe(self.lanes.graph().view(), self.mirrored(name)?, species, self.lanes.vectors.bytes);
        class.ok_or_else(|| format!("its {} has not been initialised", name.replace('_', " ")))
    }

    pub fn class(&self, name: &str) -> Built<VectorClass> {
        self.class_for(name, self.shape()?)
    }

    fn state_before(&mut self) -> StateId {
        *self.before.get_or_insert_with(|| self.lanes.out.graph.state_before(self.node))
    }

    /// Where it fails, the interpreter makes the call. So nothing before it may have had an effect.
    pub fn require(&mut self, cond: Cond, args: &[Value]) -> Built<()> {
        let graph = self.lanes.graph();
        if graph.has_trapped(graph[self.node].pos, Trap::Exception) {
            return Err("it has thrown an exception".into());
        }
        let state = self.state_before();
        self.lanes.out.emit_guard(cond, args, Trap::Exception, state);
        Ok(())
    }

    pub fn unbox(&mut self, object: Value, class: VectorClass) -> Built {
        let walk = &mut self.lanes.out;
        let facts = walk.known.reference(walk.graph, object);
        if !facts.non_null || facts.exact_class() != Some(class.class) {
            let args = [object, walk.graph.class(class.class)];
            self.require(Test::Instance(Null::Fails, Lookup::Exact).holds(), &args)?;
        }
        Ok(objects::unbox(&mut self.lanes, object, class))
    }

    /// The lanes of an argument of the operation's own class.
    pub fn vector(&mut self, name: &str) -> Built {
        self.unbox(self.get(name)?, self.class("class")?)
    }

    pub fn mask(&mut self) -> Built<Option<Value>> {
        self.optional("mask").map(|mask| self.unbox(mask, self.class("mask_class")?)).transpose()
    }

    pub fn give_as(&mut self, class: VectorClass, vector: Value) -> Built<Outcome> {
        let vector = self.lanes.reshape(vector, class.shape());
        let parts = self.lanes.parts(vector);
        let state = self.state_before();
        let walk = &mut self.lanes.out;
        let op = Op::Box(walk.graph.removed.push(Blueprint::Vector(class)));
        Ok(Outcome::Value(walk.emit_with_state(op, Type::Ref, &parts, Some(state))))
    }

    /// The result is of the operation's own class.
    pub fn give(&mut self, vector: Value) -> Built<Outcome> {
        self.give_as(self.class("class")?, vector)
    }

    /// The API passes a float as its bits.
    pub fn give_number(&mut self, mut number: Value) -> Built<Outcome> {
        let ty = self.lanes.graph()[number].ty;
        if ty.is_float() {
            let bits_type = if ty == Type::Float { Type::Int } else { Type::Long };
            number = self.lanes.out.emit(Op::Intrinsic(Intrinsic::Reinterpret), bits_type, &[number]);
        }
        Ok(Outcome::Value(self.lanes.cast_scalar(number, self.lanes.graph()[self.node].ty)))
    }
}

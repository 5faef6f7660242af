//! How the API's objects hold their lanes.

use crease_classfile::BasicType;

use crate::ir::{
    Blueprint, ClassId, Constant, FieldId, Graph, ObjectId, Op, Payload, Shape, Test, Type, Value, VectorClass, View,
};
use crate::passes::lanes::{Built, Emit, Lanes};

/// Before this release, a shuffle's indices are bytes whatever its vector's lanes are.
pub(super) const WIDE_SHUFFLES: u32 = 25;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Vector,
    Mask,
    Shuffle,
}

pub(super) fn kind_of(view: &dyn View, class: ClassId) -> Option<Kind> {
    view.ancestry(class).find_map(|class| match view.class(class).name.strip_prefix(super::SUPPORT)? {
        "$Vector" => Some(Kind::Vector),
        "$VectorMask" => Some(Kind::Mask),
        "$VectorShuffle" => Some(Kind::Shuffle),
        _ => None,
    })
}

/// For a class whose species has this shape, on a target whose vectors have at most `most_bytes`.
pub(super) fn describe(view: &dyn View, class: ClassId, species: Shape, most_bytes: usize) -> Option<VectorClass> {
    let kind = kind_of(view, class)?;
    let shape = match kind {
        Kind::Vector => species,
        Kind::Shuffle if view.release() < WIDE_SHUFFLES => species.with_lane(BasicType::Byte),
        Kind::Mask | Kind::Shuffle => species.integers(),
    };
    let array = view.boot_class(match shape.lane {
        _ if kind == Kind::Mask => "[Z",
        BasicType::Byte => "[B",
        BasicType::Short => "[S",
        BasicType::Int => "[I",
        BasicType::Long => "[J",
        BasicType::Float => "[F",
        _ => "[D",
    })?;
    let parts = shape.bytes().div_ceil(most_bytes);
    let is_usable = view.is_initialised(class) && view.instance_fields(class).len() == 1;
    is_usable.then(|| VectorClass { class, array, parts, part: shape.with_count(shape.count() / parts) })
}

impl VectorClass {
    pub(super) fn shape(self) -> Shape {
        self.part.with_count(self.part.count() * self.parts)
    }

    pub(super) fn field(self, view: &dyn View) -> FieldId {
        view.instance_fields(self.class)[0]
    }

    pub(super) fn is_mask(self, view: &dyn View) -> bool {
        view.element_type(self.array) == Some(BasicType::Boolean)
    }
}

pub(super) fn class_of_box(graph: &Graph, node: Value) -> Option<VectorClass> {
    let Op::Box(id) = graph[node].op else { return None };
    if let Blueprint::Vector(class) = graph.removed[id] { Some(class) } else { None }
}

/// The lanes of an object that is known to be of this class.
pub(super) fn unbox<E: Emit>(lanes: &mut Lanes<E>, object: Value, class: VectorClass) -> Value {
    let graph = lanes.graph();
    if let Op::Box(_) = graph[object].op {
        let parts: Vec<Value> = graph[object].args.iter().map(|&part| graph.resolve(part)).collect();
        let whole = lanes.concat_all(&parts);
        return lanes.reshape(whole, class.shape());
    }
    if let Some(bits) = graph.as_object(object).and_then(|object| constant_lanes(graph.view(), object, class)) {
        return lanes.table(class.shape(), |lane| bits[lane]);
    }
    let field = class.field(graph.view());
    let is_mask = class.is_mask(graph.view());
    let mut part = |number: usize| {
        let payload = Payload { field, first: (number * class.part.count()) as u8, is_mask };
        lanes.out.emit(Op::Unbox(payload), Type::Vector(class.part), &[object])
    };
    let parts: Vec<Value> = (0..class.parts).map(&mut part).collect();
    lanes.concat_all(&parts)
}

fn constant_lanes(view: &dyn View, object: ObjectId, class: VectorClass) -> Option<Vec<i64>> {
    let is_of_class = view.class_of(object) == class.class;
    let Constant::Object(array) = is_of_class.then(|| view.field_value(object, class.field(view)))?? else {
        return None;
    };
    let lane = |index| match view.element(array, index)? {
        Constant::Bits(bits) if class.is_mask(view) => Some(-i64::from(bits != 0)),
        Constant::Bits(bits) => Some(bits as i64),
        Constant::Object(_) => None,
    };
    (0..class.shape().count() as u32).map(lane).collect()
}

/// A byte of 0 or 1 for each lane.
pub(super) fn mask_to_booleans<E: Emit>(lanes: &mut Lanes<E>, mask: Value) -> Built {
    let bytes = lanes.convert(mask, BasicType::Byte)?;
    let ones = lanes.constant(lanes.shape(bytes), 1);
    lanes.keep(bytes, ones)
}

pub(super) fn mask_from_booleans<E: Emit>(lanes: &mut Lanes<E>, booleans: Value, lane: BasicType) -> Built {
    let numbers = lanes.convert(booleans, lane)?;
    let zeros = lanes.constant(lanes.shape(numbers), 0);
    lanes.compare(Test::Less.holds(), zeros, numbers)
}

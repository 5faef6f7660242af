//! The API's loads and stores. The library has checked their bounds.

use crease_classfile::BasicType;
use crease_classfile::ops::BinaryOp;

use super::call::{Call, Outcome};
use super::objects;
use crate::ir::{Op, Order, Place, Property, Shape, Test, Type, Value};
use crate::passes::lanes::{Built, Start};

/// If the base is known to be an array of numbers, the type of its elements.
fn element_type(call: &Call) -> Option<BasicType> {
    let walk = &call.lanes.out;
    let element = walk.view().element_type(walk.known.reference(walk.graph, call.optional("base")?).class?)?;
    Some(if element == BasicType::Boolean { BasicType::Byte } else { element })
}

/// For lanes of this type in memory. An array's index tells the passes more than its offset does.
fn start(call: &mut Call, lane: BasicType) -> Built<Start> {
    let base = call.optional("base").unwrap_or_else(|| call.lanes.number(Type::Ref, 0));
    let element = element_type(call).filter(|element| element.size() == lane.size());
    Ok(match element.filter(|_| call.optional("container") == Some(base)) {
        Some(element) => {
            Start { place: Place::Element(element), base, index: call.lanes.cast_scalar(call.get("index")?, Type::Int) }
        }
        // A store to elements spares the fields that a loop would load only once.
        None if element == Some(BasicType::Byte) => {
            let header = call.lanes.graph().view.object_layout().array_data;
            let header = call.lanes.number(Type::Long, header.into());
            let index = call.lanes.out.emit(Op::Binary(BinaryOp::Sub), Type::Long, &[call.get("offset")?, header]);
            Start { place: Place::Element(BasicType::Byte), base, index: call.lanes.cast_scalar(index, Type::Int) }
        }
        None => Start { place: Place::Raw(lane), base, index: call.get("offset")? },
    })
}

pub(super) fn load(call: &mut Call) -> Built<Outcome> {
    let class = call.class("class")?;
    let shape = class.shape();
    if class.is_mask(call.lanes.graph().view()) {
        let start = start(call, BasicType::Byte)?;
        let booleans = call.lanes.load(shape.with_lane(BasicType::Byte), start, None)?;
        let mask = objects::mask_from_booleans(&mut call.lanes, booleans, shape.lane)?;
        return call.give(mask);
    }
    let start = start(call, shape.lane)?;
    let loaded = match call.mask()? {
        Some(mask) if !call.lanes.vectors.has_cheap_masks && call.constant("is_in_range") == Ok(1) => {
            let whole = call.lanes.load(shape, start, None)?;
            call.lanes.keep(mask, whole)?
        }
        mask => call.lanes.load(shape, start, mask)?,
    };
    call.give(loaded)
}

pub(super) fn store(call: &mut Call) -> Built<Outcome> {
    let mut vector = call.vector("first")?;
    if call.class("class")?.is_mask(call.lanes.graph().view()) {
        vector = objects::mask_to_booleans(&mut call.lanes, vector)?;
    }
    let mask = call.mask()?;
    let start = start(call, call.lanes.shape(vector).lane)?;
    // Of a vector that is too large, one half must not be stored and the other refused.
    if mask.is_some() && !call.lanes.vectors.instructions.can_mask(call.shape()?.lane) {
        return Err(format!("no instruction stores only some lanes of {}", call.shape()?.lane.java_name()));
    }
    call.lanes.store(vector, start, mask)?;
    Ok(Outcome::Done)
}

/// The index of each lane. The library has checked them all, whatever the mask is.
fn indices(call: &mut Call, count: usize) -> Built<Vec<Value>> {
    let Some(indices) = call.optional("indices") else { return indices_from_map(call, count) };
    let class = call.class_for("index_class", Shape::new(BasicType::Int, count.max(2)))?;
    let indices = call.unbox(indices, class)?;
    Ok((0..count).map(|lane| call.lanes.extract(indices, lane)).collect())
}

/// Another thread may have changed the map since the library checked it.
fn indices_from_map(call: &mut Call, count: usize) -> Built<Vec<Value>> {
    let map = call.get("map")?;
    let length = call.lanes.out.emit(Op::Property(Property::Length), Type::Int, &[call.get("base")?]);
    let mut indices = Vec::new();
    for lane in 0..count {
        let position = call.lanes.scalar_with(BinaryOp::Add, call.get("map_index")?, lane as i64);
        let entry =
            call.lanes.out.emit(Op::Load(Place::Element(BasicType::Int), Order::Plain), Type::Int, &[map, position]);
        let index = call.lanes.scalar(BinaryOp::Add, entry, call.get("index")?);
        call.require(Test::Below.holds(), &[index, length])?;
        indices.push(index);
    }
    Ok(indices)
}

fn element_place(call: &Call) -> Built<Place> {
    element_type(call).map(Place::Element).ok_or_else(|| "the type of its array is not known".into())
}

/// Lane by lane, which is no slower than most processors' own gathers.
pub(super) fn gather(call: &mut Call) -> Built<Outcome> {
    let shape = call.shape()?;
    let load = Op::Load(element_place(call)?, Order::Plain);
    let array = call.get("base")?;
    let indices = indices(call, shape.count())?;
    let elements: Vec<Value> =
        indices.iter().map(|&index| call.lanes.out.emit(load, shape.scalar(), &[array, index])).collect();
    let mut gathered = call.lanes.pack(shape, &elements);
    if let Some(mask) = call.mask()? {
        gathered = call.lanes.keep(mask, gathered)?;
    }
    call.give(gathered)
}

pub(super) fn scatter(call: &mut Call) -> Built<Outcome> {
    if call.optional("mask").is_some() {
        return Err("a scatter under a mask is not covered".into());
    }
    let store = Op::Store(element_place(call)?, Order::Plain);
    let array = call.get("base")?;
    let vector = call.vector("first")?;
    for (lane, index) in indices(call, call.shape()?.count())?.into_iter().enumerate() {
        let element = call.lanes.extract(vector, lane);
        call.lanes.out.emit(store, Type::Void, &[array, index, element]);
    }
    Ok(Outcome::Done)
}

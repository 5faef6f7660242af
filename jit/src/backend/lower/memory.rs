//! Loads, stores, card marks and fences.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder};
use crease_classfile::BasicType;

use super::conditions::Flag;
use super::pointers::{Narrow, Slot};
use super::{Lowering, MEMORY, clif_type, placement};
use crate::backend::abi::{Location, layout};
use crate::ir::{Fence, KnownClass, Op, Place, Property, Type, Value};
use crate::target::AccessOrder;

/// A value of this type takes `1 << shift` bytes.
pub(super) fn size_shift(ty: BasicType) -> u32 {
    match ty {
        BasicType::Boolean | BasicType::Byte | BasicType::Void => 0,
        BasicType::Char | BasicType::Short => 1,
        BasicType::Int | BasicType::Float | BasicType::Reference => 2,
        BasicType::Long | BasicType::Double => 3,
    }
}

impl Lowering<'_> {
    /// Read again for each use: one value would take a second register for the whole method.
    pub(super) fn thread(&mut self) -> clif::Value {
        self.builder.ins().get_pinned_reg(I64)
    }

    pub(super) fn load_from_thread(&mut self, ty: clif::Type, offset: u32) -> clif::Value {
        let thread = self.thread();
        self.builder.ins().load(ty, MEMORY, thread, offset as i32)
    }

    pub(super) fn thread_object(&mut self, offset: u32) -> clif::Value {
        let thread = self.thread();
        self.load_reference(thread, offset)
    }

    pub(super) fn osr_register(&mut self, ty: Type, frame: Value, register: u16) -> clif::Value {
        let frame = self.get(frame);
        let offset = u32::from(register) * 8;
        if ty == Type::Ref {
            self.load_reference(frame, offset)
        } else {
            self.builder.ins().load(clif_type(ty), MEMORY, frame, offset as i32)
        }
    }

    pub(super) fn property(&mut self, property: Property, owner: Value) -> clif::Value {
        let owner = self.get(owner);
        match property {
            Property::Length => self.load_as(BasicType::Int, owner, layout::ARRAY_LENGTH),
            Property::ClassOf => self.class_of(owner),
            Property::Mirror => self.load_reference(owner, layout::CLASS_MIRROR),
            Property::Mirrored => self.load_metadata(owner, layout::MIRROR_CLASS),
            Property::Component => self.load_metadata(owner, layout::CLASS_COMPONENT),
            Property::IsPrimitive => self.load_as(BasicType::Boolean, owner, layout::CLASS_IS_PRIMITIVE),
            Property::IsInterface => self.load_as(BasicType::Boolean, owner, layout::CLASS_IS_INTERFACE),
        }
    }

    fn load_as(&mut self, ty: BasicType, base: clif::Value, offset: u32) -> clif::Value {
        if ty == BasicType::Reference {
            return self.load_reference(base, offset);
        }
        let offset = offset as i32;
        let ins = self.builder.ins();
        match ty {
            BasicType::Boolean => ins.uload8(I32, MEMORY, base, offset),
            BasicType::Byte => ins.sload8(I32, MEMORY, base, offset),
            BasicType::Char => ins.uload16(I32, MEMORY, base, offset),
            BasicType::Short => ins.sload16(I32, MEMORY, base, offset),

            _ => ins.load(clif_type(ty.into()), MEMORY, base, offset),
        }
    }

    /// It may point inside an object, so it must be used before the next safepoint.
    pub(super) fn place_address(&mut self, place: Place, args: &[Value]) -> (clif::Value, u32) {
        match place {
            Place::Field(field) => {
                let view = self.graph.view();
                let info = view.field(field);
                if !info.is_static {
                    return (self.get(args[0]), info.offset);
                }
                let address = self.addresses.statics(info.class) + info.offset;
                self.name(address, || view.field_name(field));
                (self.slot_at(Slot::Known(address)), 0)
            }
            Place::Element(ty) => {
                let array = self.get(args[0]);
                if let Some(index) = self.graph.as_constant(args[1]).and_then(|index| u16::try_from(index).ok()) {
                    return (array, layout::ARRAY_DATA + (u32::from(index) << size_shift(ty)));
                }
                // The sum is in bounds. So it has not wrapped, if the base is signed where the constant is positive.
                let (base, constant) = placement::displaced(self.graph, args[1]).unwrap_or((args[1], 0));
                let index = self.widen(base, constant > 0);
                // A load and a store that share their address can become one instruction.
                let address = *self.elements.entry((array, index, size_shift(ty))).or_insert_with(|| {
                    let offset = self.builder.ins().ishl_imm_u(index, i64::from(size_shift(ty)));
                    self.builder.ins().iadd(array, offset)
                });
                (address, layout::ARRAY_DATA.wrapping_add((constant as u32) << size_shift(ty)))
            }
            Place::Raw(_) => {
                let (offset, constant) = placement::displaced(self.graph, args[1]).unwrap_or((args[1], 0));
                let (base, offset) = (self.get(args[0]), self.get(offset));
                (self.builder.ins().iadd(base, offset), constant as u32)
            }
        }
    }

    pub(super) fn widen(&mut self, index: Value, is_signed: bool) -> clif::Value {
        if let Some(&wide) = self.widened.get(&(index, is_signed)) {
            return wide;
        }
        let narrow = self.get(index);
        let wide =
            if is_signed { self.builder.ins().sextend(I64, narrow) } else { self.builder.ins().uextend(I64, narrow) };
        self.widened.insert((index, is_signed), wide);
        wide
    }

    /// The bytes that so many elements take, with the int read as unsigned.
    pub(super) fn scale(&mut self, count: clif::Value, element: BasicType) -> clif::Value {
        let count = self.builder.ins().uextend(I64, count);
        self.builder.ins().ishl_imm_u(count, i64::from(size_shift(element)))
    }

    pub(super) fn load(&mut self, place: Place, args: &[Value]) -> clif::Value {
        let (base, offset) = self.place_address(place, args);
        self.load_as(place.basic_type(), base, offset)
    }

    pub(super) fn store(&mut self, place: Place, args: &[Value], is_marked: bool) {
        let stored = args[args.len() - 1];
        let mut value = self.get(stored);
        if place == Place::Element(BasicType::Boolean) {
            value = self.narrow_for_booleans(args[0], value);
        }
        let (base, offset) = self.place_address(place, args);
        self.store_as(place.basic_type(), value, base, offset);
        let is_off_heap = matches!(place, Place::Raw(_)) && self.graph[args[0]].op == Op::Const(0);
        if is_marked && !is_off_heap {
            self.mark_card(stored, base, offset);
        }
    }

    /// In pieces of one size, of which the last may overlap the one before. All are loaded before any is stored.
    pub(super) fn copy(&mut self, ty: BasicType, args: &[Value]) {
        let count = self.graph.as_constant(args[4]).expect("a copy's count is constant") as u32;
        let bytes = count << size_shift(ty);
        let piece =
            [I8X16, I64, I32, I16, I8].into_iter().find(|piece| piece.bytes() <= bytes).expect("it is not empty");
        let starts = || (0..bytes).step_by(piece.bytes() as usize).map(|start| start.min(bytes - piece.bytes()));
        let (from, offset) = self.place_address(Place::Element(ty), args);
        let load = |start: u32| self.builder.ins().load(piece, MEMORY, from, offset.wrapping_add(start) as i32);
        let pieces: Vec<_> = starts().map(load).collect();
        let (to, offset) = self.place_address(Place::Element(ty), &args[2..]);
        for (start, piece) in starts().zip(pieces) {
            self.builder.ins().store(MEMORY, piece, to, offset.wrapping_add(start) as i32);
        }
    }

    fn store_as(&mut self, ty: BasicType, value: clif::Value, base: clif::Value, offset: u32) {
        if ty == BasicType::Reference {
            return self.store_reference(value, base, offset);
        }
        let offset = offset as i32;
        let ins = self.builder.ins();
        match ty {
            BasicType::Boolean | BasicType::Byte => ins.istore8(MEMORY, value, base, offset),
            BasicType::Char | BasicType::Short => ins.istore16(MEMORY, value, base, offset),
            _ => ins.store(MEMORY, value, base, offset),
        };
    }

    /// JVMS 6.5, `bastore`.
    fn narrow_for_booleans(&mut self, array: Value, value: clif::Value) -> clif::Value {
        let class = self.property(Property::ClassOf, array);
        let booleans = self.class(self.graph.view.known_class(KnownClass::BooleanArray));
        let is_boolean = self.bit(Flag::Int(IntCC::Equal, class, booleans));
        let low_bit = self.builder.ins().band_imm_u(value, 1);
        self.builder.ins().select(is_boolean, low_bit, value)
    }

    /// Only a reference that may be young needs a mark.
    fn mark_card(&mut self, stored: Value, base: clif::Value, offset: u32) {
        let may_be_young = match self.graph[stored].op {
            Op::Const(_) => false,
            Op::Object(object) => matches!(self.addresses.object(object), Location::Cell(_)),
            _ => self.graph[stored].ty == Type::Ref,
        };
        if may_be_young {
            let slot = self.builder.ins().iadd_imm_s(base, i64::from(offset as i32));
            let card = self.builder.ins().ushr_imm_u(slot, i64::from(layout::CARD_SHIFT));
            let dirty = self.integer(I8, layout::CARD_DIRTY.into());
            self.builder.ins().store(MEMORY, dirty, card, layout::CARD_TABLE as i32);
        }
    }

    pub(super) fn compare_and_swap(&mut self, ty: BasicType, args: &[Value]) -> clif::Value {
        let is_reference = ty == BasicType::Reference;
        let [expected, new] = [args[2], args[3]].map(|operand| {
            let value = self.get(operand);
            if is_reference { self.encode_reference(value) } else { value }
        });
        let (base, offset) = (self.get(args[0]), self.get(args[1]));
        let address = self.builder.ins().iadd(base, offset);
        let found = self.builder.ins().atomic_cas(MEMORY, address, expected, new);
        self.mark_card(args[3], address, 0);
        if is_reference { self.decode_reference(Narrow::Value(found)) } else { found }
    }

    pub(super) fn atomic_update(&mut self, op: AtomicRmwOp, ty: BasicType, args: &[Value]) -> clif::Value {
        let operand = self.pack(args[2]);
        let width = self.builder.func.dfg.value_type(operand);
        let (base, offset) = (self.get(args[0]), self.get(args[1]));
        let address = self.builder.ins().iadd(base, offset);
        let found = self.builder.ins().atomic_rmw(width, MEMORY, op, address, operand);
        self.mark_card(args[2], address, 0);
        self.unpack(ty.into(), found)
    }

    /// Emits nothing for orders that the processor keeps anyway. On x86 that leaves only a store with a later load,
    /// which a locked add orders faster than `mfence` does.
    pub(super) fn fence(&mut self, fence: Option<Fence>) {
        let orders: &[AccessOrder] = match fence {
            None => return,
            Some(Fence::Acquire) => &[AccessOrder::LoadLoad, AccessOrder::LoadStore],
            Some(Fence::Release) => &[AccessOrder::LoadStore, AccessOrder::StoreStore],
            Some(Fence::StoreStore) => &[AccessOrder::StoreStore],
            Some(Fence::Full) => AccessOrder::ALL,
        };
        if self.target.needs_fence(orders) {
            let address = self.slot_address(self.buffer, 0, 8);
            let zero = self.integer(I32, 0);
            self.builder.ins().atomic_rmw(I32, MEMORY, AtomicRmwOp::Add, address, zero);
        }
    }

    /// With its optimiser off, Cranelift keeps every store. The machine pass then drops these, and only these.
    pub(super) fn blackhole(&mut self, args: &[Value]) {
        for value in self.all(args) {
            let thread = self.thread();
            self.builder.ins().store(MEMORY, value, thread, layout::THREAD_RESULT as i32);
        }
    }

    pub(super) fn put_in_buffer(&mut self, value: clif::Value, index: usize) {
        let address = self.slot_address(self.buffer, index as u32 * 8, 8);
        self.builder.ins().store(MEMORY, value, address, 0);
    }
}

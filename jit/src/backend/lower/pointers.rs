//! The three kinds of pointer, each of which is stored in 32 bits and used as a 64-bit address.
//!
//! | kind | points to | decoded by |
//! |---|---|---|
//! | a reference | an object, which may move | [`Lowering::decode_reference`] |
//! | a metadata pointer | a class record, a method or one of their tables | [`Lowering::load_metadata`] |
//! | a slot's address | a root cell or a static field, which never moves | [`Lowering::slot_at`] |
//!
//! Below 4 GiB all three are plain addresses, so decoding is zero extension. Once the heap is *wide*, a reference takes
//! a rotation and a shift too.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::{Lowering, MEMORY};
use crate::backend::abi::{Location, layout};
use crate::ir::{ClassId, MethodId, ObjectId, Type, Value};

/// The bytes of a stored pointer of any kind.
pub(super) const POINTER_SIZE: u32 = 4;
const ROTATION: i64 = layout::REFERENCE_ROTATION as i64;

/// Where the 32 bits of a pointer are.
#[derive(Clone, Copy)]
pub(super) enum Narrow {
    /// In memory, at a base and an offset.
    At(clif::Value, u32),
    Value(clif::Value),
}

/// Where the address of a slot comes from.
pub(super) enum Slot {
    Known(u32),
    /// The high half of a word of a class's table of literals.
    InTableWord(clif::Value),
}

impl Lowering<'_> {
    pub(super) fn decode_reference(&mut self, narrow: Narrow) -> clif::Value {
        let bits = match narrow {
            Narrow::At(base, offset) if self.is_heap_wide => self.builder.ins().load(I32, MEMORY, base, offset as i32),
            Narrow::At(base, offset) => return self.builder.ins().uload32(MEMORY, base, offset as i32),
            Narrow::Value(bits) => bits,
        };
        if !self.is_heap_wide {
            return self.builder.ins().uextend(I64, bits);
        }
        let words = self.builder.ins().rotr_imm_u(bits, ROTATION);
        let words = self.builder.ins().uextend(I64, words);
        self.builder.ins().ishl_imm_u(words, ROTATION)
    }

    pub(super) fn encode_reference(&mut self, reference: clif::Value) -> clif::Value {
        if !self.is_heap_wide {
            return self.builder.ins().ireduce(I32, reference);
        }
        let words = self.builder.ins().ushr_imm_u(reference, ROTATION);
        let words = self.builder.ins().ireduce(I32, words);
        self.builder.ins().rotl_imm_u(words, ROTATION)
    }

    /// A value of this type as the VM's functions take it, in a whole word if it is a reference.
    pub(super) fn for_vm(&mut self, ty: Type, held: clif::Value) -> clif::Value {
        if ty != Type::Ref || !self.is_heap_wide {
            return held;
        }
        let bits = self.encode_reference(held);
        self.builder.ins().uextend(I64, bits)
    }

    pub(super) fn get_for_vm(&mut self, value: Value) -> clif::Value {
        let held = self.get(value);
        self.for_vm(self.graph[value].ty, held)
    }

    /// The reverse of [`Lowering::for_vm`].
    pub(super) fn given_by_vm(&mut self, ty: Type, word: clif::Value) -> clif::Value {
        if ty == Type::Ref && self.is_heap_wide { self.unpack(ty, word) } else { word }
    }

    pub(super) fn load_reference(&mut self, base: clif::Value, offset: u32) -> clif::Value {
        self.decode_reference(Narrow::At(base, offset))
    }

    /// Encodes as it stores. It marks no card.
    pub(super) fn store_reference(&mut self, reference: clif::Value, base: clif::Value, offset: u32) {
        let reference = self.for_vm(Type::Ref, reference);
        self.builder.ins().istore32(MEMORY, reference, base, offset as i32);
    }

    pub(super) fn object(&mut self, object: ObjectId) -> clif::Value {
        let view = self.graph.view();
        match self.addresses.object(object) {
            Location::Fixed(address) => self.address(address, || view.object_name(object)),
            Location::Cell(cell) => {
                self.name(cell, || format!("the cell of {}", view.object_name(object)));
                let cell = self.slot_at(Slot::Known(cell));
                self.load_reference(cell, 0)
            }
        }
    }

    pub(super) fn load_metadata(&mut self, base: clif::Value, offset: u32) -> clif::Value {
        self.builder.ins().uload32(MEMORY, base, offset as i32)
    }

    pub(super) fn class_of(&mut self, object: clif::Value) -> clif::Value {
        self.load_metadata(object, layout::OBJECT_CLASS)
    }

    pub(super) fn class(&mut self, class: ClassId) -> clif::Value {
        let view = self.graph.view();
        self.address(self.addresses.class_record(class), || view.class_name(class))
    }

    pub(super) fn method(&mut self, method: MethodId) -> clif::Value {
        let view = self.graph.view();
        self.address(self.addresses.method_record(method), || view.method_name(method))
    }

    pub(super) fn slot_at(&mut self, slot: Slot) -> clif::Value {
        match slot {
            Slot::Known(address) => self.integer(I64, address.into()),
            Slot::InTableWord(word) => self.builder.ins().ushr_imm_u(word, 32),
        }
    }
}

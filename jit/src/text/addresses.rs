//! Made-up addresses for what a table declares, so that its graphs can be lowered. The code is listed, and never run.

use cranelift_entity::EntityRef;

use super::table::Table;
use crate::backend::abi::{Addresses, DirectDowncall, Leaf, Location, SubtypeTest, TableProbe};
use crate::ir::{ClassId, LeafCall, MethodId, ObjectId, Site, View};

const CLASSES: u32 = 0x1000_0000;
const METHODS: u32 = 0x2000_0000;
const OBJECTS: u32 = 0x3000_0000;
const LITERALS: u32 = 0x4000_0000;
const LEAVES: usize = 0x5000_0000;

fn address(start: u32, index: usize) -> u32 {
    start + 0x1000 * index as u32
}

impl Addresses for Table {
    fn class_record(&self, class: ClassId) -> u32 {
        address(CLASSES, class.index())
    }

    fn statics(&self, class: ClassId) -> u32 {
        address(OBJECTS, self.mirror(class).index())
    }

    fn subtype_test(&self, target: ClassId) -> SubtypeTest {
        if self.class(target).is_interface {
            SubtypeTest::Hashed { id: target.index() as u32 }
        } else {
            SubtypeTest::Display { offset: 4 * self.view().ancestry(target).count() as u32 }
        }
    }

    fn table_probe(&self, _: ClassId, index: u16) -> TableProbe {
        TableProbe { slot: address(LITERALS, index.into()), tag: index.into(), holds_class: false }
    }

    fn method_record(&self, method: MethodId) -> u32 {
        address(METHODS, method.index())
    }

    fn compiled_entry(&self, _: MethodId) -> Option<usize> {
        None
    }

    fn table_index(&self, method: MethodId) -> u16 {
        method.index() as u16
    }

    fn linker_path(&self, _: MethodId) -> Option<Vec<u32>> {
        None
    }

    fn linker_selector(&self, _: MethodId) -> Option<usize> {
        None
    }

    fn downcall(&self, _: MethodId, _: ObjectId) -> DirectDowncall {
        unreachable!("the table has no downcalls")
    }

    fn sampler(&self, sites: &[Site]) -> usize {
        LEAVES + sites[0].pc as usize
    }

    fn scoped_bindings_register(&self, _: MethodId) -> Option<u16> {
        None
    }

    fn has_wide_references(&self) -> bool {
        false
    }

    fn object(&self, object: ObjectId) -> Location {
        Location::Fixed(address(OBJECTS, object.index()))
    }

    fn leaf(&self, _: LeafCall) -> Leaf {
        Leaf { address: LEAVES, takes_thread: false }
    }
}

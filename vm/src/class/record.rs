//! The last step in making any class: placing its record, supertype table and mirror in memory.

use std::sync::OnceLock;

use crease_classfile::{AccessFlags, BasicType};

use super::layout::Layout;
use super::supertypes::{self, Entry};
use super::{Class, Loader, Method, Shape, Supertypes, dispatch, mirror};
use crate::heap::object::{HEADER_SIZE, STATICS_OFFSET};
use crate::memory;

impl Class {
    /// A record with no members and no supertypes, for the caller to fill in.
    pub(super) fn blank(name: &'static str, flags: AccessFlags, loader: &'static Loader) -> Class {
        Class {
            shape: Shape::Instance,
            is_primitive: false,
            is_interface: flags.contains(AccessFlags::INTERFACE),
            instance_size: HEADER_SIZE,
            reference_offsets: Box::default(),
            supertypes: Supertypes::default(),
            has_finalizer: false,
            component_address: 0,
            mirror: 0,
            mirror_size: STATICS_OFFSET,
            static_reference_offsets: Box::default(),
            layout: Layout::starting_at(HEADER_SIZE),
            vtable_length: 0,
            name,
            flags,
            basic_type: BasicType::Reference,
            is_hidden: false,
            loader,
            superclass: None,
            interfaces: Box::default(),
            hashed_supertypes: Box::default(),
            fields: &[],
            methods: &[],
            file: None,
            depth: 0,
            is_verified: Default::default(),
            initialisation: Default::default(),
            descendants: Default::default(),
            pool: OnceLock::new(),
            array_class: OnceLock::new(),
            nest: OnceLock::new(),
            own_address: 0,
        }
    }

    /// `parent` is the direct supertype that is in the display, and `others` are the rest.
    pub(super) fn install(
        mut self,
        vtable: &[&'static Method],
        parent: Option<&'static Class>,
        others: &[&'static Class],
    ) -> &'static Class {
        self.vtable_length = vtable.len() as u32;
        self.hashed_supertypes = supertypes::inherit(parent.into_iter().chain(others.iter().copied()));
        let class = memory::leak_with_tail(self, &vtable.iter().map(|method| method.address()).collect::<Vec<_>>());
        let address = class.address();
        class.own_address = address;
        class.fields.iter().for_each(|field| field.adopt(address));
        class.methods.iter().for_each(|method| method.adopt(address));

        class.supertypes = Supertypes::place(address, parent, class.element().is_interface);
        let own = (class.supertypes.display_offset == 0)
            .then_some((class.supertypes.hash_id, Entry { class: address, itable: 0 }));
        let inherited = class.hashed_supertypes.iter().map(|supertype| {
            let itable =
                if supertype.is_interface && !class.is_abstract() { dispatch::itable(class, supertype) } else { 0 };
            (supertype.supertypes.hash_id, Entry { class: supertype.address(), itable })
        });
        let entries: Vec<_> = inherited.chain(own).collect();
        class.supertypes.fill(&entries);
        class.mirror = mirror::allocate(class);
        class
    }
}

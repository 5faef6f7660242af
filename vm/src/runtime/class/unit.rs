//! Units: the classes that are unloaded together, with all that they own.
//!
//! Each loader but the JDK's own three is a unit, and so is each hidden class that is not tied to its loader. All other
//! classes are in the *lasting* unit. Any other lives as long as its *token*, a Java object that leads to its loader,
//! its mirrors, its constants, and the tokens of the units that it has linked to. These lead to the token:
//!
//! | from | through |
//! |---|---|
//! | a mirror, or a class loader | a field that the VM adds |
//! | an instance | its layout's keeper, which is the mirror |
//! | a frame, or a compilation in progress | `Roots::for_each_keeper` |
//!
//! So a `&'static Class`, and any `&'static` that comes from one, holds until a full collection finds the token dead.
//! Code that keeps one across a safepoint must have one of the above too, such as a handle to the mirror. A table that
//! keeps one without that is purged in `runtime/unloading`.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::Class;
use crate::base::locks::{Lock, rank};
use crate::heap::{CellGroup, Root};
use crate::layout::{Arena, Metadata, Obj, RawRef};
use crate::runtime::thread::Thread;
use crate::runtime::vm;

pub(crate) struct Unit {
    pub(crate) arena: Arena,
    /// `None` for the lasting unit.
    cells: Option<Lock<rank::Cells, CellGroup>>,
    token: RawRef,
    /// The cell of each literal and name that its classes have used, by its spelling in their files.
    pub(in crate::runtime) strings: Lock<rank::UnitStrings, FxHashMap<&'static [u8], Root>>,
    is_dead: AtomicBool,
}

pub(crate) struct Units {
    lasting: Unit,
    /// Each came from a box.
    mortal: Lock<rank::Leaf, Vec<&'static Unit>>,
}

impl Unit {
    pub(crate) fn lasting() -> &'static Unit {
        &vm().units.lasting
    }

    /// A new unit, or the lasting one if classes are not to be unloaded. The caller makes its token reachable before the
    /// next safepoint. `current` is any object.
    pub(super) fn create(current: Obj<'_>) -> &'static Unit {
        if !vm().options.unloads_classes {
            return Unit::lasting();
        }
        let unit: &Unit = Box::leak(Box::new(Unit::new(vm().metadata, Some(CellGroup::new(&vm().heap, current)))));
        unit.arena.add_weight(size_of::<Unit>());
        vm().units.mortal.lock().push(unit);
        unit
    }

    fn new(space: &'static Metadata, cells: Option<CellGroup>) -> Unit {
        Unit {
            arena: Arena::new(space, cells.is_some()),
            token: cells.as_ref().map_or(RawRef::NULL, CellGroup::token),
            cells: cells.map(Lock::new),
            strings: Lock::default(),
            is_dead: AtomicBool::new(false),
        }
    }

    #[inline]
    pub(crate) fn is_mortal(&self) -> bool {
        !self.token.is_null()
    }

    /// True only during the collection that frees it.
    #[inline]
    pub(crate) fn is_dead(&self) -> bool {
        self.is_dead.load(Relaxed)
    }

    /// `None` for the lasting unit.
    #[inline]
    pub(crate) fn token(&self) -> Option<Obj<'_>> {
        // SAFETY: the token does not move, and lasts as long as the unit.
        unsafe { Obj::new(self.token) }
    }

    /// Keeps an object alive as long as the unit is.
    pub(crate) fn keep(&self, object: Obj<'_>) -> Root {
        match &self.cells {
            // SAFETY: a unit that can be named is alive.
            Some(cells) => unsafe { cells.lock().keep(&vm().heap, object) },
            None => vm().heap.keep_for_good(object),
        }
    }

    /// Keeps a class loaded as long as the unit is alive.
    pub(crate) fn keep_loaded(&self, _running: &Thread, class: &Class) {
        if let Some(token) = class.unit.token().filter(|token| token.raw() != self.token) {
            self.keep(token);
        }
    }
}

impl Units {
    pub(in crate::runtime) fn new(space: &'static Metadata) -> Units {
        Units { lasting: Unit::new(space, None), mortal: Lock::default() }
    }

    /// Declares each unit dead whose token is, and says whether there was any.
    pub(in crate::runtime) fn condemn(&self, is_live: impl Fn(RawRef) -> bool) -> bool {
        let mut has_found = false;
        for unit in self.mortal.lock().iter().filter(|unit| !is_live(unit.token)) {
            unit.is_dead.store(true, Relaxed);
            has_found = true;
        }
        has_found
    }

    /// # Safety
    /// No object of a dead unit's classes is left in any space, and no table names anything of theirs.
    pub(in crate::runtime) unsafe fn free_dead(&self) {
        let dead: Vec<&Unit> = self.mortal.lock().extract_if(.., |unit| unit.is_dead()).collect();
        for unit in dead {
            // SAFETY: by the contract; `create` leaked the box.
            unsafe { Box::from_raw(std::ptr::from_ref(unit).cast_mut()).arena.free() };
        }
    }
}

impl Class {
    #[inline]
    pub(crate) fn unit(&self) -> &'static Unit {
        self.unit
    }

    /// Where its records go.
    pub(crate) fn arena(&self) -> &'static Arena {
        &self.unit.arena
    }

    /// Whether the collection in progress unloads it.
    #[inline]
    pub fn is_dead(&self) -> bool {
        self.unit.is_dead()
    }
}

impl Thread<'_> {
    /// Keeps a class loaded until the enclosing scope ends.
    pub(crate) fn keep_loaded(&self, class: &Class) {
        if let Some(token) = class.unit.token() {
            self.handle(token);
        }
    }
}

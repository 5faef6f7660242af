//! The classes and objects that compiled code embeds.
//!
//! A compilation has a group of cells, which is a root while it lasts. Each object that the compiler sees gets a cell,
//! and so does each class that it finds in a profile. All else that it can name is kept alive by those.
//!
//! The finished code takes the group over, with only what it embeds left in it. From then on the group is a root only
//! while the code has a frame. Otherwise the code dies with the first of those objects; see `reclaim.rs`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assumption, CompiledCode, Installed, Location};
use crate::base::locks::{Lock, rank};
use crate::heap::{CellGroup, Root};
use crate::layout::{Obj, RawRef};
use crate::runtime::class::Class;
use crate::runtime::thread::safepoint;
use crate::runtime::vm;

/// Shows that collections are held off.
#[derive(Clone, Copy)]
pub(crate) struct NoCollection {
    /// Changes whenever objects may have moved.
    epoch: u64,
}

/// For the compiler's thread.
pub(crate) fn without_collection<T>(read: impl FnOnce(NoCollection) -> T) -> T {
    safepoint::without_collection(|epoch| read(NoCollection { epoch }))
}

/// Those of the compilation in progress.
#[derive(Default)]
pub(crate) struct Embedded(Lock<rank::EmbeddedObjects, Cells>);

#[derive(Default)]
struct Cells {
    group: Option<CellGroup>,
    /// So that each object has only one.
    by_object: FxHashMap<RawRef, Root>,
    /// The one that holds the code that is being replaced.
    old_code: Option<Root>,
    /// When the keys were read.
    epoch: u64,
}

impl Cells {
    fn cell_of(&mut self, object: Obj<'_>, still: NoCollection) -> Root {
        if self.epoch != still.epoch {
            // SAFETY: the cells are alive.
            self.by_object = self.by_object.values().map(|&cell| (unsafe { cell.slot().read() }, cell)).collect();
            self.epoch = still.epoch;
        }
        let heap = &vm().heap;
        *self.by_object.entry(object.raw()).or_insert_with(|| {
            // SAFETY: the group is a root.
            unsafe { self.group.get_or_insert_with(|| CellGroup::new(heap, object)).keep(heap, object) }
        })
    }

    /// # Safety
    /// `reference` is null, or leads to a permanent object that is alive.
    unsafe fn cell_of_fixed(&mut self, reference: RawRef, still: NoCollection) -> Option<Root> {
        // SAFETY: by the contract.
        unsafe { Obj::new(reference) }.map(|object| self.cell_of(object, still))
    }
}

impl Embedded {
    /// Keeps the object alive during the compilation.
    pub(crate) fn cell_of(&self, object: Obj<'_>, still: NoCollection) -> Root {
        self.0.lock().cell_of(object, still)
    }

    /// Keeps the class loaded during the compilation. It was found while collections have been held off.
    pub(crate) fn keep_class(&self, class: &Class, still: NoCollection) {
        // SAFETY: a class keeps its mirror.
        unsafe { self.0.lock().cell_of_fixed(class.layout.keeper, still) };
    }

    /// Likewise, keeps code from being freed.
    pub(crate) fn keep_code(&self, code: &Installed, still: NoCollection) {
        let mut cells = self.0.lock();
        cells.old_code = Some(cells.cell_of(code.token(), still));
    }

    /// Null between compilations.
    pub(in crate::runtime) fn token(&self) -> RawRef {
        self.0.lock().group.as_ref().map_or(RawRef::NULL, CellGroup::token)
    }

    /// Ends a compilation whose code is not installed.
    pub(crate) fn abandon(&self, _: NoCollection) {
        *self.0.lock() = Cells::default();
    }

    /// Ends the compilation of `code`, which is for a method of `class`.
    pub(super) fn finish(&self, class: &Class, code: &mut CompiledCode, still: NoCollection) -> CellGroup {
        let classes = std::mem::take(&mut code.classes);
        let objects = std::mem::take(&mut code.objects);
        let mut fixed = vec![class.mirror];
        fixed.extend(classes.iter().map(|class| class.layout.keeper));
        fixed.extend(code.assumptions.iter().map(|assumption| assumption.keeper()));
        let mut wanted = FxHashSet::default();
        for object in objects {
            match object {
                Location::Fixed(address) => fixed.push(RawRef::at(address as usize)),
                Location::Cell(address) => _ = wanted.insert(address),
            }
        }

        let mut cells = self.0.lock();
        for reference in fixed {
            // SAFETY: the compilation has kept alive all that it has seen.
            wanted.extend(unsafe { cells.cell_of_fixed(reference, still) }.map(Root::address));
        }
        let Cells { group, by_object, old_code, .. } = std::mem::take(&mut *cells);
        let unwanted = by_object.into_values().filter(|cell| !wanted.contains(&cell.address()));
        for cell in unwanted.filter(|_| !vm().options.repeats_compilations).chain(old_code) {
            // SAFETY: the group was a root until now, and the code loads only from the cells that it lists.
            unsafe { cell.slot().write(RawRef::NULL) };
        }
        group.expect("it holds the mirror")
    }
}

impl Assumption {
    /// The object that lives as long as all that the assumption names; null if that is for good.
    fn keeper(self) -> RawRef {
        match self {
            Assumption::LeafClass(class) | Assumption::OnlyImplementor { class, .. } => class.layout.keeper,
            Assumption::NotOverridden(method) => method.class().layout.keeper,
            Assumption::CallSiteTarget { site, .. } => site.counter(),
        }
    }
}

/// For a compiler: [`Class::only_implementor`], which then stays loaded until the compilation ends.
pub fn only_implementor(interface: &Class) -> Option<&'static Class> {
    without_collection(|still| {
        interface.only_implementor().inspect(|class| vm().code.embedded.keep_class(class, still))
    })
}

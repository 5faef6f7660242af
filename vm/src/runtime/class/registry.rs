//! What the VM keeps of its classes as a whole.
#![forbid(unsafe_code)]

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32};

use rustc_hash::FxHashMap;

use super::constraints::Constraints;
use super::initialise::Initialisers;
use super::module::Module;
use super::{Class, Loader, Method, array};
use crate::base::locks::{Lock, rank};
use crate::heap::Root;
use crate::layout::AtomicMeta;
use crate::runtime::jdk::Core;

#[derive(Default)]
pub(crate) struct Classes {
    /// Whether to print a line for each class that is loaded.
    pub(crate) is_verbose: AtomicBool,
    pub(in crate::runtime) core: OnceLock<Core>,
    pub(super) primitives: OnceLock<[&'static Class; array::PRIMITIVE_TYPES.len()]>,
    /// `java.lang.Class`; null while its own supertypes are being loaded.
    pub(super) mirror_class: AtomicMeta<Class>,
    /// In the order in which they were made.
    pub(super) all: Lock<rank::Leaf, Vec<&'static Class>>,
    /// Held while what is known of subtypes changes, and while code that assumes it is installed.
    pub(crate) hierarchy: Lock<rank::Hierarchy>,
    /// How many classes have an id for the hash tables of supertypes.
    pub(super) hashed_count: AtomicU32,

    pub(super) boot_loader: Loader,
    pub(super) boot_unnamed_module: OnceLock<Root>,
    /// The named modules of all loaders.
    pub(super) modules: Lock<rank::Leaf, Vec<&'static Module>>,
    pub(super) new_loader: Lock<rank::NewLoader>,
    pub(super) constraints: Constraints,
    pub(super) initialisers: Initialisers,

    /// By constructor: the method that calls it, and then registers the object for finalization.
    pub(super) finalizing_wrappers: Lock<rank::SyntheticMethods, FxHashMap<&'static Method, &'static Method>>,
    /// The linkers of method handles, by name and then by descriptor.
    pub(in crate::runtime) linkers:
        Lock<rank::SyntheticMethods, FxHashMap<&'static str, FxHashMap<&'static str, &'static Method>>>,
}

impl Classes {
    pub(in crate::runtime) fn new(is_verbose: bool) -> Classes {
        Classes { is_verbose: is_verbose.into(), ..Classes::default() }
    }
}

//! Modules, as far as the VM must know them: which one each package is in, and who may use it.

use std::{fmt, ptr};

use crease_classfile::AccessFlags;
use rustc_hash::FxHashMap;

use super::{Class, Loader, Unit, all_classes};
use crate::base::locks::{Lock, rank};
use crate::heap::{Handle, Root};
use crate::layout::Obj;
use crate::runtime::jdk::known::{CLASS_MODULE, LOADER_UNNAMED_MODULE};
use crate::runtime::jdk::known_natives::MODULE_RECORD;
use crate::runtime::thread::{Thread, monitor};
use crate::runtime::vm;

pub(crate) const JAVA_BASE: &str = "java.base";

/// A named module.
pub(crate) struct Module {
    pub(crate) name: String,
    pub(crate) version: Option<String>,
    /// A URI, such as `jrt:/java.base`.
    pub(crate) location: Option<String>,
    /// The `java.lang.Module`.
    object: Root,
    /// Its loader's.
    unit: &'static Unit,
    /// To the VM, an open module exports every package.
    is_open: bool,
    reads: Lock<rank::ModuleGrants, Vec<Modules>>,
    exports: Lock<rank::ModuleGrants, FxHashMap<String, Vec<Modules>>>,
}

/// The modules that one reads, or that a package is exported to.
#[derive(Clone, Copy)]
pub(crate) enum Modules {
    All,
    AllUnnamed,
    UnnamedOf(&'static Loader),
    Named(&'static Module),
}

impl Modules {
    fn are_dead(self) -> bool {
        match self {
            Modules::All | Modules::AllUnnamed => false,
            Modules::UnnamedOf(loader) => loader.unit().is_dead(),
            Modules::Named(module) => module.unit.is_dead(),
        }
    }

    fn contain(self, class: &Class) -> bool {
        match (self, class.module()) {
            (Modules::All, _) | (Modules::AllUnnamed, None) => true,
            (Modules::UnnamedOf(loader), None) => loader == class.loader,
            (Modules::Named(named), Some(module)) => ptr::eq(named, module),
            _ => false,
        }
    }
}

impl Module {
    pub(crate) fn new(
        object: Obj<'_>,
        loader: &Loader,
        name: String,
        version: Option<String>,
        location: Option<String>,
        is_open: bool,
    ) -> Module {
        let (reads, exports) = Default::default();
        let unit = loader.unit();
        Module { name, version, location, object: unit.keep(object), unit, is_open, reads, exports }
    }

    /// The record of a `java.lang.Module`; `None` for an unnamed one.
    pub(crate) fn of(object: Obj<'_>) -> Option<&'static Module> {
        // SAFETY: only `define` writes the field, and the object keeps its loader, which owns the record.
        unsafe { ptr::with_exposed_provenance::<Module>(MODULE_RECORD.get(object) as usize).as_ref() }
    }

    pub(crate) fn read(&self, others: Modules) {
        self.reads.lock().push(others);
    }

    pub(crate) fn export(&self, package: String, to: Modules) {
        self.exports.lock().entry(package).or_default().push(to);
    }

    fn can_read(&'static self, class: &Class) -> bool {
        let is_implied = |module: &Module| ptr::eq(module, self) || module.name == JAVA_BASE;
        class.module().is_some_and(is_implied) || self.reads.lock().iter().any(|read| read.contain(class))
    }

    fn is_exporting(&'static self, package: &str, accessor: &Class) -> bool {
        let is_granted = |grants: &Vec<Modules>| grants.iter().any(|to| to.contain(accessor));
        self.is_open
            || Modules::Named(self).contain(accessor)
            || self.exports.lock().get(package).is_some_and(is_granted)
    }
}

/// With its version, unless it is the JDK's.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let location = self.location.as_deref().unwrap_or_default();
        let is_jdk = location.starts_with("jrt:/java.") || location.starts_with("jrt:/jdk.");
        match &self.version {
            Some(version) if !is_jdk => write!(f, "{}@{version}", self.name),
            _ => f.write_str(&self.name),
        }
    }
}

/// Records a module and its packages, which are named with slashes.
pub(crate) fn define(thread: &Thread, loader: &Loader, module: Module, packages: Vec<String>) {
    let module = module.unit.arena.own(module, 0);
    vm().classes.modules.lock().push(module);
    MODULE_RECORD.set(module.object.handle().get(thread), ptr::from_ref(module).expose_provenance() as u64);
    loader.packages.write().extend(packages.into_iter().map(|package| (package, module)));
    if module.name == JAVA_BASE && loader.is_boot() {
        all_classes().iter().for_each(|early| assign(thread, early));
    }
}

/// Drops the modules of dead loaders, and what others have granted them.
pub(super) fn forget_dead() {
    vm().classes.modules.lock().retain(|module| !module.unit.is_dead());
    let modules = vm().classes.modules.lock().clone();
    for module in modules {
        module.reads.lock().retain(|others| !others.are_dead());
        module.exports.lock().values_mut().for_each(|grants| grants.retain(|others| !others.are_dead()));
    }
}

pub(crate) fn set_boot_unnamed(thread: &Thread, object: Handle) {
    vm().classes.boot_unnamed_module.get_or_init(|| vm().heap.keep_for_good(object.get(thread)));
}

/// Sets the module in a class's mirror, unless the class is so early that its module does not exist yet.
pub(super) fn assign(thread: &Thread, class: &Class) {
    let module = class.module_object(thread);
    if module.is_some() {
        CLASS_MODULE.set(class.mirror().get(thread), module);
    }
}

impl Class {
    /// `None` for an unnamed module.
    pub(crate) fn module(&self) -> Option<&'static Module> {
        self.loader.module_of(if self.element().is_primitive { "java/lang" } else { self.package() })
    }

    fn module_object<'t>(&self, thread: &'t Thread) -> Option<Obj<'t>> {
        match (self.module(), self.loader.object()) {
            (Some(module), _) => Some(module.object.handle().get(thread)),
            (None, Some(loader)) => LOADER_UNNAMED_MODULE.get(loader.get(thread)),
            // Until `java.base` is defined, its classes look like those of no module.
            (None, None) => self
                .loader
                .module_of("java/lang")
                .and(vm().classes.boot_unnamed_module.get())
                .map(|root| root.handle().get(thread)),
        }
    }

    /// Its module and loader, as HotSpot's messages tell them.
    pub(super) fn home(&self) -> String {
        let module = self.module().map_or("unnamed module".into(), |module| format!("module {module}"));
        format!("{module} of loader {}", self.loader)
    }

    /// The longer form, for messages about loaders that disagree.
    pub(super) fn home_with_parent(&self) -> String {
        match &self.loader.parent_name {
            Some(parent) => format!("{self} is in {}, parent loader {parent}", self.home()),
            None => format!("{self} is in {}", self.home()),
        }
    }

    pub(super) fn shares_module_with(&self, other: &Class) -> bool {
        self.loader == other.loader && self.module().map(ptr::from_ref) == other.module().map(ptr::from_ref)
    }

    /// Where each of two classes is.
    pub(crate) fn homes(&self, other: &Class) -> String {
        match (self.home(), other.home()) {
            (first, second) if first == second => format!("{self} and {other} are in {first}"),
            (first, second) => format!("{self} is in {first}; {other} is in {second}"),
        }
    }

    /// Why a class that `accessor` may not use is out of its reach, if that is the doing of modules.
    pub(super) fn module_fault(&self, thread: &Thread, accessor: &Class) -> Option<String> {
        let class = Some(self.element()).filter(|class| class.flags.contains(AccessFlags::PUBLIC))?;
        let [from, to] = [accessor, class].map(|class| match class.module() {
            Some(module) => format!("module {}", module.name),
            None => format!(
                "unnamed module @{:#x}",
                class.module_object(thread).and_then(|module| monitor::try_identity_hash(thread, module)).unwrap_or(0)
            ),
        });
        let reason = match accessor.module().is_none_or(|module| module.can_read(class)) {
            true => format!("{to} does not export {} to {from}", class.package().replace('/', ".")),
            false => format!("{from} does not read {to}"),
        };
        Some(format!("class {accessor} (in {from}) cannot access class {class} (in {to}) because {reason}"))
    }

    /// Whether the accessor's module reads this class's, and that exports the package to it (JVMS 5.4.4).
    pub(super) fn is_exported_to(&self, accessor: &Class) -> bool {
        let is_exported = |module: &'static Module| module.is_exporting(self.package(), accessor);
        self.element().is_primitive
            || accessor.module().is_none_or(|module| module.can_read(self)) && self.module().is_none_or(is_exported)
    }
}

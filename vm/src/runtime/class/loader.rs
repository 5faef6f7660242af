//! Class loaders and their dictionaries (JVMS 5.3).

use std::{fmt, ptr};

use crease_classfile::{BasicType, FieldType};
use rustc_hash::FxHashMap;

use super::module::{JAVA_BASE, Module};
use super::{Class, ClassBytes, Definition, Unit, constraints, define, identity, package_of};
use crate::base::locks::{SharedLock, rank};
use crate::heap::{Handle, Root};
use crate::layout::Obj;
use crate::runtime::jdk::known::{
    APP_LOADER, LOAD_CLASS, LOADER_LOCK_MAP, LOADER_NAME_AND_ID, LOADER_PARENT, LOADER_RECORD, LOADER_UNIT,
    PLATFORM_LOADER, REFLECTION_LOADER,
};
use crate::runtime::jdk::strings;
use crate::runtime::thread::{Thread, monitor};
use crate::runtime::{Error, Result, vm};

#[derive(Default)]
pub(crate) struct Loader {
    /// The `java.lang.ClassLoader`; `None` for the boot loader.
    object: Option<Root>,
    /// `None` for the boot loader, which is made before any.
    unit: Option<&'static Unit>,
    is_platform: bool,
    /// Whether reflection made it, to define one of its accessors.
    is_reflective: bool,
    /// As messages show it: `'app'`.
    name: String,
    /// Messages show it for all but the JDK's own loaders.
    pub(super) parent_name: Option<String>,
    /// Every class that this loader has defined or been asked for. Array classes hang from their components.
    dictionary: SharedLock<rank::Leaf, FxHashMap<&'static str, &'static Class>>,
    pub(super) packages: SharedLock<rank::Leaf, FxHashMap<String, &'static Module>>,
}

identity!(Loader);

impl Loader {
    pub(crate) fn boot() -> &'static Loader {
        &vm().classes.boot_loader
    }

    /// The record of a `java.lang.ClassLoader`, where null is the boot loader.
    pub(crate) fn of(object: Option<Obj<'_>>) -> &'static Loader {
        let Some(object) = object else { return Loader::boot() };
        let _lock = vm().classes.new_loader.lock();
        if LOADER_RECORD.get(object) == 0 {
            let is_a = |name| object.class().is_boot() && object.class().name == name;
            let is_built_in = is_a(PLATFORM_LOADER) || is_a(APP_LOADER);
            // Under stress the program's own classes are kept as if they could be unloaded.
            let lasts = is_a(PLATFORM_LOADER) || is_a(APP_LOADER) && vm().options.unload_stress.is_none();
            let unit = if lasts { Unit::lasting() } else { Unit::create(object) };
            LOADER_UNIT.set(object, unit.token());
            let loader = Loader {
                object: Some(unit.keep(object)),
                unit: Some(unit),
                is_platform: is_a(PLATFORM_LOADER),
                is_reflective: is_a(REFLECTION_LOADER),
                name: name_of(Some(object)),
                parent_name: (!is_built_in).then(|| name_of(LOADER_PARENT.get(object))),
                ..Loader::default()
            };
            LOADER_RECORD.set(object, ptr::from_ref(unit.arena.own(loader, 0)).expose_provenance() as u64);
        }
        // SAFETY: only this function writes the field, and the record lasts as long as the object.
        unsafe { &*ptr::with_exposed_provenance(LOADER_RECORD.get(object) as usize) }
    }

    pub(super) fn unit(&self) -> &'static Unit {
        self.unit.unwrap_or_else(Unit::lasting)
    }

    pub(crate) fn is_boot(&self) -> bool {
        self.object.is_none()
    }

    pub(crate) fn is_reflective(&self) -> bool {
        self.is_reflective
    }

    pub(crate) fn is_platform(&self) -> bool {
        self.is_platform
    }

    pub(crate) fn object(&self) -> Option<Handle<'static>> {
        self.object.map(Root::handle)
    }

    pub(crate) fn module_of(&self, package: &str) -> Option<&'static Module> {
        self.packages.read().get(package).copied()
    }

    /// The class of this internal name, if the loader has already been asked for it.
    pub(crate) fn loaded(&self, name: &str) -> Option<&'static Class> {
        match name.strip_prefix('[') {
            None => self.dictionary.read().get(name).copied(),
            Some(component) => self.loaded_type(FieldType::parse(component).ok()?)?.peek_array_class(),
        }
    }

    pub(crate) fn loaded_type(&self, ty: FieldType<'_>) -> Option<&'static Class> {
        ty.class_name().map_or_else(|| Some(super::primitive(ty.basic_type())), |name| self.loaded(name))
    }

    /// Enters a class, unless the name is taken. Returns the one that the name now stands for.
    pub(super) fn record(&'static self, thread: &mut Thread, class: &'static Class) -> Result<&'static Class> {
        let enter = || *self.dictionary.write().entry(class.name).or_insert(class);
        let entered = constraints::admit(self, class, enter).map_err(|failure| failure.throw(thread))?;
        self.unit().keep_loaded(thread, entered);
        Ok(entered)
    }

    /// Loads the class of this internal name. If there is none, the boot loader gives `None`, and another throws
    /// what its `loadClass` does.
    pub(crate) fn load(&'static self, thread: &mut Thread, name: &str) -> Result<Option<&'static Class>> {
        if let Some(class) = self.loaded(name) {
            return Ok(Some(class));
        }
        if name.starts_with('[') {
            let Some(component) = FieldType::parse(name).ok().and_then(FieldType::component) else { return Ok(None) };
            let component = match component.class_name() {
                Some(name) => self.load(thread, name)?,
                None => Some(super::primitive(component.basic_type())),
            };
            return Ok(component.map(|component| component.array_class(thread)));
        }
        match self.object() {
            None => self.load_from_image(thread, name),
            Some(object) if LOADER_LOCK_MAP.get(object.get(thread)).is_some() => {
                thread.scope(|thread| self.ask(thread, object, name))
            }
            // A loader that has not said that it can load in parallel relies on the VM to lock it.
            Some(object) => {
                monitor::enter(thread, object);
                let loaded = self.loaded(name).map(Some).map(Ok);
                let result = loaded.unwrap_or_else(|| thread.scope(|thread| self.ask(thread, object, name)));
                monitor::exit(thread, object).and(result)
            }
        }
    }

    /// Loads a class that code refers to: one that is missing is a `NoClassDefFoundError`.
    pub(crate) fn resolve(&'static self, thread: &mut Thread, name: &str) -> Result<&'static Class> {
        match self.load(thread, name) {
            Ok(Some(class)) => Ok(class),
            Ok(None) => Err(thread.throw(Error::NoClassDefFound, name)),
            Err(_) if thread.is_throwing(Error::ClassNotFound) => {
                Err(thread.wrap_exception(Error::NoClassDefFound, Some(name)))
            }
            Err(thrown) => Err(thrown),
        }
    }

    /// As [`Loader::resolve`], for the type in a descriptor.
    pub(crate) fn resolve_type(&'static self, thread: &mut Thread, ty: FieldType<'_>) -> Result<&'static Class> {
        match (ty.basic_type(), ty.class_name()) {
            (BasicType::Reference, Some(name)) => self.resolve(thread, name),
            (primitive, _) => Ok(super::primitive(primitive)),
        }
    }

    fn load_from_image(&'static self, thread: &mut Thread, name: &str) -> Result<Option<&'static Class>> {
        let module = self.module_of(package_of(name)).map_or(JAVA_BASE, |module| &module.name);
        let found =
            vm().image.find(module, &format!("{name}.class")).map_err(|error| thread.throw(Error::Internal, error))?;
        let definition = |bytes| Definition {
            loader: self,
            name: Some(name),
            bytes: ClassBytes::InImage(bytes),
            trusted: true,
            protection_domain: None,
            hidden: None,
        };
        found.map(|bytes| define(thread, definition(bytes))).transpose()
    }

    fn ask(&'static self, thread: &mut Thread, object: Handle, name: &str) -> Result<Option<&'static Class>> {
        let dotted = strings::new(thread, &name.replace('/', "."))?;
        let mirror = LOAD_CLASS.call(thread, &[object.into(), dotted.into()])?.reference();
        let class = mirror.map(|mirror| mirror.get(thread).mirrored_class());
        class.filter(|class| class.name == name && !class.is_hidden).map(|class| self.record(thread, class)).transpose()
    }
}

const BOOT_NAME: &str = "'bootstrap'";

fn name_of(loader: Option<Obj<'_>>) -> String {
    let Some(loader) = loader else { return BOOT_NAME.into() };
    LOADER_NAME_AND_ID.get(loader).map_or_else(|| loader.class().java_name(), strings::to_string)
}

impl fmt::Display for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_boot() { BOOT_NAME } else { &self.name })
    }
}

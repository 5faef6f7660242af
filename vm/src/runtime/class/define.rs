//! Deriving a class from its class file (JVMS 5.3.5), and preparing it (5.4.2).

use std::sync::atomic::Ordering::Relaxed;

use crease_classfile::{AccessFlags, ClassFile, Constant, Member, Version};

use super::{
    Class, Failure, Field, Loader, Method, Unit, dispatch, hierarchy, mirror, package_of, placement, supertype_checks,
};
use crate::base::stats::Count;
use crate::heap::{Handle, Value};
use crate::layout::Arena;
use crate::runtime::jdk::known::{CLASS_DATA, CLASS_PROTECTION_DOMAIN};
use crate::runtime::profiler::Activity;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result, Thrown, jdk, log, unloading, vm};

/// Supertypes are searched and initialised by recursion, and each class has a table of all its own.
const MAX_DEPTH: u16 = 500;

pub(crate) struct Definition<'a> {
    pub(crate) loader: &'static Loader,
    /// The internal name that the class is expected to have.
    pub(crate) name: Option<&'a str>,
    pub(crate) bytes: ClassBytes,
    /// Skips format checking, for the JDK's own classes.
    pub(crate) trusted: bool,
    pub(crate) protection_domain: Option<Handle<'a>>,
    pub(crate) hidden: Option<Hidden<'a>>,
}

/// A class borrows its names and code from these.
pub(crate) enum ClassBytes {
    InImage(&'static [u8]),
    Given(Vec<u8>),
}

/// What `Lookup.defineHiddenClass` adds. Such a class is in no dictionary.
pub(crate) struct Hidden<'a> {
    /// `None` makes it its own.
    pub(crate) nest_host: Option<&'static Class>,
    pub(crate) class_data: Option<Handle<'a>>,
    /// Whether it stays loaded as long as its loader does.
    pub(crate) is_strong: bool,
}

/// Defines a class and, unless it is hidden, enters it in its loader's dictionary. The caller keeps the loader alive. The
/// class stays loaded until the enclosing scope ends, at least.
pub(crate) fn define(thread: &mut Thread, definition: Definition<'_>) -> Result<&'static Class> {
    let draft = Arena::new(vm().metadata, true);
    let outcome = thread.doing(Activity::ClassLoading, |thread| derive(thread, definition, &draft));
    // SAFETY: it is empty, unless `derive` has failed before anything else came to know of the class.
    unsafe { draft.free() };
    outcome
}

/// `draft` owns the class file until the supertypes are loaded. So a refused class leaves nothing behind in its loader.
fn derive(thread: &mut Thread, definition: Definition<'_>, draft: &Arena) -> Result<&'static Class> {
    let loader = definition.loader;
    let is_hidden = definition.hidden.is_some();
    let is_from_image = matches!(definition.bytes, ClassBytes::InImage(_));
    let bytes = match definition.bytes {
        ClassBytes::InImage(bytes) => bytes,
        ClassBytes::Given(bytes) => {
            let weight = bytes.len();
            draft.own(bytes, weight).as_slice()
        }
    };
    let file = parse(bytes, definition.name, definition.trusted).map_err(|failure| failure.throw(thread))?;
    let weight =
        file.pool.len() * size_of::<Constant>() + (file.fields.len() + file.methods.len()) * size_of::<Member>();
    let file = draft.own(file, weight);
    let name = match definition.name {
        Some(name) if name != file.name() && is_hidden => draft.own_text(name.into()),
        Some(name) if name != file.name() => {
            return Err(thread.throw(Error::NoClassDefFound, format_args!("{name} (wrong name: {})", file.name())));
        }
        _ => file.name(),
    };
    let size = size_of::<Class>() + file.fields.len() * size_of::<Field>() + file.methods.len() * size_of::<Method>();
    unloading::make_room_for_class(thread, size, is_from_image)?;

    let unit = unit_for(thread, loader, definition.hidden.as_ref());
    let mut class = Class { is_hidden, file: Some(file), ..Class::blank(name, file.flags, loader, unit) };
    load_supertypes(thread, &mut class, file)?;
    if let Some(first) = loader.loaded(name).filter(|_| !is_hidden && !loader.is_boot()) {
        return Err(throw_duplicate(thread, &class, first));
    }
    unit.arena.absorb(draft);
    placement::lay_out_fields(&mut class, file);
    let (vtable, overridden) = lay_out_methods(thread, &mut class, file)?;
    let superclass = class.superclass;
    let interfaces = class.interfaces.clone();
    let class = class.install(&vtable, superclass, &interfaces);

    mirror::complete(thread, class);
    if let Some(domain) = definition.protection_domain {
        CLASS_PROTECTION_DOMAIN.set(class.mirror().get(thread), Some(domain.get(thread)));
    }
    hierarchy::add(thread, class, &overridden);
    vm().counts.add(Count::ClassesLoaded, 1);
    if vm().classes.is_verbose.load(Relaxed) {
        log("class", format_args!("{class} by loader {loader}"));
    }
    let Some(hidden) = &definition.hidden else { return publish(thread, class) };
    let host = hidden.nest_host.unwrap_or(class);
    unit.keep_loaded(thread, host);
    class.join_nest(host);
    CLASS_DATA.set(class.mirror().get(thread), hidden.class_data.map(|data| data.get(thread)));
    Ok(class)
}

fn unit_for(thread: &Thread, loader: &Loader, hidden: Option<&Hidden<'_>>) -> &'static Unit {
    if hidden.is_none_or(|hidden| hidden.is_strong) {
        return loader.unit();
    }
    let unit = Unit::create(thread.object().get(thread));
    if let Some(token) = unit.token() {
        thread.handle(token);
    }
    unit
}

fn parse(bytes: &'static [u8], name: Option<&str>, is_trusted: bool) -> Result<ClassFile<'static>, Failure> {
    let name = name.unwrap_or("an unnamed class");
    // A version that is refused says more than whatever else is wrong with the file.
    if let Some(version) = Version::of(bytes).filter(|_| !is_trusted) {
        check_version(name, version)?;
    }
    let file = ClassFile::parse(bytes, name)?;
    if !is_trusted {
        file.check()?;
    }
    if file.is_module() {
        return Err(file.module_error().into());
    }
    Ok(file)
}

fn check_version(name: &str, version: Version) -> Result<(), Failure> {
    let major = version.major;
    let newest = jdk::release().class_version();
    let fault = if major > newest {
        format!("{name} has version {major}, and this JDK's library goes up to {newest}")
    } else if version.is_preview() && !(major == newest && vm().options.enable_preview) {
        format!("{name} uses preview features, which need --enable-preview and their own JDK")
    } else {
        return Ok(());
    };
    Err(Failure::Error(Error::UnsupportedClassVersion, fault))
}

fn publish(thread: &mut Thread, class: &'static Class) -> Result<&'static Class> {
    let first = class.loader.record(thread, class)?;
    // Threads race to load boot classes, and all take the winner's.
    if first == class || class.is_boot() {
        return Ok(first);
    }
    Err(throw_duplicate(thread, class, first))
}

fn throw_duplicate(thread: &mut Thread, class: &Class, first: &Class) -> Thrown {
    let loader = class.loader;
    let kind = class.kind();
    let home = first.home_with_parent();
    let message = format!("loader {loader} attempted duplicate {kind} definition for {class}. ({home})");
    thread.throw(Error::Linkage, message)
}

fn load_supertypes(thread: &mut Thread, class: &mut Class, file: &ClassFile<'_>) -> Result<()> {
    let key = (class.loader, class.name);
    if thread.defining.contains(&key) {
        return Err(thread.throw(Error::ClassCircularity, class.name));
    }
    if thread.is_out_of_stack() {
        return Err(thread.throw_stack_overflow());
    }
    thread.defining.push(key);
    let indices = Some(&file.super_class).filter(|index| **index != 0).into_iter().chain(&file.interfaces);
    let names = indices.map(|index| file.pool.class_name(*index).expect("checked by the parser"));
    let supertypes: Result<Vec<_>> = names.map(|name| class.loader.resolve(thread, name)).collect();
    thread.defining.pop();

    let supertypes = supertypes?;
    supertype_checks::check(thread, class, &supertypes)?;
    class.depth = supertypes.iter().map(|supertype| supertype.depth + 1).max().unwrap_or(0);
    if class.depth > MAX_DEPTH {
        let name = class.name.replace('/', ".");
        let fault = format_args!("class {name} has more than {MAX_DEPTH} levels of supertypes");
        return Err(thread.throw(Error::Linkage, fault));
    }
    if let Some((superclass, interfaces)) = supertypes.split_first() {
        class.superclass = Some(superclass);
        class.interfaces = interfaces.into();
    }
    Ok(())
}

type Methods = Vec<&'static Method>;

/// Returns the vtable, and the inherited methods that are overridden.
fn lay_out_methods(
    thread: &mut Thread,
    class: &mut Class,
    file: &'static ClassFile<'static>,
) -> Result<(Methods, Methods)> {
    let methods = class.arena().place_all(file.methods.iter().map(Method::declared));
    for method in methods.iter_mut().filter(|_| class.is_boot()) {
        if vm().natives.replaces(class.name, method.name()) {
            method.body = super::Body::Native;
        } else if let Some(entry) = vm().engine.special_entry(class.name, method.name()) {
            *method.entry.get_mut() = entry;
        }
    }
    let inherited: Methods = class.superclass.iter().flat_map(|superclass| superclass.vtable()).collect();
    if class.is_interface {
        dispatch::number_interface_methods(methods);
        class.methods = methods;
        return Ok((inherited, Vec::new()));
    }
    // Pairs of a vtable slot and the position of the method that goes there.
    let mut placed = Vec::new();
    let mut length = inherited.len();
    for (position, method) in methods.iter_mut().enumerate().filter(|(_, method)| method.is_virtual()) {
        let first = placed.len();
        placed.extend(
            dispatch::overridden_slots(&inherited, method, class.loader, package_of(class.name))
                .map(|slot| (slot, position)),
        );
        if placed.len() == first {
            placed.push((length, position));
            length += 1;
        }
        let Ok(index) = u16::try_from(placed[first].0) else {
            return Err(thread.throw(Error::Linkage, format_args!("{} has over 65,536 virtual methods", class.name)));
        };
        method.table_index = Some(index);
    }
    class.methods = methods;
    let overridden: Methods = placed.iter().filter_map(|(slot, _)| inherited.get(*slot).copied()).collect();
    if let Some(method) = overridden.iter().find(|method| method.flags().contains(AccessFlags::FINAL)) {
        let name = method.name();
        let descriptor = method.descriptor();
        let overrider = class.name.replace('/', ".");
        let message = format!("class {overrider} overrides final method {}.{name}{descriptor}", method.class());
        return Err(thread.throw(Error::IncompatibleClassChange, message));
    }
    let mut vtable = inherited;
    for (slot, position) in placed {
        match vtable.get_mut(slot) {
            Some(entry) => *entry = &class.methods[position],
            None => vtable.push(&class.methods[position]),
        }
    }
    class.has_finalizer = match class.declared_method("finalize", "()V").and_then(Method::member) {
        // A body that only returns needs no finalization, and says that a superclass's needs none either.
        Some(finalize) => finalize.code(&file.pool).ok().flatten().is_some_and(|code| code.bytes.len() > 1),
        None => class.superclass.is_some_and(|superclass| superclass.has_finalizer),
    };
    Ok((vtable, overridden))
}

impl Class {
    /// Stores the `ConstantValue`s, the first step of initialisation.
    pub(super) fn set_constant_fields(&'static self, thread: &mut Thread) {
        let Some(pool) = self.file.map(|file| &file.pool) else { return };
        for field in self.fields {
            let Some(index) = field.member().and_then(|member| member.constant_value(pool).ok()?) else { continue };
            let value = match pool.get(index) {
                Some(Constant::Integer(value)) => Value::Int(*value),
                Some(Constant::Long(value)) => Value::Long(*value),
                Some(Constant::Float(value)) => Value::Float(*value),
                Some(Constant::Double(value)) => Value::Double(*value),
                _ => self.resolve_string(thread, index).handle().into(),
            };
            field.set(thread, self.mirror().get(thread), value);
        }
    }
}

//! Deriving a class from its class file (JVMS 5.3.5), and preparing it (5.4.2).
#![forbid(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crease_classfile::{AccessFlags, ClassFile, Constant};

use super::{
    Class, Failure, Field, Loader, Method, Shape, constraints, dispatch, hierarchy, layout, mirror, package_of,
};
use crate::heap::object::{ALIGNMENT, HEADER_SIZE, MIRRORED_CLASS_OFFSET, STATICS_OFFSET};
use crate::heap::{Handle, Value};
use crate::jdk::known::{CLASS_DATA, CLASS_PROTECTION_DOMAIN};
use crate::stats::{self, Count};
use crate::thread::Thread;
use crate::{Error, Result, jdk, memory, vm};

/// Supertypes are searched and initialised by recursion, and each class has a table of all its own.
const MAX_DEPTH: u16 = 500;

/// Whether to print a line for each class.
pub(crate) static VERBOSE: AtomicBool = AtomicBool::new(false);

pub(crate) struct Definition<'a> {
    pub(crate) loader: &'static Loader,
    /// The internal name that the class is expected to have.
    pub(crate) name: Option<&'a str>,
    /// Kept for ever: the class borrows its names and code from them.
    pub(crate) bytes: &'static [u8],
    /// Skips format checking, for the JDK's own classes.
    pub(crate) trusted: bool,
    pub(crate) protection_domain: Option<Handle>,
    pub(crate) hidden: Option<Hidden>,
}

/// What `Lookup.defineHiddenClass` adds. Such a class is in no dictionary.
pub(crate) struct Hidden {
    /// `None` makes it its own.
    pub(crate) nest_host: Option<&'static Class>,
    pub(crate) class_data: Option<Handle>,
}

/// Defines a class and, unless it is hidden, enters it in its loader's dictionary.
pub(crate) fn define(thread: &mut Thread, definition: &Definition<'_>) -> Result<&'static Class> {
    let (loader, is_hidden) = (definition.loader, definition.hidden.is_some());
    let file = parse(definition).map_err(|failure| failure.throw(thread))?;
    let name = match definition.name {
        Some(name) if name != file.name() && is_hidden => String::from(name).leak(),
        Some(name) if name != file.name() => {
            return Err(thread.throw(Error::NoClassDefFound, format_args!("{name} (wrong name: {})", file.name())));
        }
        _ => file.name(),
    };
    let mut class = Class { is_hidden, file: Some(file), ..Class::blank(name, file.flags, loader) };
    load_supertypes(thread, &mut class, file)?;
    lay_out_fields(&mut class, file);
    let (vtable, overridden) = lay_out_methods(thread, &mut class, file)?;
    let (superclass, interfaces) = (class.superclass, class.interfaces.clone());
    let class = class.install(&vtable, superclass, &interfaces);

    mirror::complete(thread, class);
    if let Some(domain) = definition.protection_domain {
        CLASS_PROTECTION_DOMAIN.set(class.mirror_object(), Some(domain.get(thread)));
    }
    constraints::impose_on_overrides(class, &overridden).map_err(|failure| failure.throw(thread))?;
    hierarchy::add(thread, class, &overridden);
    stats::add(Count::ClassesLoaded, 1);
    if VERBOSE.load(Relaxed) {
        crate::log("class", format_args!("{class} by loader {loader}"));
    }
    let Some(hidden) = &definition.hidden else { return publish(thread, class) };
    class.nest_host.get_or_init(|| hidden.nest_host.unwrap_or(class));
    CLASS_DATA.set(class.mirror_object(), hidden.class_data.map(|data| data.get(thread)));
    Ok(class)
}

fn parse(definition: &Definition<'_>) -> Result<&'static ClassFile<'static>, Failure> {
    let file = ClassFile::parse(definition.bytes, definition.name.unwrap_or("an unnamed class"))?;
    let (name, version) = (file.name(), file.version.major);
    if !definition.trusted {
        let newest = jdk::release().class_version();
        if version > newest {
            let fault = format!("class {name} has version {version}, and this JDK's library goes up to {newest}");
            return Err(Failure::Error(Error::UnsupportedClassVersion, fault));
        }
        if file.version.is_preview() && !(version == newest && vm().options.enable_preview) {
            let fault = format!("class {name} uses preview features, which need --enable-preview and their own JDK");
            return Err(Failure::Error(Error::UnsupportedClassVersion, fault));
        }
        file.check()?;
    }
    if file.is_module() {
        return Err(Failure::Error(Error::NoClassDefFound, format!("{name} is a module, not a class")));
    }
    Ok(Box::leak(Box::new(file)))
}

fn publish(thread: &mut Thread, class: &'static Class) -> Result<&'static Class> {
    let first = class.loader.record(thread, class)?;
    // Threads race to load boot classes, and all take the winner's.
    if first == class || class.is_boot() {
        return Ok(first);
    }
    let (loader, home) = (class.loader, first.home());
    let kind = if class.is_interface {
        "interface"
    } else if class.is_abstract() {
        "abstract class"
    } else {
        "class"
    };
    let message = format!("loader {loader} attempted duplicate {kind} definition for {class}. ({class} is in {home})");
    Err(thread.throw(Error::Linkage, message))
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
    let name = class.name.replace('/', ".");
    for (position, &supertype) in supertypes.iter().enumerate() {
        let (error, fault) = match (position, supertype.is_interface) {
            (0, true) => (Error::IncompatibleClassChange, format!("has interface {supertype} as super class")),
            (0, _) if supertype.flags.contains(AccessFlags::FINAL) => {
                (Error::IncompatibleClassChange, format!("cannot inherit from final class {supertype}"))
            }
            (1.., false) => (
                Error::IncompatibleClassChange,
                format!("can not implement {supertype}, because it is not an interface"),
            ),
            _ if !supertype.permits(class) => {
                (Error::IncompatibleClassChange, format!("cannot inherit from sealed class {supertype}"))
            }
            _ if !supertype.is_visible_to(class) && !jdk::skips_access_checks(supertypes[0]) => {
                let kind = if position == 0 { "superclass" } else { "superinterface" };
                let message = match supertype.module_fault(thread, class) {
                    Some(fault) => format!("{kind} access check failed: {fault}"),
                    None => format!("class {name} cannot access its {kind} {supertype} ({})", class.homes(supertype)),
                };
                return Err(thread.throw(Error::IllegalAccess, message));
            }
            _ => continue,
        };
        return Err(thread.throw(error, format_args!("class {name} {fault}")));
    }
    class.depth = supertypes.iter().map(|supertype| supertype.depth + 1).max().unwrap_or(0);
    if class.depth > MAX_DEPTH {
        let fault = format_args!("class {name} has more than {MAX_DEPTH} levels of supertypes");
        return Err(thread.throw(Error::Linkage, fault));
    }
    if let Some((superclass, interfaces)) = supertypes.split_first() {
        class.superclass = Some(superclass);
        class.interfaces = interfaces.into();
    }
    Ok(())
}

fn lay_out_fields(class: &mut Class, file: &'static ClassFile<'static>) {
    let special = if class.is_boot() { jdk::special_layout(class.name) } else { Default::default() };
    let injected = special.injected.iter().map(|(name, descriptor)| Field::injected(name, descriptor));
    let mut fields: Vec<_> = file.fields.iter().map(Field::declared).chain(injected).collect();
    class.shape = special.shape.or(class.superclass.map(|superclass| superclass.shape)).unwrap_or(Shape::Instance);

    let start = match class.shape {
        Shape::Mirror => MIRRORED_CLASS_OFFSET + size_of::<u32>() as u32,
        _ => class.superclass.map_or(HEADER_SIZE, |superclass| superclass.fields_end),
    };
    class.fields_end = layout::place(fields.iter_mut().filter(|field| !field.is_static()), start);
    class.instance_size = class.fields_end.next_multiple_of(ALIGNMENT);
    assert!(class.shape != Shape::Mirror || class.instance_size <= STATICS_OFFSET, "java.lang.Class has grown");
    let statics_end = layout::place(fields.iter_mut().filter(|field| field.is_static()), STATICS_OFFSET);
    class.mirror_size = statics_end.next_multiple_of(ALIGNMENT);

    let inherited = class.superclass.iter().flat_map(|superclass| superclass.reference_offsets.iter().copied());
    class.reference_offsets = inherited.chain(layout::reference_offsets(&fields, false)).collect();
    class.static_reference_offsets = layout::reference_offsets(&fields, true).collect();
    class.fields = memory::leak_all(fields.into_iter());
}

type Methods = Vec<&'static Method>;

/// Returns the vtable, and the inherited methods that are overridden.
fn lay_out_methods(
    thread: &mut Thread,
    class: &mut Class,
    file: &'static ClassFile<'static>,
) -> Result<(Methods, Methods)> {
    let methods = memory::leak_all(file.methods.iter().map(Method::declared));
    for method in methods.iter_mut().filter(|_| class.is_boot()) {
        if crate::natives::math::replaces(class.name, method.name()) {
            method.body = super::Body::Native;
        } else if (class.name, method.name()) == ("java/lang/Object", "hashCode") {
            *method.entry.get_mut() = crate::compiler::stubs::identity_hash_entry as *const () as usize;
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
        let message = format!("class {} overrides final method {method}", class.name.replace('/', "."));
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
    /// Whether this class, if sealed, names `subclass`.
    fn permits(&self, subclass: &Class) -> bool {
        let Some((file, permitted)) = self.file.and_then(|file| Some((file, file.permitted_subclasses().ok()??)))
        else {
            return true;
        };
        self.loader == subclass.loader
            && permitted.iter().any(|index| file.pool.class_name(*index).is_ok_and(|name| name == subclass.name))
    }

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
            field.set(thread, self.mirror_object(), value);
        }
    }
}

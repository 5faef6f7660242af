//! The rules for linking a field or method reference (JVMS 5.4.3, 6.5). They serve both a thread, which may load
//! classes, and a compiler, which may only look.
#![forbid(unsafe_code)]

use crease_classfile::{AccessFlags, Constant, ErrorKind, FieldType};

use super::method::describe;
use super::{Class, Field, Loader, Method, constraints};
use crate::layout::code::Inst;
use crate::runtime::jdk::known::THROWABLE_MESSAGE;
use crate::runtime::jdk::{self, Release, strings};
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Thrown};

/// Why linking did not succeed.
pub(crate) enum Failure {
    /// An exception is pending.
    Thrown(Thrown),
    /// This is to be thrown.
    Error(Error, String),
    /// The class may not be used by the accessor.
    Inaccessible { class: &'static Class, accessor: &'static Class },
    /// Only from [`Peek`].
    NotLoaded,
}

impl Failure {
    pub(crate) fn throw(self, thread: &mut Thread) -> Thrown {
        match self {
            Failure::Thrown(thrown) => thrown,
            Failure::Error(error, message) => thread.throw(error, message),
            Failure::Inaccessible { class, accessor } => {
                let class = class.element();
                let message = class.module_fault(thread, accessor).unwrap_or_else(|| {
                    format!("failed to access class {class} from class {accessor} ({})", class.homes(accessor))
                });
                thread.throw(Error::IllegalAccess, message)
            }
            Failure::NotLoaded => unreachable!("a thread loads what it needs"),
        }
    }
}

impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Failure {
        Failure::Thrown(thrown)
    }
}

impl From<crease_classfile::Error> for Failure {
    fn from(error: crease_classfile::Error) -> Failure {
        let thrown = match error.kind() {
            ErrorKind::Format => Error::ClassFormat,
            ErrorKind::UnsupportedVersion => Error::UnsupportedClassVersion,
            ErrorKind::Verify => Error::Verify,
            ErrorKind::MissingClass => Error::NoClassDefFound,
        };
        Failure::Error(thrown, error.to_string())
    }
}

pub(crate) trait ClassSource {
    fn find(&mut self, loader: &'static Loader, name: &str) -> Result<&'static Class, Failure>;

    /// Drops the exception of a `find` that failed and describes it, unless another try might succeed.
    fn forgive(&mut self, failure: Failure) -> Result<String, Failure> {
        Err(failure)
    }
}

impl ClassSource for Thread<'_> {
    fn find(&mut self, loader: &'static Loader, name: &str) -> Result<&'static Class, Failure> {
        Ok(loader.resolve(self, name)?)
    }

    fn forgive(&mut self, failure: Failure) -> Result<String, Failure> {
        let exception = self.exception().filter(|_| !self.is_throwing(Error::VirtualMachine)).ok_or(failure)?;
        let description = match THROWABLE_MESSAGE.get(exception) {
            Some(message) => format!("{}: {}", exception.class(), strings::to_string(message)),
            None => exception.class().java_name(),
        };
        self.clear_exception();
        Ok(description)
    }
}

/// Finds only what is loaded.
pub(super) struct Peek;

impl ClassSource for Peek {
    fn find(&mut self, loader: &'static Loader, name: &str) -> Result<&'static Class, Failure> {
        loader.loaded(name).ok_or(Failure::NotLoaded)
    }
}

/// Finds a field of `named`, and checks that `accessor`, if any, may use it.
pub(crate) fn link_field(
    source: &mut impl ClassSource,
    accessor: Option<&'static Class>,
    named: &'static Class,
    name: &str,
    descriptor: &str,
) -> Result<&'static Field, Failure> {
    let field = named.find_field(name, descriptor).ok_or_else(|| missing_field(named, name, descriptor))?;
    match accessor {
        Some(accessor) if !accessor.can_access(source, named, field.class(), field.flags())? => {
            Err(denied(accessor, field.class(), field.flags(), format_args!("field {field}")))
        }
        Some(accessor) => constraints::impose_on_field(accessor, field).map(|()| field),
        None => Ok(field),
    }
}

fn missing_field(named: &Class, name: &str, descriptor: &str) -> Failure {
    let message = match FieldType::parse(descriptor) {
        Ok(ty) if jdk::release() >= Release::Java21 => {
            format!("Class {named} does not have member field '{ty} {name}'")
        }
        _ => name.into(),
    };
    Failure::Error(Error::NoSuchField, message)
}

/// Finds a method of `named`, and checks that `accessor`, if any, may use it.
pub(crate) fn link_method(
    source: &mut impl ClassSource,
    accessor: Option<&'static Class>,
    named: &'static Class,
    name: &str,
    descriptor: &str,
) -> Result<&'static Method, Failure> {
    let missing = || Failure::Error(Error::NoSuchMethod, format!("'{}'", describe(named, name, descriptor)));
    let method = named.find_method(name, descriptor).ok_or_else(missing)?;
    match accessor {
        Some(accessor)
            if !(named.is_array() && name == "clone"
                || accessor.can_access(source, named, method.class(), method.flags())?) =>
        {
            Err(denied(accessor, method.class(), method.flags(), format_args!("method '{method}'")))
        }
        Some(accessor) => constraints::impose_on_call(accessor, named, method).map(|()| method),
        None => Ok(method),
    }
}

fn denied(accessor: &Class, holder: &Class, flags: AccessFlags, member: std::fmt::Arguments<'_>) -> Failure {
    let modifiers = [
        (AccessFlags::ABSTRACT, "abstract "),
        (AccessFlags::PROTECTED, "protected "),
        (AccessFlags::PRIVATE, "private "),
    ];
    let modifiers: String = modifiers.iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, word)| *word).collect();
    let mut message = format!("class {accessor} tried to access {modifiers}{member} ({})", accessor.homes(holder));
    let nest_faults: Vec<_> = [accessor, holder].into_iter().filter_map(Class::nest_fault).collect();
    if flags.contains(AccessFlags::PRIVATE) && !nest_faults.is_empty() {
        message += &format!(", ({})", nest_faults.join(", "));
    }
    Failure::Error(Error::IllegalAccess, message)
}

/// Whether the pool entry at `index` is of the right kind for a method of `named`. `is_dispatched` is for
/// `invokevirtual` and `invokeinterface`, which are told of the mismatch in other words.
pub(crate) fn check_reference_kind(
    user: &Class,
    index: u16,
    named: &Class,
    is_dispatched: bool,
) -> Result<(), Failure> {
    if matches!(user.constants().get(index), Some(Constant::InterfaceMethodRef { .. })) == named.is_interface {
        return Ok(());
    }
    let member = user.constants().member_ref(index)?;
    let method = describe(named, member.name, member.descriptor);
    let message = match (is_dispatched, named.is_interface) {
        (true, false) => format!("Found class {named}, but interface was expected"),
        (true, true) => format!("Found interface {named}, but class was expected"),
        (false, false) => format!("Method '{method}' must be Methodref constant"),
        (false, true) => format!("Method '{method}' must be InterfaceMethodref constant"),
    };
    Err(Failure::Error(Error::IncompatibleClassChange, message))
}

pub(super) fn field_index(inst: &Inst) -> Option<u16> {
    match *inst {
        Inst::GetField { index, .. }
        | Inst::PutField { index, .. }
        | Inst::GetStatic { index, .. }
        | Inst::PutStatic { index, .. } => Some(index),
        _ => None,
    }
}

/// The checks that depend on the instruction, not only on its pool entry.
pub(super) fn check_field_use(method: &Method, inst: &Inst, field: &Field) -> Result<(), Failure> {
    /// From this class-file version on, only an initialiser may assign a final field.
    const STRICT_FINALS: u16 = 53;
    let is_static = matches!(inst, Inst::GetStatic { .. } | Inst::PutStatic { .. });
    let kind = if is_static { "static" } else { "non-static" };
    let class = method.class();
    // Messages give the class that the instruction names, which may have inherited the field.
    let named = || {
        let member = field_index(inst).and_then(|index| class.constants().member_ref(index).ok());
        let holder = member.and_then(|member| class.constants().class_name(member.class_index).ok());
        format!("{}.{}", holder.unwrap_or_default().replace('/', "."), field.name())
    };
    if field.is_static() != is_static {
        return Err(Failure::Error(Error::IncompatibleClassChange, format!("Expected {kind} field {}", named())));
    }
    if !field.is_final() || !matches!(inst, Inst::PutField { .. } | Inst::PutStatic { .. }) {
        return Ok(());
    }
    let initialiser = if is_static { "<clinit>" } else { "<init>" };
    let place = if field.class() != class {
        format!("class ({class}) than the field's declaring class")
    } else if method.name() != initialiser && class.file.is_some_and(|file| file.version.major >= STRICT_FINALS) {
        format!("method ({}) than the initializer method {initialiser} ", method.name())
    } else {
        return Ok(());
    };
    let message = format!("Update to {kind} final field {} attempted from a different {place}", named());
    Err(Failure::Error(Error::IllegalAccess, message))
}

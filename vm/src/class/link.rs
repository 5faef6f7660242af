//! The rules for linking a field or method reference (JVMS 5.4.3, 6.5). They serve both a thread, which may load
//! classes, and a compiler, which may only look.
#![forbid(unsafe_code)]

use crease_classfile::{AccessFlags, Constant, ErrorKind};

use super::method::describe;
use super::{Class, Dispatch, Field, Loader, Method, constraints, finalization};
use crate::code::{Inst, InvokeKind};
use crate::heap::Root;
use crate::thread::Thread;
use crate::{Error, Thrown};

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
    /// Drops the exception of a `find` that failed.
    fn forget_failure(&mut self) {}
}

impl ClassSource for Thread {
    fn find(&mut self, loader: &'static Loader, name: &str) -> Result<&'static Class, Failure> {
        Ok(loader.resolve(self, name)?)
    }

    fn forget_failure(&mut self) {
        self.clear_exception();
    }
}

/// Finds only what is loaded.
pub(super) struct Peek;

impl ClassSource for Peek {
    fn find(&mut self, loader: &'static Loader, name: &str) -> Result<&'static Class, Failure> {
        loader.loaded(name).ok_or(Failure::NotLoaded)
    }
}

/// A linked call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallTarget {
    pub method: &'static Method,
    /// If `method` is not static, a null first argument throws.
    pub dispatch: Dispatch,
    /// A last argument that the call adds: how `invokedynamic` and method handles reach their adapters.
    pub appendix: Option<Root>,
}

impl CallTarget {
    pub(crate) fn direct(method: &'static Method) -> CallTarget {
        CallTarget { method, dispatch: Dispatch::Direct, appendix: None }
    }

    /// The target of an instruction in `caller` whose reference to `named` resolved to `method`.
    pub(super) fn of(
        caller: &Class,
        kind: InvokeKind,
        named: &Class,
        method: &'static Method,
    ) -> Result<CallTarget, Failure> {
        if method.is_static() != (kind == InvokeKind::Static) {
            let expected = if method.is_static() { "Expecting non-static" } else { "Expected static" };
            return Err(Failure::Error(Error::IncompatibleClassChange, format!("{expected} method '{method}'")));
        }
        let is_super_call = !named.is_interface && named != caller && caller.is_subtype_of(named);
        Ok(match kind {
            InvokeKind::Special if method.is_constructor() => {
                CallTarget::direct(finalization::constructor_for(caller, method))
            }
            InvokeKind::Special if is_super_call => {
                let nearest =
                    caller.superclass.and_then(|superclass| superclass.find_method(method.name(), method.descriptor()));
                CallTarget::direct(nearest.filter(|nearest| !nearest.is_static()).unwrap_or(method))
            }
            InvokeKind::Virtual | InvokeKind::Interface => {
                CallTarget { method, dispatch: method.dispatch(), appendix: None }
            }
            _ => CallTarget::direct(method),
        })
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
    let field = named.find_field(name, descriptor).ok_or_else(|| Failure::Error(Error::NoSuchField, name.into()))?;
    match accessor {
        Some(accessor) if !accessor.can_access(source, named, field.class(), field.flags())? => {
            Err(denied(accessor, field.class(), field.flags(), format_args!("field {field}")))
        }
        Some(accessor) => constraints::impose(accessor, field.class(), field, field.descriptor()).map(|()| field),
        None => Ok(field),
    }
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
        Some(accessor) => constraints::impose(accessor, method.class(), method, method.descriptor()).map(|()| method),
        None => Ok(method),
    }
}

fn denied(accessor: &Class, holder: &Class, flags: AccessFlags, member: std::fmt::Arguments<'_>) -> Failure {
    let visibility = match flags {
        flags if flags.contains(AccessFlags::PRIVATE) => "private ",
        flags if flags.contains(AccessFlags::PROTECTED) => "protected ",
        _ => "",
    };
    let homes = accessor.homes(holder);
    Failure::Error(Error::IllegalAccess, format!("class {accessor} tried to access {visibility}{member} ({homes})"))
}

pub(crate) fn check_reference_kind(reference: Option<&Constant<'_>>, named: &Class) -> Result<(), Failure> {
    let message = match (matches!(reference, Some(Constant::InterfaceMethodRef { .. })), named.is_interface) {
        (true, false) => format!("Found class {named}, but interface was expected"),
        (false, true) => format!("Found interface {named}, but class was expected"),
        _ => return Ok(()),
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
    if field.is_static() != is_static {
        return Err(Failure::Error(Error::IncompatibleClassChange, format!("Expected {kind} field {field}")));
    }
    if field.is_final() && matches!(inst, Inst::PutField { .. } | Inst::PutStatic { .. }) {
        let class = method.class();
        let strict = class.file.is_some_and(|file| file.version.major >= STRICT_FINALS);
        if field.class() != class || strict && method.name() != if is_static { "<clinit>" } else { "<init>" } {
            return Err(Failure::Error(
                Error::IllegalAccess,
                format!("Update to {kind} final field {field} attempted from '{method}'"),
            ));
        }
    }
    Ok(())
}

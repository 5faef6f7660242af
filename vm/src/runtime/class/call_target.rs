//! Where a call instruction goes, once its reference has resolved (JVMS 6.5, the `invoke` instructions).
#![forbid(unsafe_code)]

use super::link::Failure;
use super::method::describe;
use super::{Class, Dispatch, Method, constraints, finalization, lookup, unimplemented};
use crate::heap::Root;
use crate::layout::code::InvokeKind;
use crate::runtime::Error;

/// A linked call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallTarget {
    pub method: &'static Method,
    /// If `method` is not static, a null first argument throws.
    pub dispatch: Dispatch,
    /// An interface that the receiver must implement, where neither the verifier nor the dispatch sees to that.
    pub required_interface: Option<&'static Class>,
    /// A last argument that the call adds: how `invokedynamic` and method handles reach their adapters.
    pub appendix: Option<Root>,
}

impl CallTarget {
    pub(crate) fn direct(method: &'static Method) -> CallTarget {
        CallTarget { method, dispatch: Dispatch::Direct, required_interface: None, appendix: None }
    }

    pub(crate) fn dispatched(method: &'static Method) -> CallTarget {
        CallTarget { dispatch: method.dispatch(), ..CallTarget::direct(method) }
    }

    /// The target of an instruction in `caller` whose reference to `named` resolved to `method`.
    pub(super) fn of(
        caller: &'static Class,
        kind: InvokeKind,
        named: &'static Class,
        method: &'static Method,
    ) -> Result<CallTarget, Failure> {
        if method.is_static() != (kind == InvokeKind::Static) {
            let expected = match (method.is_static(), named.is_interface) {
                (true, true) => "Expected instance not static",
                (true, false) => "Expecting non-static",
                (false, _) => "Expected static",
            };
            return Err(Failure::Error(Error::IncompatibleClassChange, format!("{expected} method '{method}'")));
        }
        Ok(match kind {
            InvokeKind::Special if method.is_constructor() => {
                CallTarget::direct(finalization::constructor_for(caller, method))
            }
            InvokeKind::Special => CallTarget {
                required_interface: caller.is_interface.then_some(caller),
                ..CallTarget::direct(select_special(caller, named, method)?)
            },
            InvokeKind::Interface => {
                let is_checked_by_dispatch = method.class() == named && !method.is_private();
                let required_interface = (!is_checked_by_dispatch).then_some(named);
                CallTarget { required_interface, ..CallTarget::dispatched(method) }
            }
            InvokeKind::Virtual => CallTarget::dispatched(method),
            _ => CallTarget::direct(method),
        })
    }

    /// What the call throws instead of running on an instance of `receiver`, if anything.
    pub(crate) fn check_receiver(&self, kind: InvokeKind, receiver: &Class) -> Result<(), Failure> {
        let Some(interface) = self.required_interface.filter(|interface| !receiver.is_subtype_of(interface)) else {
            return Ok(());
        };
        Err(match kind {
            InvokeKind::Special => Failure::Error(
                Error::IllegalAccess,
                format!("Receiver class {receiver} must be the current class or a subtype of interface {interface}"),
            ),
            _ => unimplemented::interface_error(receiver, interface),
        })
    }
}

/// What `invokespecial` runs, for a method that is no constructor.
fn select_special(
    caller: &'static Class,
    named: &'static Class,
    resolved: &'static Method,
) -> Result<&'static Method, Failure> {
    let name = resolved.name();
    let descriptor = resolved.descriptor();
    let is_super_call = !named.is_interface && named != caller && caller.is_subtype_of(named);
    let start = caller.superclass.filter(|_| is_super_call).unwrap_or(named);
    let declared = start.ancestry().filter_map(|class| class.declared_method(name, descriptor));
    let mut usable = declared.filter(|method| !method.is_static());
    let selected = match usable.find(|method| !start.is_interface || *method == resolved) {
        Some(method) => method,
        None => match lookup::default_methods(start, name, descriptor)[..] {
            [only] => only,
            [] => return Err(abstract_error(named, resolved)),
            _ => return Err(unimplemented::conflict_error(start, resolved)),
        },
    };
    if selected.is_abstract() {
        return Err(abstract_error(named, resolved));
    }
    if selected != resolved {
        constraints::impose_on_call(caller, named, selected)?;
    }
    Ok(selected)
}

fn abstract_error(named: &Class, method: &Method) -> Failure {
    Failure::Error(Error::AbstractMethod, format!("'{}'", describe(named, method.name(), method.descriptor())))
}

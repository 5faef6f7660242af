//! Method handles and `invokedynamic`, on the JDK's own machinery.
//!
//! The JDK turns each method handle into a `LambdaForm`, and that into ordinary bytecode. The VM does three things
//! for it: it resolves a `MemberName` to a field or method, asks the JDK which adapter a call site should call, and
//! provides the *linkers* by which such bytecode calls a method that is known only as a value.

mod bootstrap;
mod linker;
pub(crate) mod member_name;

mod types;

pub(crate) use bootstrap::{link_call_site, link_polymorphic, resolve_constant};
pub(crate) use linker::{is_polymorphic, linker_method, linker_target};

pub(crate) use member_name::{frame_flags, init_method_name, method_of};

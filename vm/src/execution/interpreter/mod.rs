//! The interpreter. `dispatch` runs the handlers of the opcodes in `op`, and `driver` does what they cannot.

mod dispatch;
mod driver;
mod fusion;
mod machine;
mod op;
mod profile;
mod quicken;
pub(super) mod resume;
pub(super) mod slow;
pub(super) mod type_counts;
mod word;

pub(super) use driver::interpret;
pub use profile::Profile;
pub(super) use profile::forget_dead_classes;
pub use type_counts::TypeProfile;

//! The bytecode verifier (JVMS 4.9, 4.10).
//!
//! `operands` checks each instruction on its own. Then one of two walks takes a [`frame::Frame`] of types through the
//! code: `stack_maps` compares it with the frames that the compiler declared, and `inference`, for old class files,
//! merges it with those of other paths until nothing changes. Both apply the same `effects`.

mod effects;
mod frame;
mod inference;
mod members;
mod method;
mod operands;
mod stack_maps;
mod subroutines;
mod subtyping;
mod types;

use method::Method;
use types::Types;

use crate::{ClassFile, ErrorKind, Result};

/// The other classes, as the loader of the class being verified sees them.
pub trait Hierarchy<'a> {
    /// Loads a class or interface, and returns it followed by its superclasses; `None` if it cannot be loaded.
    ///
    /// The verifier asks only where names alone do not settle a question, and never for the class being verified.
    fn lineage(&mut self, name: &str) -> Option<Vec<Ancestor<'a>>>;
}

#[derive(Clone, Copy)]
pub struct Ancestor<'a> {
    /// Its address tells the class from others of the same name.
    pub file: &'a ClassFile<'a>,
    /// Whether it has the same defining loader as the class being verified.
    pub shares_loader: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Walk {
    StackMaps,
    Inference,
}

impl<'a> ClassFile<'a> {
    /// Verifies the code of a class that has passed [`ClassFile::check`].
    pub fn verify(&'a self, hierarchy: &mut dyn Hierarchy<'a>) -> Result<()> {
        let mut types = Types::new(self, hierarchy);
        let walk = if self.is_from(6) { Walk::StackMaps } else { Walk::Inference };
        match self.verify_methods(&mut types, walk) {
            // Tools of Java 6's time changed code and left its stack maps stale, so those files get a second chance.
            Err(error) if walk == Walk::StackMaps && !self.is_from(7) && error.kind() != ErrorKind::MissingClass => {
                // A table that cannot even be decoded is not merely stale.
                let bodies = self.methods.iter().filter_map(|member| member.code(&self.pool).ok()?);
                let mut faults = bodies.filter_map(|code| code.stack_map(&self.pool).err());
                match faults.find(|fault| fault.kind() == ErrorKind::Format) {
                    Some(fault) => Err(fault),
                    None => self.verify_methods(&mut types, Walk::Inference),
                }
            }
            result => result,
        }
    }

    fn verify_methods(&'a self, types: &mut Types<'a, '_>, walk: Walk) -> Result<()> {
        self.methods.iter().try_for_each(|member| {
            Method::verify(types, member, walk).map_err(|error| {
                error.within(format_args!("method {}{}", member.name, member.descriptor)).in_class(self.name())
            })
        })
    }
}

/// Returns a verification error.
macro_rules! refuse {
    ($($fault:tt)+) => { return Err($crate::Error::new($crate::ErrorKind::Verify, format_args!($($fault)+))) };
}

/// Returns a verification error unless the condition holds.
macro_rules! require {
    ($condition:expr, $($fault:tt)+) => {
        if !$condition {
            $crate::verify::refuse!($($fault)+);
        }
    };
}

use {refuse, require};

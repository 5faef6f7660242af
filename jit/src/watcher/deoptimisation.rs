//! Why code was given up, in a reader's words.

use crease_vm::class::Method;
use crease_vm::compiler::{DeoptPoint, Trap};

use crate::ir::word;
use crate::watch::{Remark, RemarkKind};
use crate::window::names::location;

const OPENING: &str = "deoptimised: ";

pub(crate) fn deoptimisation(method: &Method, exit: Option<&DeoptPoint>) -> Remark {
    let place = exit.and_then(|exit| exit.frames.last());
    let trap = exit.and_then(|exit| exit.trap);
    let reason = match trap {
        None => "a new class or call site target broke an assumption, or the receivers of a call changed",
        Some(Trap::Exception) => "an exception was thrown where none had been",
        Some(Trap::Unreached) => "a path was taken that had never run",
        Some(Trap::Unlinked) => "a class or member was used for the first time",
        Some(Trap::TypeProfile) => "an object was not of the class that the profile showed",
        Some(_) => "a check that was made ahead of its place failed",
    };
    Remark {
        kind: RemarkKind::Deoptimised,
        pass: "vm".to_owned(),
        rule: trap.map_or("assumption".to_owned(), word),
        location: place.map_or_else(|| location(method, 0), |frame| location(frame.scope.method, frame.scope.pc)),
        at: None,
        value: None,
        step: 0,
        message: format!("{OPENING}{reason}"),
    }
}

impl Remark {
    /// Of a deoptimisation.
    pub fn reason(&self) -> &str {
        self.message.trim_start_matches(OPENING)
    }
}

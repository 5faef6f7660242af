//! What is wrong with a class file.

use std::fmt::{self, Display};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Java's `ClassFormatError`.
    Format,
    /// Java's `UnsupportedClassVersionError`.
    UnsupportedVersion,
    /// Java's `VerifyError`.
    Verify,
    /// Java's `NoClassDefFoundError`: the file is no class, or the verifier needed one that could not be loaded.
    MissingClass,
}

/// A fault in a class file. It prints as one line that names the class and the fault. A common fault is told in
/// HotSpot's words, which are those that people search for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    /// Empty until the error reaches code that knows the class, and for a descriptor parsed on its own.
    class: String,
    fault: String,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, fault: impl Display) -> Self {
        Self(Box::new(Details { kind, class: String::new(), fault: fault.to_string() }))
    }

    #[cold]
    pub(crate) fn format(fault: impl Display) -> Self {
        Self::new(ErrorKind::Format, fault)
    }

    #[cold]
    pub(crate) fn in_class(mut self, class: &str) -> Self {
        class.clone_into(&mut self.0.class);
        self
    }

    #[cold]
    pub(crate) fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Says in which part of the file the fault lies.
    #[cold]
    pub(crate) fn within(mut self, part: impl Display) -> Self {
        self.0.fault = format!("{part}: {}", self.0.fault);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { class, fault, .. } = &*self.0;
        if class.is_empty() { f.write_str(fault) } else { write!(f, "class {class}: {fault}") }
    }
}

impl std::error::Error for Error {}

/// Returns a format error.
macro_rules! bail {
    ($($fault:tt)+) => { return Err($crate::Error::format(format_args!($($fault)+))) };
}

/// Returns a format error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($fault:tt)+) => {
        if !$condition {
            $crate::error::bail!($($fault)+);
        }
    };
}

pub(crate) use {bail, ensure};

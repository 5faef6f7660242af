//! Throwing Java exceptions from Rust.

use std::fmt::Display;

use super::class::{Class, Loader};
use super::jdk::known::{INIT_CAUSE, THROWABLE_CAUSE, THROWABLE_MESSAGE};
use super::jdk::{self, strings};
use super::thread::{PENDING_EXCEPTION, Thread};
use crate::base::fatal;
use crate::heap::{Handle, Value};
use crate::layout::{Obj, RawRef};

/// Proof that an exception is pending in the thread.
#[derive(Debug)]
pub(crate) struct Thrown(());

pub(crate) type Result<T, E = Thrown> = std::result::Result<T, E>;

macro_rules! errors {
    ($($name:ident $class:literal,)*) => {
        /// The throwables that the VM makes or tests for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Error { $($name),* }

        impl Error {
            pub(super) fn class_name(self) -> &'static str {
                match self { $(Error::$name => concat!("java/lang/", $class)),* }
            }
        }
    };
}

errors! {
    AbstractMethod "AbstractMethodError",
    Arithmetic "ArithmeticException",
    ArrayIndexOutOfBounds "ArrayIndexOutOfBoundsException",
    ArrayStore "ArrayStoreException",
    ClassCast "ClassCastException",
    ClassCircularity "ClassCircularityError",
    ClassFormat "ClassFormatError",
    ClassNotFound "ClassNotFoundException",
    CloneNotSupported "CloneNotSupportedException",
    ExceptionInInitializer "ExceptionInInitializerError",
    IllegalAccess "IllegalAccessError",
    IllegalArgument "IllegalArgumentException",
    IllegalMonitorState "IllegalMonitorStateException",
    IllegalState "IllegalStateException",
    IllegalThreadState "IllegalThreadStateException",
    IncompatibleClassChange "IncompatibleClassChangeError",
    Instantiation "InstantiationError",
    Internal "InternalError",
    Interrupted "InterruptedException",
    InvocationTarget "reflect/InvocationTargetException",
    Linkage "LinkageError",
    NegativeArraySize "NegativeArraySizeException",
    NoClassDefFound "NoClassDefFoundError",
    NoSuchField "NoSuchFieldError",
    NoSuchMethod "NoSuchMethodError",
    ReflectiveInstantiation "InstantiationException",
    NullPointer "NullPointerException",
    OutOfMemory "OutOfMemoryError",

    Serious "Error",
    StackOverflow "StackOverflowError",
    StringIndexOutOfBounds "StringIndexOutOfBoundsException",
    UnsatisfiedLink "UnsatisfiedLinkError",
    UnsupportedClassVersion "UnsupportedClassVersionError",
    UnsupportedOperation "UnsupportedOperationException",
    Verify "VerifyError",
    VirtualMachine "VirtualMachineError",
}

impl<'s> Thread<'s> {
    pub(crate) fn exception(&self) -> Option<Obj<'_>> {
        // SAFETY: the field is a root.
        unsafe { Obj::new(self.exception.get()) }
    }

    /// `Err` if an exception is pending.
    #[inline]
    pub(crate) fn check_exception(&self) -> Result<()> {
        if self.pending.get() & PENDING_EXCEPTION == 0 { Ok(()) } else { Err(Thrown(())) }
    }

    pub(crate) fn take_exception(&self) -> Option<Handle<'s>> {
        let exception = self.exception().map(|exception| self.handle(exception));
        self.clear_exception();
        exception
    }

    pub(crate) fn clear_exception(&self) {
        self.exception.set(RawRef::NULL);
        self.pending.set(self.pending.get() & !PENDING_EXCEPTION);
    }

    /// Whether the pending exception is of this class.
    pub(crate) fn is_throwing(&self, error: Error) -> bool {
        let is_it = |class: &Class| class.is_boot() && class.name() == error.class_name();
        self.exception().is_some_and(|exception| exception.class().ancestry().any(is_it))
    }

    pub(crate) fn throw_object(&self, exception: Obj<'_>) -> Thrown {
        self.exception.set(exception.raw());
        self.pending.set(self.pending.get() | PENDING_EXCEPTION);
        Thrown(())
    }

    /// Throws a new exception. If that cannot be made, what went wrong is thrown instead.
    #[cold]
    pub(crate) fn throw(&mut self, error: Error, message: impl Display) -> Thrown {
        let message = message.to_string();
        self.throw_made(|thread| thread.new_error(error, Some(&message)))
    }

    /// Throws a new exception that has no message.
    #[cold]
    pub(crate) fn throw_bare(&mut self, error: Error) -> Thrown {
        self.throw_made(|thread| thread.new_error(error, None))
    }

    /// Replaces the pending exception by a new one that it causes.
    #[cold]
    pub(crate) fn wrap_exception(&mut self, error: Error, message: Option<&str>) -> Thrown {
        let cause = Value::from(self.take_exception());
        self.throw_made(|thread| match message {
            None => {
                let class = Loader::boot().resolve(thread, error.class_name())?;
                thread.construct(class, "(Ljava/lang/Throwable;)V", &[cause])
            }
            Some(message) => {
                let wrapper = thread.new_error(error, Some(message))?;
                INIT_CAUSE.call(thread, &[wrapper.into(), cause]).map(|_| wrapper)
            }
        })
    }

    /// Throws a new error of the same class, message and cause as an earlier one.
    #[cold]
    pub(crate) fn throw_again(&mut self, earlier: Handle) -> Thrown {
        let class = earlier.get(self).class();
        let message = THROWABLE_MESSAGE.get(earlier.get(self)).map(strings::to_string);
        // A throwable that has been given no cause names itself.
        let cause = THROWABLE_CAUSE.get(earlier.get(self)).filter(|cause| *cause != earlier.get(self));
        let cause = cause.map(|cause| self.handle(cause));
        self.throw_made(|thread| {
            let error = if class.is_boot() {
                thread.new_throwable(class, message.as_deref())?
            } else {
                thread.handle(earlier.get(thread))
            };
            if let Some(cause) = cause {
                THROWABLE_CAUSE.set(error.get(thread), Some(cause.get(thread)));
            }
            Ok(error)
        })
    }

    #[cold]
    pub(crate) fn throw_stack_overflow(&mut self) -> Thrown {
        self.drop_scoped_bindings();
        self.with_stack_reserve(|thread| thread.throw_bare(Error::StackOverflow))
    }

    pub(crate) fn new_throwable(&mut self, class: &'static Class, message: Option<&str>) -> Result<Handle<'s>> {
        let Some(message) = message else { return self.construct(class, "()V", &[]) };
        let message = strings::new(self, message)?;
        self.construct(class, "(Ljava/lang/String;)V", &[message.into()])
    }

    pub(crate) fn new_error(&mut self, error: Error, message: Option<&str>) -> Result<Handle<'s>> {
        if !jdk::can_throw() {
            fatal(format_args!("{} while starting the JDK: {}", error.class_name(), message.unwrap_or_default()));
        }
        let class = Loader::boot().resolve(self, error.class_name())?;
        self.new_throwable(class, message)
    }

    fn throw_made(&mut self, make: impl for<'i> FnOnce(&mut Thread<'i>) -> Result<Handle<'i>>) -> Thrown {
        self.clear_exception();
        self.scope(|thread| {
            make(thread).map_or_else(|thrown| thrown, |exception| thread.throw_object(exception.get(thread)))
        })
    }
}

//! Throwing Java exceptions from Rust.

use std::fmt::{self, Display};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::class::{Class, Loader};
use crate::heap::{Handle, Obj, Root, Value, permanent};
use crate::jdk::known::{INIT_CAUSE, THROWABLE_CAUSE, THROWABLE_MESSAGE};
use crate::jdk::{self, strings};
use crate::natives::backtrace;
use crate::out_of_memory;
use crate::thread::{PENDING_EXCEPTION, Thread};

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
            fn class_name(self) -> &'static str {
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

/// Ends the process over a broken invariant or an exhausted limit that Java cannot be told of.
pub(crate) fn fatal(message: fmt::Arguments<'_>) -> ! {
    eprintln!("crease: fatal: {message}");
    std::process::abort()
}

impl Thread {
    pub(crate) fn exception(&self) -> Option<Obj<'_>> {
        // SAFETY: the field is a root.
        unsafe { Obj::from_bits(self.exception.get().into()) }
    }

    /// `Err` if an exception is pending.
    #[inline]
    pub(crate) fn check_exception(&self) -> Result<()> {
        if self.pending.get() & PENDING_EXCEPTION == 0 { Ok(()) } else { Err(Thrown(())) }
    }

    pub(crate) fn take_exception(&self) -> Option<Handle> {
        let exception = self.exception().map(|exception| self.handle(exception));
        self.clear_exception();
        exception
    }

    pub(crate) fn clear_exception(&self) {
        self.exception.set(0);
        self.pending.set(self.pending.get() & !PENDING_EXCEPTION);
    }

    /// Whether the pending exception is of this class.
    pub(crate) fn is_throwing(&self, error: Error) -> bool {
        let is_it = |class: &Class| class.is_boot() && class.name() == error.class_name();
        self.exception().is_some_and(|exception| exception.class().ancestry().any(is_it))
    }

    pub(crate) fn throw_object(&self, exception: Obj<'_>) -> Thrown {
        self.exception.set(exception.address());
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
            let error = if class.is_boot() { thread.new_throwable(class, message.as_deref())? } else { earlier };
            cause.inspect(|cause| THROWABLE_CAUSE.set(error.get(thread), Some(cause.get(thread))));
            Ok(error)
        })
    }

    /// The heap has no room, so the error is made in the permanent space. Only the first few have a trace: then all
    /// share one.
    #[cold]
    pub(crate) fn throw_out_of_memory(&self) -> Thrown {
        const MESSAGE: &str = "Java heap space";
        const WITH_TRACE: u32 = 32;
        static MADE: AtomicU32 = AtomicU32::new(0);
        static SHARED: OnceLock<Root> = OnceLock::new();
        let Some(class) = Loader::boot().loaded(Error::OutOfMemory.class_name()) else {
            fatal(format_args!("the heap is too small to start the JDK; raise -Xmx"));
        };
        out_of_memory::report(MESSAGE);
        self.drop_scoped_bindings();
        let make = || {
            let error = permanent::new_instance(class);
            THROWABLE_MESSAGE.set(error, Some(strings::symbol(MESSAGE).get(self)));
            error
        };
        if MADE.fetch_update(Relaxed, Relaxed, |made| (made < WITH_TRACE).then_some(made + 1)).is_err() {
            return self.throw_object(SHARED.get_or_init(|| Root::new(make())).handle().get(self));
        }
        let error = make();
        backtrace::fill_in_permanently(self, error);
        self.throw_object(error)
    }

    #[cold]
    pub(crate) fn throw_array_too_long(&mut self) -> Thrown {
        const MESSAGE: &str = "Requested array size exceeds VM limit";
        out_of_memory::report(MESSAGE);
        self.throw(Error::OutOfMemory, MESSAGE)
    }

    #[cold]
    pub(crate) fn throw_stack_overflow(&mut self) -> Thrown {
        self.drop_scoped_bindings();
        self.with_stack_reserve(|thread| thread.throw_bare(Error::StackOverflow))
    }

    pub(crate) fn new_throwable(&mut self, class: &'static Class, message: Option<&str>) -> Result<Handle> {
        let Some(message) = message else { return self.construct(class, "()V", &[]) };
        let message = strings::new(self, message)?;
        self.construct(class, "(Ljava/lang/String;)V", &[message.into()])
    }

    pub(crate) fn new_error(&mut self, error: Error, message: Option<&str>) -> Result<Handle> {
        if !jdk::can_throw() {
            fatal(format_args!("{} while starting the JDK: {}", error.class_name(), message.unwrap_or_default()));
        }
        let class = Loader::boot().resolve(self, error.class_name())?;
        self.new_throwable(class, message)
    }

    fn throw_made(&mut self, make: impl FnOnce(&mut Thread) -> Result<Handle>) -> Thrown {
        self.clear_exception();
        self.scope(|thread| {
            make(thread).map_or_else(|thrown| thrown, |exception| thread.throw_object(exception.get(thread)))
        })
    }
}

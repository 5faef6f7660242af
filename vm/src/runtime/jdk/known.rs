//! The members of the class library that the core of the VM uses.

use super::{KnownField, KnownMethod, Reference};

/// Declares statics: `NAME: type = "class" "field";` for a field, `NAME = "class" "method" "descriptor";` for a method.
macro_rules! known {
    ($($(#[$doc:meta])* $name:ident: $ty:ty = $class:literal $field:literal;)+) => {
        $($(#[$doc])* pub(crate) static $name: KnownField<$ty> = KnownField::new($class, $field);)+
    };
    ($($(#[$doc:meta])* $name:ident = $class:literal $method:literal $descriptor:literal;)+) => {
        $($(#[$doc])* pub(crate) static $name: KnownMethod = KnownMethod::new($class, $method, $descriptor);)+
    };
}
pub(crate) use known;

pub(crate) const APP_LOADER: &str = "jdk/internal/loader/ClassLoaders$AppClassLoader";
pub(crate) const REFLECTION_LOADER: &str = "jdk/internal/reflect/DelegatingClassLoader";
pub(crate) const PLATFORM_LOADER: &str = "jdk/internal/loader/ClassLoaders$PlatformClassLoader";

known! {
    CLASS_COMPONENT_TYPE: Reference = "java/lang/Class" "componentType";
    CLASS_UNIT: Reference = "java/lang/Class" "<unit>";
    CLASS_DATA: Reference = "java/lang/Class" "classData";
    CLASS_LOADER: Reference = "java/lang/Class" "classLoader";
    CLASS_MODULE: Reference = "java/lang/Class" "module";
    CLASS_IS_PRIMITIVE: u8 = "java/lang/Class" "primitive";
    CLASS_OWN_MODIFIERS: u16 = "java/lang/Class" "modifiers";
    /// Injected, until JDK 25 declares it.
    CLASS_PROTECTION_DOMAIN: Reference = "java/lang/Class" "protectionDomain";
    LOADER_LOCK_MAP: Reference = "java/lang/ClassLoader" "parallelLockMap";
    LOADER_NAME_AND_ID: Reference = "java/lang/ClassLoader" "nameAndId";
    LOADER_PARENT: Reference = "java/lang/ClassLoader" "parent";
    LOADER_UNIT: Reference = "java/lang/ClassLoader" "<unit>";
    LOADER_RECORD: u64 = "java/lang/ClassLoader" "<record>";
    LOADER_UNNAMED_MODULE: Reference = "java/lang/ClassLoader" "unnamedModule";
    REFERENCE_DISCOVERED: Reference = "java/lang/ref/Reference" "discovered";
    REFERENCE_NEXT: Reference = "java/lang/ref/Reference" "next";
    REFERENCE_REFERENT: Reference = "java/lang/ref/Reference" "referent";
    SOFT_CLOCK: i64 = "java/lang/ref/SoftReference" "clock";
    SOFT_LAST_USE: i64 = "java/lang/ref/SoftReference" "timestamp";
    STRINGS_ARE_COMPACT: u8 = "java/lang/String" "COMPACT_STRINGS";
    STRING_CODER: u8 = "java/lang/String" "coder";
    STRING_VALUE: Reference = "java/lang/String" "value";
    /// The JDK takes a thread to be alive while this is not 0.
    THREAD_CONTROL: u64 = "java/lang/Thread" "eetop";
    THREAD_INTERRUPTED: u8 = "java/lang/Thread" "interrupted";
    THROWABLE_CAUSE: Reference = "java/lang/Throwable" "cause";
    THROWABLE_MESSAGE: Reference = "java/lang/Throwable" "detailMessage";
    UNSAFE_ADDRESS_SIZE: i32 = "jdk/internal/misc/UnsafeConstants" "ADDRESS_SIZE0";
    UNSAFE_PAGE_SIZE: i32 = "jdk/internal/misc/UnsafeConstants" "PAGE_SIZE";
    UNSAFE_UNALIGNED_ACCESS: u8 = "jdk/internal/misc/UnsafeConstants" "UNALIGNED_ACCESS";
}

known! {
    DISPATCH_UNCAUGHT = "java/lang/Thread" "dispatchUncaughtException" "(Ljava/lang/Throwable;)V";
    FINALIZER_REGISTER = "java/lang/ref/Finalizer" "register" "(Ljava/lang/Object;)V";
    INIT_CAUSE = "java/lang/Throwable" "initCause" "(Ljava/lang/Throwable;)Ljava/lang/Throwable;";
    INIT_PHASE_1 = "java/lang/System" "initPhase1" "()V";
    INIT_PHASE_2 = "java/lang/System" "initPhase2" "(ZZ)I";
    INIT_PHASE_3 = "java/lang/System" "initPhase3" "()V";
    LOAD_CLASS = "java/lang/ClassLoader" "loadClass" "(Ljava/lang/String;)Ljava/lang/Class;";
    SET_PROPERTY = "java/lang/System" "setProperty" "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;";
    SHUTDOWN = "java/lang/Shutdown" "shutdown" "()V";
    THREAD_EXIT = "java/lang/Thread" "exit" "()V";
    THREAD_RUN = "java/lang/Thread" "run" "()V";
}

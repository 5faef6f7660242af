//! The classes and members of the class library that the natives use.

use std::time::Duration;

use super::known::known;
use super::{KnownClass, KnownField, KnownMethod, Reference, Release, release};
use crate::layout::Obj;
use crate::runtime::class::{Class, Hints, Method};

pub(crate) static ACCESS_CONTEXT: KnownClass = KnownClass::new("java/security/AccessControlContext");
pub(crate) static ASSERTION_DIRECTIVES: KnownClass = KnownClass::new("java/lang/AssertionStatusDirectives");
pub(crate) static COMPONENT: KnownClass = KnownClass::new("java/lang/reflect/RecordComponent");
pub(crate) static CONSTANT_POOL: KnownClass = KnownClass::new("jdk/internal/reflect/ConstantPool");
pub(crate) static CONSTRUCTOR: KnownClass = KnownClass::new("java/lang/reflect/Constructor");
pub(crate) static ELEMENT: KnownClass = KnownClass::new("java/lang/StackTraceElement");
pub(crate) static FIELD: KnownClass = KnownClass::new("java/lang/reflect/Field");
pub(crate) static METHOD: KnownClass = KnownClass::new("java/lang/reflect/Method");
pub(crate) static PARAMETER: KnownClass = KnownClass::new("java/lang/reflect/Parameter");
pub(crate) static PROTECTION_DOMAIN: KnownClass = KnownClass::new("java/security/ProtectionDomain");

pub(crate) const NEW_ACCESS_CONTEXT: &str = "([Ljava/security/ProtectionDomain;Z)V";
pub(crate) const NEW_CONSTRUCTOR: &str =
    "(Ljava/lang/Class;[Ljava/lang/Class;[Ljava/lang/Class;IILjava/lang/String;[B[B)V";
pub(crate) const NEW_FIELD: &str = "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/Class;IZILjava/lang/String;[B)V";
pub(crate) const NEW_METHOD: &str = "(Ljava/lang/Class;Ljava/lang/String;[Ljava/lang/Class;Ljava/lang/Class;\
    [Ljava/lang/Class;IILjava/lang/String;[B[B[B)V";
pub(crate) const NEW_PARAMETER: &str = "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V";

known! {
    /// 0 until first asked for.
    CLASS_MODIFIERS: i32 = "java/lang/Class" "<modifiers>";
    CLASS_NAME: Reference = "java/lang/Class" "name";
    CONTEXT_PRIVILEGED: Reference = "java/security/AccessControlContext" "privilegedContext";
    CLASS_SIGNERS: Reference = "java/lang/Class" "<signers>";
    COMPONENT_ACCESSOR: Reference = "java/lang/reflect/RecordComponent" "accessor";
    COMPONENT_ANNOTATIONS: Reference = "java/lang/reflect/RecordComponent" "annotations";
    COMPONENT_CLASS: Reference = "java/lang/reflect/RecordComponent" "clazz";
    COMPONENT_NAME: Reference = "java/lang/reflect/RecordComponent" "name";
    COMPONENT_SIGNATURE: Reference = "java/lang/reflect/RecordComponent" "signature";
    COMPONENT_TYPE: Reference = "java/lang/reflect/RecordComponent" "type";
    COMPONENT_TYPE_ANNOTATIONS: Reference = "java/lang/reflect/RecordComponent" "typeAnnotations";
    /// Holds the mirror of the pool's class.
    CONSTANT_POOL_OWNER: Reference = "jdk/internal/reflect/ConstantPool" "constantPoolOop";
    CONSTRUCTOR_CLASS: Reference = "java/lang/reflect/Constructor" "clazz";
    CONSTRUCTOR_PARAMETER_TYPES: Reference = "java/lang/reflect/Constructor" "parameterTypes";
    CONSTRUCTOR_SLOT: i32 = "java/lang/reflect/Constructor" "slot";
    DIRECTIVES_CLASSES: Reference = "java/lang/AssertionStatusDirectives" "classes";
    DIRECTIVES_CLASS_ENABLED: Reference = "java/lang/AssertionStatusDirectives" "classEnabled";
    DIRECTIVES_DEFAULT: u8 = "java/lang/AssertionStatusDirectives" "deflt";
    DIRECTIVES_PACKAGES: Reference = "java/lang/AssertionStatusDirectives" "packages";
    DIRECTIVES_PACKAGE_ENABLED: Reference = "java/lang/AssertionStatusDirectives" "packageEnabled";
    ELEMENT_CLASS: Reference = "java/lang/StackTraceElement" "declaringClassObject";
    ELEMENT_CLASS_NAME: Reference = "java/lang/StackTraceElement" "declaringClass";
    ELEMENT_FILE_NAME: Reference = "java/lang/StackTraceElement" "fileName";
    ELEMENT_LINE: i32 = "java/lang/StackTraceElement" "lineNumber";
    ELEMENT_LOADER_NAME: Reference = "java/lang/StackTraceElement" "classLoaderName";
    ELEMENT_METHOD_NAME: Reference = "java/lang/StackTraceElement" "methodName";
    ELEMENT_MODULE_NAME: Reference = "java/lang/StackTraceElement" "moduleName";
    ELEMENT_MODULE_VERSION: Reference = "java/lang/StackTraceElement" "moduleVersion";
    FIELD_CLASS: Reference = "java/lang/reflect/Field" "clazz";
    FIELD_SLOT: i32 = "java/lang/reflect/Field" "slot";
    GROUP_PARENT: Reference = "java/lang/ThreadGroup" "parent";
    LOADER_NAME: Reference = "java/lang/ClassLoader" "name";
    METHOD_CLASS: Reference = "java/lang/reflect/Method" "clazz";
    METHOD_PARAMETER_TYPES: Reference = "java/lang/reflect/Method" "parameterTypes";
    METHOD_SLOT: i32 = "java/lang/reflect/Method" "slot";
    MODULE_LOADER: Reference = "java/lang/Module" "loader";
    MODULE_NAME: Reference = "java/lang/Module" "name";
    MODULE_RECORD: u64 = "java/lang/Module" "<record>";

    THREAD_INHERITED_CONTEXT: Reference = "java/lang/Thread" "inheritedAccessControlContext";
    THROWABLE_BACKTRACE: Reference = "java/lang/Throwable" "backtrace";
    THROWABLE_DEPTH: i32 = "java/lang/Throwable" "depth";
}

known! {
    DISPATCH_SIGNAL = "jdk/internal/misc/Signal" "dispatch" "(I)V";
    DO_STACK_WALK = "java/lang/StackStreamFactory$AbstractStackWalker" "doStackWalk" "(JIIII)Ljava/lang/Object;";
}

/// Whether `class` is the boot loader's class of this name.
pub(crate) fn is(class: &Class, name: &str) -> bool {
    class.name() == name && class.is_boot()
}

impl Method {
    /// Whether it only carries out a reflective or method-handle call, and so is nobody's caller.
    pub fn forwards_calls(&self) -> bool {
        let class = self.class();
        self.hints().contains(Hints::LAMBDA_FORM)
            || is(class, "java/lang/reflect/Method") && self.name() == "invoke"
            || class.ancestry().any(|class| is(class, "jdk/internal/reflect/MethodAccessorImpl"))
    }
}

/// Whether the class is one through which reflection calls a method or constructor.
pub(crate) fn is_accessor(class: &'static Class) -> bool {
    class.ancestry().any(|class| is(class, "jdk/internal/reflect/MagicAccessorImpl"))
}

/// Whether the class is part of `StackWalker`, whose own frames no walk shows.
pub(crate) fn walks_stacks(class: &'static Class) -> bool {
    is(class, "java/lang/StackWalker")
        || class.ancestry().any(|class| is(class, "java/lang/StackStreamFactory$AbstractStackWalker"))
}

/// Whether the method is part of JDK 21's `jdk.tracePinnedThreads`, which asks live frames for their monitors alone.
pub(crate) fn reports_pinning(method: &Method) -> bool {
    is(method.class(), "java/lang/PinnedThreadPrinter")
}

/// Whether the method is the heart of `doPrivileged`. Its second and third arguments are the context and the caller.
pub(crate) fn runs_privileged(method: &Method) -> bool {
    method.name() == "executePrivileged" && is(method.class(), "java/security/AccessController")
}

/// Whether the method runs a task under the scoped values that its first parameter binds.
pub(crate) fn runs_with_bindings(method: &Method) -> bool {
    let class = method.class();
    method.name() == "runWith" && (is(class, "java/lang/Thread") || is(class, "java/lang/ScopedValue$Carrier"))
}

/// The backtrace that `StackTraceElement` wants described. JDK 17 passes the throwable that holds it.
pub(crate) fn backtrace_in(argument: Obj<'_>) -> Option<Obj<'_>> {
    if release() == Release::Java17 { THROWABLE_BACKTRACE.get(argument) } else { Some(argument) }
}

/// What the argument of `Thread`'s native sleep means.
pub(crate) fn sleep_time(amount: u64) -> Duration {
    if release() == Release::Java17 { Duration::from_millis(amount) } else { Duration::from_nanos(amount) }
}

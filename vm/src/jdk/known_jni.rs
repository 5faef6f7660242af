//! The members of the class library that JNI uses.

use super::known::known;
use super::{KnownClass, KnownField, KnownMethod, Reference};

pub(crate) const NATIVE_LIBRARIES: &str = "jdk/internal/loader/NativeLibraries";

pub(crate) static DIRECT_BUFFER: KnownClass = KnownClass::new("sun/nio/ch/DirectBuffer");
pub(crate) static DIRECT_BYTE_BUFFER: KnownClass = KnownClass::new("java/nio/DirectByteBuffer");

known! {
    BUFFER_ADDRESS: i64 = "java/nio/Buffer" "address";
    BUFFER_CAPACITY: i32 = "java/nio/Buffer" "capacity";
    THREAD_NAME: Reference = "java/lang/Thread" "name";
}

known! {
    FIND_NATIVE = "java/lang/ClassLoader" "findNative" "(Ljava/lang/ClassLoader;Ljava/lang/String;)J";
    LIBRARY_LOADING_CLASS = "jdk/internal/loader/NativeLibraries" "getFromClass" "()Ljava/lang/Class;";
    PRINT_STACK_TRACE = "java/lang/Throwable" "printStackTrace" "()V";
    SYSTEM_CLASS_LOADER = "java/lang/ClassLoader" "getSystemClassLoader" "()Ljava/lang/ClassLoader;";
    THREAD_GROUP_ADD = "java/lang/ThreadGroup" "add" "(Ljava/lang/Thread;)V";
}

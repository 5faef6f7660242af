//! The members of the class library that JNI uses.

use super::known::known;
use super::{KnownClass, KnownField, KnownMethod, Reference, Release, release, strings};
use crate::heap::{Handle, Value};
use crate::runtime::class::Method;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

pub(crate) const NATIVE_LIBRARIES: &str = "jdk/internal/loader/NativeLibraries";

pub(crate) static DIRECT_BUFFER: KnownClass = KnownClass::new("sun/nio/ch/DirectBuffer");
pub(crate) static SECURITY_EXCEPTION: KnownClass = KnownClass::new("java/lang/SecurityException");
static DIRECT_BYTE_BUFFER: KnownClass = KnownClass::new("java/nio/DirectByteBuffer");

known! {
    BUFFER_ADDRESS: i64 = "java/nio/Buffer" "address";
    BUFFER_CAPACITY: i32 = "java/nio/Buffer" "capacity";
    THREAD_NAME: Reference = "java/lang/Thread" "name";
}

known! {
    FIND_NATIVE = "java/lang/ClassLoader" "findNative" "(Ljava/lang/ClassLoader;Ljava/lang/String;)J";
    FIND_NATIVE_FOR = "java/lang/ClassLoader" "findNative"
        "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J";
    LIBRARY_LOADING_CLASS = "jdk/internal/loader/NativeLibraries" "getFromClass" "()Ljava/lang/Class;";
    PRINT_STACK_TRACE = "java/lang/Throwable" "printStackTrace" "()V";
    SYSTEM_CLASS_LOADER = "java/lang/ClassLoader" "getSystemClassLoader" "()Ljava/lang/ClassLoader;";
}

/// The versions of JNI that the JDK's `jni.h` defines, oldest first.
pub(crate) fn versions() -> &'static [i32] {
    const ALL: &[i32] =
        &[0x1_0001, 0x1_0002, 0x1_0004, 0x1_0006, 0x1_0008, 9 << 16, 10 << 16, 19 << 16, 20 << 16, 21 << 16, 24 << 16];
    &ALL[..ALL.partition_point(|version| version >> 16 <= release().number().into())]
}

/// Searches the libraries of the loader of `method` for a symbol. The result is an address, or 0.
pub(crate) fn find_native<'s>(thread: &mut Thread<'s>, method: &Method, symbol: &str) -> Result<Value<'s>> {
    let loader = method.class().loader().object().into();
    let symbol = strings::new(thread, symbol)?.into();
    if release() < Release::Java25 {
        return FIND_NATIVE.call(thread, &[loader, symbol]);
    }
    FIND_NATIVE_FOR
        .call(thread, &[loader, method.class().mirror().into(), symbol, strings::name(thread, method.name()).into()])
}

/// A `ByteBuffer` over memory that it does not own.
pub(crate) fn new_direct_buffer<'s>(thread: &mut Thread<'s>, address: i64, capacity: i64) -> Result<Handle<'s>> {
    let class = DIRECT_BYTE_BUFFER.load(thread)?;
    if release() > Release::Java17 {
        return thread.construct(class, "(JJ)V", &[address.into(), capacity.into()]);
    }
    let Ok(capacity) = i32::try_from(capacity) else {
        return Err(thread.throw(Error::IllegalArgument, format_args!("a buffer cannot have a capacity of {capacity}")));
    };
    thread.construct(class, "(JI)V", &[address.into(), capacity.into()])
}

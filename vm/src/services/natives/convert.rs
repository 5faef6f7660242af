//! Between typed Rust functions and their two kinds of caller: Java, which passes [`Value`]s, and C.

use std::ffi::{CStr, c_char};
use std::ptr;

use crease_classfile::mutf8::Text;

use crate::heap::{Handle, Value};
use crate::layout::Slot;
use crate::layout::code::Kind;
use crate::runtime::class::{Class, Loader, Method};
use crate::runtime::jdk::strings;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result};

/// An argument from C. Every `JVM_*` function takes only integers and pointers, each of which has a register or a
/// stack slot to itself. The bits beyond a narrow type's are undefined.
pub(super) type Word = usize;

/// A result for C. The System V ABI returns this pair in `rax` and `xmm0`, so it serves for every C result type.
#[derive(Default)]
#[repr(C)]
pub(super) struct Returned {
    integer: u64,
    float: f64,
}

impl Returned {
    pub(super) fn new(thread: &Thread, value: Value) -> Returned {
        let bits = match value {
            // Always a new local reference, since C may delete it.
            Value::Ref(Some(handle)) => thread.handle(handle.get(thread)).slot().address() as u64,
            _ => value.bits(thread),
        };
        Returned { integer: bits, float: f64::from_bits(bits) }
    }
}

/// The type of a parameter of a function in `bindings!`. Null is a `NullPointerException` where it has no value.
pub(super) trait FromValue<'s>: Sized {
    /// `None` if the type serves for several.
    const KIND: Option<Kind>;
    fn from_value(thread: &mut Thread<'s>, value: Value<'s>) -> Result<Self>;
}

/// Converts the argument at `position`.
///
/// # Safety
/// `bits` is that argument of `method`, read since the last safepoint.
#[inline(always)]
pub(super) unsafe fn argument<'s, T: FromValue<'s>>(
    thread: &mut Thread<'s>,
    method: &Method,
    position: usize,
    bits: u64,
) -> Result<T> {
    let kind = T::KIND.unwrap_or_else(|| method.parameters()[position]);
    debug_assert_eq!(kind, method.parameters()[position], "argument {position} of {method}");
    // SAFETY: by the contract.
    let value = unsafe { Value::from_bits(thread, Some(kind), bits) };
    T::from_value(thread, value)
}

/// The type of a parameter of a function in `exports!`.
pub(super) trait FromWord<'s>: Sized {
    /// # Safety
    /// C passed `word` as the counterpart of this type.
    unsafe fn from_word(thread: &mut Thread<'s>, word: Word) -> Result<Self>;
}

macro_rules! from_value {
    ($($ty:ty: $kind:expr => |$thread:pat_param, $value:ident| $convert:expr;)*) => {
        $(impl<'s> FromValue<'s> for $ty {
            const KIND: Option<Kind> = $kind;
            #[inline(always)]
            fn from_value($thread: &mut Thread<'s>, $value: Value<'s>) -> Result<$ty> {
                $convert
            }
        })*
    };
}

from_value! {
    Value<'s>: None => |_, value| Ok(value);
    bool: Some(Kind::Int) => |_, value| Ok(value.int() != 0);
    i32: Some(Kind::Int) => |_, value| Ok(value.int());
    i64: Some(Kind::Long) => |thread, value| Ok(value.bits(thread) as i64);
    f32: Some(Kind::Float) => |thread, value| Ok(f32::from_bits(value.bits(thread) as u32));
    f64: Some(Kind::Double) => |thread, value| Ok(f64::from_bits(value.bits(thread)));
    Option<Handle<'s>>: Some(Kind::Ref) => |_, value| Ok(value.reference());
    Handle<'s>: Some(Kind::Ref) => |thread, value| value.reference().ok_or_else(|| thread.throw_bare(Error::NullPointer));
    &'static Class: Some(Kind::Ref) => |thread, value| Ok(Handle::from_value(thread, value)?.get(thread).mirrored_class());
    &'static Loader: Some(Kind::Ref) => |thread, value| Ok(Loader::of(value.reference().map(|loader| loader.get(thread))));
    String: Some(Kind::Ref) => |thread, value| Ok(strings::to_string(Handle::from_value(thread, value)?.get(thread)));
    Option<String>: Some(Kind::Ref) => |thread, value| Ok(value.reference().map(|string| strings::to_string(string.get(thread))));
}

macro_rules! from_word {
    (references: $($ty:ty),*) => {
        $(impl<'s> FromWord<'s> for $ty {
            unsafe fn from_word(thread: &mut Thread<'s>, word: Word) -> Result<$ty> {
                // SAFETY: a `jobject` is null or a handle.
                let handle = (word != 0).then(|| unsafe { Handle::from_slot(Slot::at(word)) });
                <$ty>::from_value(thread, handle.into())
            }
        })*
    };
    ($($ty:ty = |$word:ident| $convert:expr;)*) => {
        $(impl<'s> FromWord<'s> for $ty {
            unsafe fn from_word(_: &mut Thread, $word: Word) -> Result<$ty> {
                Ok($convert)
            }
        })*
    };
}

from_word!(references: Option<Handle<'s>>, Handle<'s>, &'static Class, &'static Loader, String, Option<String>);
from_word! {
    bool = |word| word as u8 != 0;
    i32 = |word| word as i32;
    i64 = |word| word as i64;
    *const u8 = |word| ptr::with_exposed_provenance(word);
}

/// A class's name, which C passes in modified UTF-8, or null.
pub(super) struct Name(pub(super) Option<String>);

impl FromWord<'_> for Name {
    unsafe fn from_word(_: &mut Thread, word: Word) -> Result<Name> {
        // SAFETY: by the contract, it is null or a C string.
        let name = (word != 0).then(|| unsafe { CStr::from_ptr(ptr::with_exposed_provenance::<c_char>(word)) });
        Ok(Name(name.and_then(|name| Text::new(name.to_bytes())).map(|name| name.as_str().to_owned())))
    }
}

/// What a native may return.
pub(super) trait Outcome<'s> {
    fn into_value(self) -> Result<Value<'s>>;
}

impl<'s, T: Outcome<'s>> Outcome<'s> for Result<T> {
    #[inline(always)]
    fn into_value(self) -> Result<Value<'s>> {
        self?.into_value()
    }
}

macro_rules! outcomes {
    ($($($ty:ty),+ => |$result:pat_param| $convert:expr;)*) => {
        $($(impl<'s> Outcome<'s> for $ty {
            #[inline(always)]
            fn into_value(self) -> Result<Value<'s>> {
                let $result = self;
                Ok($convert)
            }
        })+)*
    };
}

outcomes! {
    () => |()| Value::Void;
    Value<'s> => |value| value;
    bool, i32, i64, f32, f64, Handle<'s>, Option<Handle<'s>> => |result| result.into();
    &'static Class => |class| class.mirror().into();
    Option<&'static Class> => |class| class.map(Class::mirror).into();
}

/// Defines `JVM_*` functions: `JVM_Name([ignored] a, b) = function;` takes a `JNIEnv *`, an argument to ignore if
/// one is named, and the arguments of `function`, which follow its thread. After `without_env:` there is no `JNIEnv *`.
macro_rules! exports {
    (without_env: $($name:ident($($argument:ident),*) = $function:expr;)*) => {
        $(#[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $crate::services::natives::convert::Word),*) -> $crate::services::natives::convert::Returned {
            exports!(@call $crate::runtime::thread::Thread::current().cast(), $function, $($argument)*)
        })*
    };
    (@call $env:expr, $function:expr, $($argument:ident)*) => {{
        use $crate::services::natives::convert;
        let env = $env;
        let run = |thread: &mut $crate::runtime::thread::Thread| {
            // SAFETY: the table lists the C parameters, and the function's types are their counterparts.
            $(let $argument = unsafe { convert::FromWord::from_word(thread, $argument) }?;)*
            #[allow(unused_unsafe, reason = "only some take pointers")]
            // SAFETY: the JDK's libraries pass what the function asks for.
            let outcome = unsafe { $function(&mut *thread, $($argument),*) };
            let value = convert::Outcome::into_value(outcome)?;
            Ok(convert::Returned::new(thread, value))
        };
        // SAFETY: the JDK's libraries call these functions only from native methods, on that thread.
        unsafe { $crate::services::jni::enter(env, run) }
    }};
    ($($name:ident($([$ignored:ident])? $($argument:ident),*) = $function:expr;)*) => {
        $(#[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            env: *mut $crate::runtime::thread::holdings::Env,
            $($ignored: $crate::services::natives::convert::Word,)?
            $($argument: $crate::services::natives::convert::Word),*
        ) -> $crate::services::natives::convert::Returned {
            $(_ = $ignored;)?
            exports!(@call env, $function, $($argument)*)
        })*
    };
}
pub(super) use exports;

/// Defines `bound`, which finds a native by the names of its class and method. An entry is
/// `"method"([ignored] a, b) = function;`, where the receiver is the first argument. Any further arguments are
/// ignored.
macro_rules! bindings {
    ($($class:literal { $($method:literal($([$ignored:ident])? $($argument:ident),*) = $function:expr;)* })*) => {
        pub(in $crate::services::natives) fn bound(class: &str, method: &str) -> Option<$crate::runtime::class::Binding> {
            use $crate::services::natives::{Binding, convert};
            match (class, method) {
                $($(($class, $method) => Some(Binding::Typed(|thread, _method, args| {
                    let &[$($ignored,)? $($argument),*] = args.first_chunk().expect(concat!("arguments for ", $method));
                    let _position = 0 $(+ { _ = $ignored; 1 })?;
                    $(
                        // SAFETY: by the contract of a `TypedNative`; a conversion that does not throw cannot collect.
                        let $argument = unsafe { convert::argument(thread, _method, _position, $argument) }?;
                        let _position = _position + 1;
                    )*
                    #[allow(unused_unsafe, reason = "only some take addresses")]
                    // SAFETY: only the JDK can call the natives that take addresses, and it vouches for them.
                    let outcome = unsafe { $function(&mut *thread, $($argument),*) };
                    let result = convert::Outcome::into_value(outcome)?;
                    Ok(result.bits(thread))
                })),)*)*
                _ => None,
            }
        }
    };
}
pub(super) use bindings;

/// For a native that has nothing to do in this VM.
pub(super) fn nothing(_: &Thread) {}

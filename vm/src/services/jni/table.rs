//! The table of JNI functions. `jni-sys` gives each its place, and the compiler sees that none is missing.

use std::ffi::c_void;

use jni_sys::JNINativeInterface__24;

use super::{arrays, classes, exceptions, invocation, members, objects, references, strings};

pub(super) const LENGTH: usize = size_of::<JNINativeInterface__24>() / size_of::<*const ()>();

// In `variadic.c`. Only their addresses are used.
unsafe extern "C" {
    fn crease_new_object();
    fn crease_call_virtual();
    fn crease_call_nonvirtual();
    fn crease_call_static();
}

/// One of JNI's structs of function pointers, as an array.
#[repr(transparent)]
pub(super) struct Table<const LENGTH: usize>([*const (); LENGTH]);

// SAFETY: it is never written, and points only to functions.
unsafe impl<const LENGTH: usize> Sync for Table<LENGTH> {}

impl<const LENGTH: usize> Table<LENGTH> {
    /// Takes each function with its offset. As a constant, it fails to compile unless that fills every place behind the
    /// `reserved` ones.
    pub(super) const fn new(reserved: usize, mut functions: &[(usize, *const ())]) -> Self {
        assert!(reserved + functions.len() == LENGTH, "a function is missing");
        let mut table = [std::ptr::null(); LENGTH];
        let mut is_filled = [false; LENGTH];
        while let [(offset, function), rest @ ..] = functions {
            let place = *offset / size_of::<*const ()>();
            assert!(!is_filled[place], "a name is given twice");
            is_filled[place] = true;
            table[place] = *function;
            functions = rest;
        }
        Table(table)
    }
}

/// Fills a [`Table`] by the names of a struct's fields. Several may share a function, which then serves each of their
/// types (see `abi`).
macro_rules! table {
    ($ty:ident, $reserved:literal reserved; $($($name:ident)+ => $function:expr,)*) => {
        Table::new($reserved, &[$($((std::mem::offset_of!($ty, $name), $function as *const ()),)+)*])
    };
}
pub(super) use table;

pub(in crate::services) fn functions() -> *const c_void {
    (&raw const FUNCTIONS).cast()
}

static FUNCTIONS: Table<LENGTH> = table! {
    JNINativeInterface__24, 4 reserved;

    GetVersion => invocation::version,
    GetJavaVM => invocation::java_vm,

    DefineClass => classes::define,
    FindClass => classes::find,
    GetSuperclass => classes::superclass,
    IsAssignableFrom => classes::is_assignable,
    GetModule => classes::module,
    RegisterNatives => classes::register_natives,
    UnregisterNatives => classes::unregister_natives,

    Throw => exceptions::throw,
    ThrowNew => exceptions::throw_new,
    ExceptionOccurred => exceptions::occurred,
    ExceptionCheck => exceptions::check,
    ExceptionDescribe => exceptions::describe,
    ExceptionClear => exceptions::clear,
    FatalError => exceptions::fatal_error,

    PushLocalFrame => references::push_local_frame,
    PopLocalFrame => references::pop_local_frame,
    EnsureLocalCapacity => references::ensure_local_capacity,
    NewLocalRef => references::new_local,
    DeleteLocalRef => references::delete_local,
    NewGlobalRef => references::new_global,
    DeleteGlobalRef => references::delete_global,
    NewWeakGlobalRef => references::new_weak,
    DeleteWeakGlobalRef => references::delete_weak,
    IsSameObject => references::is_same_object,
    GetObjectRefType => references::reference_type,

    AllocObject => objects::allocate,
    GetObjectClass => objects::class_of,
    IsInstanceOf => objects::is_instance_of,
    IsVirtualThread => objects::is_virtual_thread,
    MonitorEnter => objects::monitor_enter,
    MonitorExit => objects::monitor_exit,
    NewDirectByteBuffer => objects::new_direct_buffer,
    GetDirectBufferAddress => objects::direct_buffer_address,
    GetDirectBufferCapacity => objects::direct_buffer_capacity,

    GetMethodID => members::method_id::<false>,
    GetStaticMethodID => members::method_id::<true>,
    GetFieldID => members::field_id::<false>,
    GetStaticFieldID => members::field_id::<true>,
    FromReflectedMethod => members::from_reflected_method,
    FromReflectedField => members::from_reflected_field,
    ToReflectedMethod => members::to_reflected_method,
    ToReflectedField => members::to_reflected_field,

    GetObjectField GetBooleanField GetByteField GetCharField GetShortField GetIntField GetLongField GetFloatField
    GetDoubleField GetStaticObjectField GetStaticBooleanField GetStaticByteField GetStaticCharField
    GetStaticShortField GetStaticIntField GetStaticLongField GetStaticFloatField GetStaticDoubleField =>
    members::get_field,

    SetObjectField SetBooleanField SetByteField SetCharField SetShortField SetIntField SetLongField SetFloatField
    SetDoubleField SetStaticObjectField SetStaticBooleanField SetStaticByteField SetStaticCharField
    SetStaticShortField SetStaticIntField SetStaticLongField SetStaticFloatField SetStaticDoubleField =>
    members::set_field,

    NewObject => crease_new_object,
    NewObjectV => members::crease_new_object_list,
    NewObjectA => members::new_object_array,

    CallObjectMethod CallBooleanMethod CallByteMethod CallCharMethod CallShortMethod CallIntMethod CallLongMethod
    CallFloatMethod CallDoubleMethod CallVoidMethod => crease_call_virtual,
    CallObjectMethodV CallBooleanMethodV CallByteMethodV CallCharMethodV CallShortMethodV CallIntMethodV
    CallLongMethodV CallFloatMethodV CallDoubleMethodV CallVoidMethodV => members::crease_call_virtual_list,
    CallObjectMethodA CallBooleanMethodA CallByteMethodA CallCharMethodA CallShortMethodA CallIntMethodA
    CallLongMethodA CallFloatMethodA CallDoubleMethodA CallVoidMethodA => members::call_virtual_array,

    CallNonvirtualObjectMethod CallNonvirtualBooleanMethod CallNonvirtualByteMethod CallNonvirtualCharMethod
    CallNonvirtualShortMethod CallNonvirtualIntMethod CallNonvirtualLongMethod CallNonvirtualFloatMethod
    CallNonvirtualDoubleMethod CallNonvirtualVoidMethod => crease_call_nonvirtual,
    CallNonvirtualObjectMethodV CallNonvirtualBooleanMethodV CallNonvirtualByteMethodV CallNonvirtualCharMethodV
    CallNonvirtualShortMethodV CallNonvirtualIntMethodV CallNonvirtualLongMethodV CallNonvirtualFloatMethodV
    CallNonvirtualDoubleMethodV CallNonvirtualVoidMethodV => members::crease_call_nonvirtual_list,
    CallNonvirtualObjectMethodA CallNonvirtualBooleanMethodA CallNonvirtualByteMethodA CallNonvirtualCharMethodA
    CallNonvirtualShortMethodA CallNonvirtualIntMethodA CallNonvirtualLongMethodA CallNonvirtualFloatMethodA
    CallNonvirtualDoubleMethodA CallNonvirtualVoidMethodA => members::call_nonvirtual_array,

    CallStaticObjectMethod CallStaticBooleanMethod CallStaticByteMethod CallStaticCharMethod CallStaticShortMethod
    CallStaticIntMethod CallStaticLongMethod CallStaticFloatMethod CallStaticDoubleMethod CallStaticVoidMethod =>
    crease_call_static,
    CallStaticObjectMethodV CallStaticBooleanMethodV CallStaticByteMethodV CallStaticCharMethodV
    CallStaticShortMethodV CallStaticIntMethodV CallStaticLongMethodV CallStaticFloatMethodV CallStaticDoubleMethodV
    CallStaticVoidMethodV => members::crease_call_static_list,
    CallStaticObjectMethodA CallStaticBooleanMethodA CallStaticByteMethodA CallStaticCharMethodA
    CallStaticShortMethodA CallStaticIntMethodA CallStaticLongMethodA CallStaticFloatMethodA CallStaticDoubleMethodA
    CallStaticVoidMethodA => members::call_static_array,

    NewString => strings::new,
    NewStringUTF => strings::new_utf,
    GetStringLength => strings::length,
    GetStringUTFLength => strings::utf_length,
    GetStringUTFLengthAsLong => strings::long_utf_length,
    GetStringRegion => strings::region,
    GetStringUTFRegion => strings::utf_region,
    GetStringUTFChars => strings::utf_chars,
    // A critical string is a copy too, since most strings are not stored as UTF-16.
    GetStringChars GetStringCritical => strings::chars,
    ReleaseStringChars ReleaseStringUTFChars ReleaseStringCritical => strings::release,

    GetArrayLength => arrays::length,
    NewObjectArray => arrays::new_of_objects,
    GetObjectArrayElement => arrays::element,
    SetObjectArrayElement => arrays::set_element,
    GetPrimitiveArrayCritical => arrays::enter_critical,
    ReleasePrimitiveArrayCritical => arrays::exit_critical,
    NewBooleanArray => arrays::new::<b'Z'>,
    NewByteArray => arrays::new::<b'B'>,
    NewCharArray => arrays::new::<b'C'>,
    NewShortArray => arrays::new::<b'S'>,
    NewIntArray => arrays::new::<b'I'>,
    NewLongArray => arrays::new::<b'J'>,
    NewFloatArray => arrays::new::<b'F'>,
    NewDoubleArray => arrays::new::<b'D'>,

    GetBooleanArrayElements GetByteArrayElements GetCharArrayElements GetShortArrayElements GetIntArrayElements
    GetLongArrayElements GetFloatArrayElements GetDoubleArrayElements => arrays::elements,
    ReleaseBooleanArrayElements ReleaseByteArrayElements ReleaseCharArrayElements ReleaseShortArrayElements
    ReleaseIntArrayElements ReleaseLongArrayElements ReleaseFloatArrayElements ReleaseDoubleArrayElements =>
    arrays::release_elements,
    GetBooleanArrayRegion GetByteArrayRegion GetCharArrayRegion GetShortArrayRegion GetIntArrayRegion
    GetLongArrayRegion GetFloatArrayRegion GetDoubleArrayRegion => arrays::region,
    SetBooleanArrayRegion SetByteArrayRegion SetCharArrayRegion SetShortArrayRegion SetIntArrayRegion
    SetLongArrayRegion SetFloatArrayRegion SetDoubleArrayRegion => arrays::set_region,
};

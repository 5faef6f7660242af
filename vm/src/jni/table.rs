//! The table of JNI functions, in the order of `JNINativeInterface_` in `jni.h`.

use std::sync::LazyLock;

use super::{arrays, classes, exceptions, invocation, members, objects, references, strings};

const RESERVED: usize = 4;
pub(super) const LENGTH: usize = 236;
const PRIMITIVE_TYPES: usize = 8;
/// Those, and `Object`.
const FIELD_TYPES: usize = PRIMITIVE_TYPES + 1;
/// Those, and `Void`.
const RESULT_TYPES: usize = FIELD_TYPES + 1;

// In `variadic.c`. Only their addresses are used.
unsafe extern "C" {
    fn crease_new_object();
    fn crease_call_virtual();
    fn crease_call_nonvirtual();
    fn crease_call_static();
}

macro_rules! addresses {
    ($($function:expr),* $(,)?) => { [$(($function as *const ()).expose_provenance()),*] };
}
pub(super) use addresses;

pub(super) static FUNCTIONS: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let mut table = vec![0; RESERVED];
    table.extend(addresses![
        invocation::version,
        classes::define,
        classes::find,
        members::from_reflected_method,
        members::from_reflected_field,
        members::to_reflected_method,
        classes::superclass,
        classes::is_assignable,
        members::to_reflected_field,
        exceptions::throw,
        exceptions::throw_new,
        exceptions::occurred,
        exceptions::describe,
        exceptions::clear,
        exceptions::fatal_error,
        references::push_local_frame,
        references::pop_local_frame,
        references::new_global,
        references::delete_global,
        references::delete_local,
        references::is_same_object,
        references::new_local,
        references::ensure_local_capacity,
        objects::allocate,
        crease_new_object,
        members::crease_new_object_list,
        members::new_object_array,
        objects::class_of,
        objects::is_instance_of,
        members::method_id::<false>,
    ]);
    let call_virtual = addresses![crease_call_virtual, members::crease_call_virtual_list, members::call_virtual_array];
    table.extend(call_virtual.repeat(RESULT_TYPES));
    let call_nonvirtual =
        addresses![crease_call_nonvirtual, members::crease_call_nonvirtual_list, members::call_nonvirtual_array];
    table.extend(call_nonvirtual.repeat(RESULT_TYPES));
    let accessors = addresses![members::get_field, members::set_field].map(|accessor| [accessor; FIELD_TYPES]);
    table.extend(addresses![members::field_id::<false>]);
    table.extend(accessors.as_flattened());
    table.extend(addresses![members::method_id::<true>]);
    let call_static = addresses![crease_call_static, members::crease_call_static_list, members::call_static_array];
    table.extend(call_static.repeat(RESULT_TYPES));
    table.extend(addresses![members::field_id::<true>]);
    table.extend(accessors.as_flattened());
    table.extend(addresses![
        strings::new,
        strings::length,
        strings::chars,
        strings::release,
        strings::new_utf,
        strings::utf_length,
        strings::utf_chars,
        strings::release,
        arrays::length,
        arrays::new_of_objects,
        arrays::element,
        arrays::set_element,
        arrays::new::<b'Z'>,
        arrays::new::<b'B'>,
        arrays::new::<b'C'>,
        arrays::new::<b'S'>,
        arrays::new::<b'I'>,
        arrays::new::<b'J'>,
        arrays::new::<b'F'>,
        arrays::new::<b'D'>,
    ]);
    let of_primitives = addresses![arrays::elements, arrays::release_elements, arrays::region, arrays::set_region];
    table.extend(of_primitives.map(|function| [function; PRIMITIVE_TYPES]).as_flattened());
    table.extend(addresses![
        classes::register_natives,
        classes::unregister_natives,
        objects::monitor_enter,
        objects::monitor_exit,
        invocation::java_vm,
        strings::region,
        strings::utf_region,
        arrays::enter_critical,
        arrays::exit_critical,
        // A critical string is a copy too, since most strings are not stored as UTF-16.
        strings::chars,
        strings::release,
        references::new_weak,
        references::delete_weak,
        exceptions::check,
        objects::new_direct_buffer,
        objects::direct_buffer_address,
        objects::direct_buffer_capacity,
        references::reference_type,
        classes::module,
        objects::is_virtual_thread,
        strings::long_utf_length,
    ]);
    assert_eq!(table.len(), LENGTH);
    table
});

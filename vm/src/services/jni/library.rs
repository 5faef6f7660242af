//! Finding a native method's C function by its name.

use anyhow::Context;
use libloading::Library;

use crate::heap::Value;
use crate::runtime::class::Method;
use crate::runtime::jdk::known_jni::find_native;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result, vm};
use crate::services::services;

pub(crate) fn load_libjava() -> anyhow::Result<()> {
    let path = vm().options.jdk.join("lib/libjava.so");
    // SAFETY: the library belongs to the JDK that the user chose to run.
    let library = unsafe { Library::new(&path) }.with_context(|| format!("cannot load {}", path.display()))?;
    services().libjava.get_or_init(|| library);
    Ok(())
}

/// The address of the function that implements `method`, in the libraries of its class's loader.
pub(crate) fn find(thread: &mut Thread, method: &'static Method) -> Result<usize> {
    let class = method.class();
    let parameters: String = method.signature().parameters().map(|parameter| parameter.as_str()).collect();
    let mut names = symbol_names(class.name(), method.name(), &parameters).to_vec();
    if class.name().split('/').chain([method.name()]).any(reads_as_escape) {
        names.clear();
    }
    if let Some(address) = names.iter().filter(|_| class.is_boot()).find_map(|name| find_in_libjava(name)) {
        return Ok(address);
    }
    for name in &names {
        let found = thread.scope(|thread| find_native(thread, method, name))?;
        if let Value::Long(address @ 1..) = found {
            return Ok(address as usize);
        }
    }
    Err(thread.throw(Error::UnsatisfiedLink, format_args!("'{method}'")))
}

/// Whether a part of a name would, behind its `_`, spell another method's symbol. JNI then looks for none.
fn reads_as_escape(part: &str) -> bool {
    part.starts_with(['0', '1', '2', '3'])
}

fn find_in_libjava(name: &str) -> Option<usize> {
    // SAFETY: the symbol is taken only as an address.
    let symbol = unsafe { services().libjava.get()?.get::<*const ()>(name.as_bytes()) }.ok()?;
    Some(symbol.expose_provenance())
}

/// The short name, and the long one that tells overloads apart.
fn symbol_names(class: &str, method: &str, parameters: &str) -> [String; 2] {
    let short = format!("Java_{}_{}", mangle(class), mangle(method));
    let long = format!("{short}__{}", mangle(parameters));
    [short, long]
}

fn mangle(name: &str) -> String {
    let mut mangled = String::with_capacity(name.len());
    for unit in name.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() => mangled.push(byte.into()),
            Ok(b'/') => mangled.push('_'),
            Ok(b'_') => mangled.push_str("_1"),
            Ok(b';') => mangled.push_str("_2"),
            Ok(b'[') => mangled.push_str("_3"),
            _ => mangled.push_str(&format!("_0{unit:04x}")),
        }
    }
    mangled
}

#[cfg(test)]
mod tests {
    use super::symbol_names;

    #[test]
    fn names_are_mangled_as_jni_specifies() {
        let [short, long] = symbol_names("p/A$B", "caf\u{e9}_x", "[ILjava/lang/String;");
        assert_eq!(short, "Java_p_A_00024B_caf_000e9_1x");
        assert_eq!(long, format!("{short}___3ILjava_lang_String_2"));
    }
}

//! `java.lang.Module` and the boot loader's packages. The JDK names packages here with dots, unless noted.

use std::collections::BTreeSet;

use super::convert::exports;
use super::{arrays, missing};
use crate::heap::Handle;
use crate::layout::Obj;
use crate::runtime::class::module::{self, Module, Modules};
use crate::runtime::class::{Loader, all_classes};
use crate::runtime::jdk::known_natives::{MODULE_LOADER, MODULE_NAME};
use crate::runtime::jdk::strings;
use crate::runtime::thread::Thread;
use crate::runtime::{Error, Result, vm};

exports! {
    JVM_DefineModule(module, is_open, version, location, packages) = define;
    JVM_SetBootLoaderUnnamedModule(module) = module::set_boot_unnamed;
    JVM_AddModuleExports(from, package, to) = export_to;
    JVM_AddModuleExportsToAll(from, package) = |thread, from, package| export(thread, from, package, Modules::All);
    JVM_AddModuleExportsToAllUnnamed(from, package) =
        |thread, from, package| export(thread, from, package, Modules::AllUnnamed);
    JVM_AddReadsModule(from, to) = add_read;
    JVM_GetSystemPackage(name) = boot_package_location;
    JVM_GetSystemPackages() = boot_packages;
}

fn define(
    thread: &mut Thread,
    object: Handle,
    is_open: bool,
    version: Option<String>,
    location: Option<String>,
    packages: Option<Handle>,
) -> Result<()> {
    let Some(name) = MODULE_NAME.get(object.get(thread)).map(strings::to_string) else {
        return Err(thread.throw(Error::IllegalArgument, "Module name cannot be null"));
    };
    let loader = loader_of(object.get(thread));
    let patches = vm().options.properties.iter().filter(|(key, _)| key.starts_with("jdk.module.patch."));
    if loader.is_boot() && patches.filter_map(|(_, patch)| patch.split_once('=')).any(|(patched, _)| patched == name) {
        return Err(missing::unsupported(thread, &format!("patching {name}, a module of the boot loader")));
    }
    let packages = packages.into_iter().flat_map(|packages| arrays::elements(packages.get(thread))).flatten();
    let packages: Vec<_> = packages.map(internal_name).collect();
    if let Some((package, other)) = packages.iter().find_map(|package| Some((package, loader.module_of(package)?))) {
        let package = package.replace('/', ".");
        let other = &other.name;
        let message = format!(
            "Package {package} for module {name} is already in another module, {other}, defined to the class loader"
        );
        return Err(thread.throw(Error::IllegalState, message));
    }
    let module = Module::new(object.get(thread), loader, name, version, location, is_open);
    module::define(thread, loader, module, packages);
    Ok(())
}

fn export_to(thread: &Thread, from: Handle, package: Handle, to: Handle) {
    export(thread, from, package, only(to.get(thread)));
}

fn export(thread: &Thread, from: Handle, package: Handle, to: Modules) {
    if let Some(module) = Module::of(from.get(thread)) {
        module.export(internal_name(package.get(thread)), to);
    }
}

/// Null stands for all unnamed modules.
fn add_read(thread: &Thread, from: Handle, to: Option<Handle>) {
    if let Some(module) = Module::of(from.get(thread)) {
        module.read(to.map_or(Modules::AllUnnamed, |to| only(to.get(thread))));
    }
}

fn only(module: Obj<'_>) -> Modules {
    Module::of(module).map_or_else(|| Modules::UnnamedOf(loader_of(module)), Modules::Named)
}

fn loader_of(module: Obj<'_>) -> &'static Loader {
    Loader::of(MODULE_LOADER.get(module))
}

fn internal_name(package: Obj<'_>) -> String {
    strings::to_string(package).replace('.', "/")
}

/// With slashes: the packages in which the boot loader has defined a class.
fn boot_package_names() -> BTreeSet<String> {
    all_classes()
        .iter()
        .filter(|class| class.is_boot() && class.file().is_some())
        .map(|class| class.package().to_owned())
        .collect()
}

fn boot_packages<'s>(thread: &mut Thread<'s>) -> Result<Handle<'s>> {
    arrays::of_strings(thread, &Vec::from_iter(boot_package_names()))
}

/// `package` has slashes.
fn boot_package_location<'s>(thread: &mut Thread<'s>, package: String) -> Result<Option<Handle<'s>>> {
    let module = Loader::boot().module_of(&package).filter(|_| boot_package_names().contains(package.as_str()));
    module.and_then(|module| module.location.as_deref()).map(|location| strings::new(thread, location)).transpose()
}

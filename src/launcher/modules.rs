//! The options of the module system, which the JDK reads from system properties.

use crease_vm::Options;

/// Each option with its property. A property that ends in a dot may be repeated, and is numbered from 0.
const MODULE_OPTIONS: [(&str, &str); 11] = [
    ("--module-path", "jdk.module.path"),
    ("--upgrade-module-path", "jdk.module.upgrade.path"),
    ("--limit-modules", "jdk.module.limitmods"),
    ("--add-modules", "jdk.module.addmods."),
    ("--add-reads", "jdk.module.addreads."),
    ("--add-exports", "jdk.module.addexports."),
    ("--add-opens", "jdk.module.addopens."),
    ("--patch-module", "jdk.module.patch."),
    ("--enable-native-access", "jdk.module.enable.native.access."),
    ("--illegal-native-access", "jdk.module.illegal.native.access"),
    ("--sun-misc-unsafe-memory-access", "sun.misc.unsafe.memory.access"),
];

pub fn is_option(name: &str) -> bool {
    property_of(name).is_some()
}

/// `option` is one of [`MODULE_OPTIONS`].
pub fn add_option(options: &mut Options, option: &str, value: &str) {
    let mut property = property_of(option).expect("a module option").to_owned();
    if property.ends_with('.') {
        let earlier = options.properties.iter().filter(|(name, _)| name.starts_with(&property)).count();
        property += &earlier.to_string();
    }
    options.properties.push((property, value.to_owned()));
    options.arguments.push(format!("{option}={value}"));
}

/// The option to use, if this is a property that `-D` may not set.
pub fn option_that_sets(name: &str) -> Option<&'static str> {
    if !name.starts_with("jdk.module.") {
        return None;
    }
    let matches = |property: &str| name == property || (property.ends_with('.') && name.starts_with(property));
    let (option, _) = MODULE_OPTIONS.iter().find(|(_, property)| matches(property))?;
    Some(option)
}

fn property_of(option: &str) -> Option<&'static str> {
    let (_, property) = MODULE_OPTIONS.iter().find(|(known, _)| *known == option)?;
    Some(property)
}

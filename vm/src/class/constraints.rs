//! Loader constraints (JVMS 5.3.4). Where classes of two loaders exchange a value, both loaders must take its type's
//! name to mean the same class, whether they have loaded it yet or not.

#![forbid(unsafe_code)]

use std::sync::LazyLock;

use crease_classfile::{FieldType, MethodDescriptor};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::link::Failure;
use super::{Class, Loader, Method};
use crate::Error;

/// For one name, the groups of loaders that must agree.
#[derive(Default)]
struct Groups {
    group_of: FxHashMap<&'static Loader, usize>,
    /// By group: the class, once a member has loaded it.
    classes: Vec<Option<&'static Class>>,
}

/// Held too while a dictionary changes.
static BY_NAME: LazyLock<Mutex<FxHashMap<&'static str, Groups>>> = LazyLock::new(Mutex::default);

impl Groups {
    fn group(&mut self, loader: &'static Loader, name: &str) -> usize {
        *self.group_of.entry(loader).or_insert_with(|| {
            self.classes.push(loader.loaded(name));
            self.classes.len() - 1
        })
    }

    /// `false` if the two disagree already.
    fn join(&mut self, name: &str, user: &'static Loader, provider: &'static Loader) -> bool {
        let is_alone = !self.group_of.contains_key(user);
        let (from, to) = (self.group(user, name), self.group(provider, name));
        if self.classes[from].zip(self.classes[to]).is_some_and(|(one, other)| one != other) {
            return false;
        }
        self.classes[to] = self.classes[to].or(self.classes[from]);
        self.group_of.insert(user, to);
        if !is_alone && from != to {
            self.group_of.values_mut().filter(|group| **group == from).for_each(|group| *group = to);
        }
        true
    }
}

/// No loader but the JDK's own can define such a class, so all agree on it.
fn is_reserved(name: &str) -> bool {
    name.starts_with("java/")
}

/// Constrains each type in the descriptor of a member that `user` links to or overrides, and `provider` declares.
pub(super) fn impose(
    user: &Class,
    provider: &Class,
    member: &dyn std::fmt::Display,
    descriptor: &'static str,
) -> Result<(), Failure> {
    if user.loader == provider.loader {
        return Ok(());
    }
    let types: Vec<FieldType<'static>> = match descriptor.starts_with('(') {
        true => MethodDescriptor::parse(descriptor).map(|it| it.parameters().chain([it.return_type()]).collect())?,
        false => vec![FieldType::parse(descriptor)?],
    };
    let elements = types.into_iter().filter_map(|ty| std::iter::successors(Some(ty), |ty| ty.component()).last());
    let mut names = elements.filter_map(|element| element.class_name()).filter(|name| !is_reserved(name));
    let Some(name) =
        names.find(|name| !BY_NAME.lock().entry(name).or_default().join(name, user.loader, provider.loader))
    else {
        return Ok(());
    };
    let message = format!(
        "loader constraint violation: the class loader {} of {user} and the class loader {} of {provider} have \
         different Class objects for the type {} used in the signature of '{member}'",
        user.loader,
        provider.loader,
        name.replace('/', ".")
    );
    Err(Failure::Error(Error::Linkage, message))
}

/// Constrains the signatures of the methods that a new class overrides or implements.
pub(super) fn impose_on_overrides(class: &'static Class, overridden: &[&'static Method]) -> Result<(), Failure> {
    if class.is_boot() {
        return Ok(());
    }
    let of_interfaces = class.all_interfaces().flat_map(|interface| interface.methods).filter(|it| it.is_virtual());
    overridden.iter().copied().chain(of_interfaces).try_for_each(|method| match class.select(method) {
        Some(selected) => impose(selected.class(), method.class(), method, method.descriptor()),
        None => Ok(()),
    })
}

/// Runs `enter`, which makes `class` the meaning of its name in `loader`, unless a constraint forbids that.
pub(super) fn admit(
    loader: &'static Loader,
    class: &'static Class,
    enter: impl FnOnce() -> &'static Class,
) -> Result<&'static Class, Failure> {
    let mut by_name = BY_NAME.lock();
    let group = by_name.get_mut(class.name).and_then(|groups| Some(&mut groups.classes[*groups.group_of.get(loader)?]));
    let Some(agreed) = group.filter(|_| loader.loaded(class.name).is_none()) else { return Ok(enter()) };
    match agreed.filter(|agreed| *agreed != class) {
        None => Ok(*agreed.insert(enter())),
        Some(other) => {
            let message = format!(
                "loader constraint violation: loader {loader} wants to load class {class}. A different class with the \
                 same name was previously loaded by {}.",
                other.loader
            );
            Err(Failure::Error(Error::Linkage, message))
        }
    }
}

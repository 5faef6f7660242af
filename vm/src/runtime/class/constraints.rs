//! Loader constraints (JVMS 5.3.4). Where classes of two loaders exchange a value, both loaders must take its type's
//! name to mean the same class, whether they have loaded it yet or not.

#![forbid(unsafe_code)]

use crease_classfile::{FieldType, MethodDescriptor};
use rustc_hash::FxHashMap;

use super::link::Failure;
use super::{Body, Class, Field, Loader, Method, describe};
use crate::base::locks::{Lock, rank};
use crate::runtime::{Error, vm};

/// For one name, the groups of loaders that must agree.
#[derive(Default)]
struct Groups {
    group_of: FxHashMap<&'static Loader, usize>,
    /// By group: the class, once a member has loaded it.
    classes: Vec<Option<&'static Class>>,
}

/// By the name of a class.
#[derive(Default)]
pub(super) struct Constraints(Lock<rank::Constraints, FxHashMap<Box<str>, Groups>>);

impl Constraints {
    pub(super) fn forget_dead(&self) {
        self.0.lock().retain(|_, groups| {
            groups.forget_dead();
            !groups.group_of.is_empty()
        });
    }
}

impl Groups {
    /// Numbers the groups anew, which drops those that have no members left.
    fn forget_dead(&mut self) {
        self.group_of.retain(|loader, _| !loader.unit().is_dead());
        let before = std::mem::take(&mut self.classes);
        let mut new_numbers = vec![None; before.len()];
        for group in self.group_of.values_mut() {
            let class = before[*group].filter(|class| !class.is_dead());
            *group = *new_numbers[*group].get_or_insert_with(|| {
                self.classes.push(class);
                self.classes.len() - 1
            });
        }
    }

    fn group(&mut self, loader: &'static Loader, name: &str) -> usize {
        *self.group_of.entry(loader).or_insert_with(|| {
            self.classes.push(loader.loaded(name));
            self.classes.len() - 1
        })
    }

    /// `false` if the two disagree already.
    fn join(&mut self, name: &str, user: &'static Loader, provider: &'static Loader) -> bool {
        let is_alone = !self.group_of.contains_key(user);
        let from = self.group(user, name);
        let to = self.group(provider, name);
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
/// Returns the name of one on which their loaders disagree already.
fn impose(user: &Class, provider: &Class, descriptor: &'static str) -> Option<&'static str> {
    if user.loader == provider.loader {
        return None;
    }
    let types: Vec<FieldType<'static>> = match MethodDescriptor::parse(descriptor) {
        Ok(signature) => signature.parameters().chain([signature.return_type()]).collect(),
        Err(_) => FieldType::parse(descriptor).into_iter().collect(),
    };
    let elements = types.into_iter().filter_map(|ty| std::iter::successors(Some(ty), |ty| ty.component()).last());
    let names = elements.filter_map(|element| element.class_name()).filter(|name| !is_reserved(name));
    for name in names {
        let mut by_name = vm().classes.constraints.0.lock();
        if !by_name.entry(name.into()).or_default().join(name, user.loader, provider.loader) {
            return Some(name);
        }
    }
    None
}

/// The messages here are HotSpot's. Each ends by telling where the two classes are.
fn violation(message: String, first: &Class, second: &Class) -> Failure {
    let homes = format!("{}; {}", first.home_with_parent(), second.home_with_parent());
    Failure::Error(Error::Linkage, format!("loader constraint violation{message} ({homes})"))
}

pub(super) fn impose_on_field(user: &Class, field: &Field) -> Result<(), Failure> {
    let holder = field.class();
    let Some(name) = impose(user, holder, field.descriptor()) else { return Ok(()) };
    let ty = name.replace('/', ".");
    let message = format!(
        ": when resolving field \"{}\" of type {ty}, the class loader {} of the current class, {user}, and the class \
         loader {} for the field's defining {}, {holder}, have different Class objects for type {ty}",
        field.name(),
        user.loader,
        holder.loader,
        holder.kind()
    );
    Err(violation(message, user, holder))
}

pub(super) fn impose_on_call(user: &Class, named: &Class, method: &Method) -> Result<(), Failure> {
    let holder = method.class();
    let Some(name) = impose(user, holder, method.descriptor()) else { return Ok(()) };
    let message = format!(
        ": when resolving {} '{}' the class loader {} of the current class, {}, and the class loader {} for the \
         method's defining class, {}, have different Class objects for the type {name} used in the signature",
        if named.is_interface { "interface method" } else { "method" },
        describe(named, method.name(), method.descriptor()),
        user.loader,
        user.name,
        holder.loader,
        holder.name
    );
    Err(violation(message, user, holder))
}

/// Constrains the signatures of the methods that a class overrides or implements.
pub(super) fn impose_on_overrides(class: &'static Class) -> Result<(), Failure> {
    let Some(superclass) = class.superclass.filter(|_| !class.is_boot()) else { return Ok(()) };
    for (inherited, own) in superclass.vtable().zip(class.vtable()).filter(|(inherited, own)| inherited != own) {
        impose_on_override(class, own, inherited.class())?;
    }
    for declared in class.all_interfaces().flat_map(|interface| interface.methods).filter(|it| it.is_virtual()) {
        // A call that can only throw exchanges no values.
        let runs = |selected: &&Method| !matches!(selected.body, Body::Abstract | Body::Conflict);
        let Some(selected) = class.select(declared).filter(runs) else { continue };
        let holder = selected.class();
        let interface = declared.class();
        if holder == class && superclass.is_subtype_of(interface) {
            impose_on_override(class, selected, interface)?;
            continue;
        }
        let Some(name) = impose(holder, interface, declared.descriptor()) else { continue };
        let message = format!(
            " in interface itable initialization for class {class}: when selecting method '{declared}' the class \
             loader {} for super interface {interface}, and the class loader {} of the selected method's {}, \
             {holder} have different Class objects for the type {} used in the signature",
            interface.loader,
            holder.loader,
            holder.kind(),
            name.replace('/', ".")
        );
        return Err(violation(message, interface, holder));
    }
    Ok(())
}

fn impose_on_override(class: &Class, own: &Method, supertype: &Class) -> Result<(), Failure> {
    let Some(name) = impose(class, supertype, own.descriptor()) else { return Ok(()) };
    let message = format!(
        " for class {class}: when selecting overriding method '{own}' the class loader {} of the selected method's \
         type {class}, and the class loader {} for its super type {supertype} have different Class objects for the \
         type {} used in the signature",
        class.loader,
        supertype.loader,
        name.replace('/', ".")
    );
    Err(violation(message, class, supertype))
}

/// Runs `enter`, which makes `class` the meaning of its name in `loader`, unless a constraint forbids that.
pub(super) fn admit(
    loader: &'static Loader,
    class: &'static Class,
    enter: impl FnOnce() -> &'static Class,
) -> Result<&'static Class, Failure> {
    let mut by_name = vm().classes.constraints.0.lock();
    let group = by_name.get_mut(class.name).and_then(|groups| Some(&mut groups.classes[*groups.group_of.get(loader)?]));
    let Some(agreed) = group.filter(|_| loader.loaded(class.name).is_none()) else { return Ok(enter()) };
    match agreed.filter(|agreed| *agreed != class) {
        None => Ok(*agreed.insert(enter())),
        Some(other) => {
            let message = format!(
                "loader constraint violation: loader {loader} wants to load {} {class}. A different {} with the \
                 same name was previously loaded by {}. ({})",
                class.kind(),
                other.kind(),
                other.loader,
                other.home_with_parent()
            );
            Err(Failure::Error(Error::Linkage, message))
        }
    }
}

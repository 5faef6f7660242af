//! Nests: the classes that share their private members (JVMS 5.4.4).
#![forbid(unsafe_code)]

use super::Class;
use super::link::{ClassSource, Failure};
use crate::runtime::Result;
use crate::runtime::thread::Thread;

pub(super) struct Nest {
    pub(super) host: &'static Class,
    /// Why the class is its own host, although it names another.
    fault: Option<Box<str>>,
}

impl Class {
    pub(crate) fn nest_host(&'static self, thread: &mut Thread) -> Result<&'static Class> {
        self.find_nest(thread).map(|nest| nest.host).map_err(|failure| failure.throw(thread))
    }

    /// For a hidden class, whose attributes have no say.
    pub(super) fn join_nest(&self, host: &'static Class) {
        self.nest.get_or_init(|| Nest { host, fault: None });
    }

    /// What may explain why this class was refused a private member.
    pub(super) fn nest_fault(&self) -> Option<&str> {
        self.nest.get()?.fault.as_deref()
    }

    /// A class whose claim to a nest does not hold is its own host.
    pub(super) fn find_nest(&'static self, source: &mut impl ClassSource) -> Result<&'static Nest, Failure> {
        if let Some(nest) = self.nest.get() {
            return Ok(nest);
        }
        let Some(claimed) = self.file.and_then(|file| file.pool.class_name(file.nest_host().ok()??).ok()) else {
            return Ok(self.nest.get_or_init(|| Nest { host: self, fault: None }));
        };
        let host = match source.find(self.loader, claimed) {
            Ok(host) => self.membership_fault(host).map_or(Ok(host), Err),
            Err(failure) => {
                let cause = source.forgive(failure)?;
                Err(format!("Nest host resolution of {self} with host {claimed} failed: {cause}"))
            }
        };
        Ok(self.nest.get_or_init(|| match host {
            Ok(host) => Nest { host, fault: None },
            Err(fault) => Nest { host: self, fault: Some(fault.into()) },
        }))
    }

    fn membership_fault(&self, host: &Class) -> Option<String> {
        let reason = match host.file {
            _ if !host.shares_package_with(self) => "types are in different packages",
            None => "host is not an instance class",
            Some(file) => {
                let mut members = file.nest_members().into_iter().flatten();
                if members.any(|index| file.pool.class_name(index).is_ok_and(|member| member == self.name)) {
                    return None;
                }
                "current type is not listed as a nest member"
            }
        };
        let loader = self.loader;
        let host_loader = host.loader;
        Some(format!(
            "Type {self} (loader: {loader}) is not a nest member of type {host} (loader: {host_loader}): {reason}"
        ))
    }
}

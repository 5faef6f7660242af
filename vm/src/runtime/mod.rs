//! The Java runtime: loading, linking and initialising classes, threads and their locks, throwing, and what is known of
//! the JDK. It runs no Java itself, but asks the floors above through [`Engine`] and [`Natives`].

mod above;
mod allocate;
pub(crate) mod arraycopy;
pub(crate) mod backtrace;
pub(crate) mod call;
pub mod class;
pub(crate) mod collection;
pub(crate) mod compiled;
mod error;
pub(crate) mod invoke;
pub(crate) mod jdk;
mod out_of_memory;
pub mod profiler;
mod state;
pub(crate) mod thread;
pub(crate) mod unloading;

pub(crate) use above::{Engine, Natives, Stubs};
pub(crate) use error::{Error, Result, Thrown};
pub(crate) use state::{Vm, log, vm};

//! From what the user names to class files: the JDK, javac and its cache, class paths, projects and targets.

pub mod access;
pub mod bundled;
pub mod cache;
pub mod class;
pub mod class_path;
pub mod javac;
pub mod jdk;
pub mod load;
pub mod modules;
pub mod partial;
pub mod project;
pub mod source;
pub mod targets;

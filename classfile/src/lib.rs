//! Bytes to a checked model: class files (JVMS 17, chapter 4), their bytecode, and the JDK's module image.
//!
//! Parsing borrows from the input and is lazy. [`ClassFile::parse`] checks the file's outline and the constant
//! pool's cross-references; an attribute is decoded when it is asked for. [`ClassFile::check`] and
//! [`ClassFile::verify`] check the rest, for a class that is not trusted. No input causes a panic.
//!
//! This crate is internal to Crease, and its API is not stable.

#![forbid(unsafe_code)]

pub mod attributes;
pub mod bytecode;
mod check;
mod class;
pub mod descriptor;
mod error;
mod flags;
mod image;
pub mod mutf8;
pub mod ops;
mod pool;
mod reader;
mod source_map;
pub mod verify;

pub use attributes::{Attribute, Attributes, Code, ExceptionHandler};
pub use class::{ClassFile, Member, Version};
pub use descriptor::{BasicType, FieldType, MethodDescriptor};
pub use error::{Error, ErrorKind, Result};
pub use flags::AccessFlags;
pub use image::{Image, ImageError};
pub use pool::{Constant, ConstantPool, DynamicRef, MemberRef, ReferenceKind};
pub use source_map::{SourceLine, SourceMap};

//! Reads the declarations of IR text into a [`Table`]. A name must be declared before it is used, except in a body.
//!
//! | line | declares |
//! |---|---|
//! | `class NAME [final] [abstract] [extends CLASS] [implements CLASS…]` | a class; with a package, the boot loader's |
//! | `interface NAME` | |
//! | `field CLASS.NAME DESCRIPTOR [static] [final] [immutable] [stable] [= CONSTANT]` | |
//! | `method CLASS.NAME DESCRIPTOR [static] [abstract] [native] [forced] [excluded] [mounting] [linker] [{]` | a body ends at `}` |
//! | `object $NAME CLASS [FIELD=CONSTANT…] [CONSTANT…] [calls CLASS.METHOD]` | with its fields, elements or target |
//! | `site PC types CLASS=COUNT…`, `site PC branch TAKEN NOT_TAKEN`, `site PC trapped TRAP` | the profile at `@PC` |
//! | `site PC reads REGISTER…` | where the operands of the call at `@PC` are |
//! | `returns TYPE` | the result of the graph itself |
//!
//! `Object`, `String`, `Class`, the primitive types, and an array of each type are always there. Classes go by their
//! simple names. No two classes, no two fields, and no two methods of one class may share a name.

use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use crease_classfile::ops::Kind;
use crease_classfile::{BasicType, FieldType, MethodDescriptor};

use super::parse::{trap, value_type};
use super::table::{Field, Method, Object, Table};
use super::words::{lines, number};
use crate::ir::{BranchProfile, ClassId, Constant, FieldInfo, Linker, MethodId, MethodInfo, is_boxing, simple_name};

/// Every field has eight bytes of its own, from here on.
const FIRST_FIELD: u32 = 16;

pub(super) struct Parts {
    pub table: Table,
    pub declarations: String,
    /// The other lines.
    pub graph: String,
}

pub(super) fn read(text: &str) -> Result<Parts> {
    let mut parts = Parts { table: Table::new(), declarations: String::new(), graph: String::new() };
    let mut open_body: Option<MethodId> = None;
    for line in lines(text) {
        if let Some(method) = open_body {
            if line == "}" {
                open_body = None;
            } else {
                *parts.table.methods[method].body.get_or_insert_default() += &format!("{line}\n");
            }
        } else {
            // A descriptor has brackets in it, so only spaces separate a declaration's words.
            let words: Vec<&str> = line.split_whitespace().collect();
            if !parts.table.declare(&words).with_context(|| format!("in `{line}`"))? {
                parts.graph += &format!("{line}\n");
                continue;
            }
            if let ["method", .., "{"] = words[..] {
                open_body = parts.table.methods.keys().next_back();
            }
        }
        parts.declarations += &format!("{line}\n");
    }
    ensure!(open_body.is_none(), "a method's body has no `}}`");
    Ok(parts)
}

fn check_name(name: &str) -> Result<()> {
    let is_name =
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_$".contains(letter));
    ensure!(is_name, "`{name}` is not a name");
    Ok(())
}

fn check_flags(flags: &[&str], known: &[&str]) -> Result<()> {
    match flags.iter().find(|flag| !known.contains(flag)) {
        Some(unknown) => bail!("unknown word `{unknown}`"),
        None => Ok(()),
    }
}

/// The words before `keyword`, and those after it.
fn split_at_word<'a>(words: &'a [&'a str], keyword: &str) -> (&'a [&'a str], &'a [&'a str]) {
    match words.iter().position(|&word| word == keyword) {
        Some(index) => (&words[..index], &words[index + 1..]),
        None => (words, &[]),
    }
}

impl Table {
    /// Says whether the line is a declaration.
    fn declare(&mut self, words: &[&str]) -> Result<bool> {
        match *words {
            ["class", name, ref rest @ ..] => self.declare_class(name, rest, false)?,
            ["interface", name] => self.declare_class(name, &["abstract"], true)?,
            ["field", name, descriptor, ref rest @ ..] => self.declare_field(name, descriptor, rest)?,
            ["method", name, descriptor, ref flags @ ..] => self.declare_method(name, descriptor, flags)?,
            ["object", name, class, ref contents @ ..] => self.declare_object(name, class, contents)?,
            ["site", pc, ref facts @ ..] => self.declare_site(pc.parse()?, facts)?,
            ["returns", ty] => {
                let root = Rc::get_mut(&mut self.methods[self.root].info).expect("no graph has been read yet");
                root.result = value_type(ty)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn declare_class(&mut self, name: &str, rest: &[&str], is_interface: bool) -> Result<()> {
        let simple = simple_name(name);
        check_name(simple)?;
        ensure!(simple.starts_with(char::is_uppercase), "a class's name starts with a capital");
        ensure!(self.class_named(simple).is_err(), "there is a class `{simple}` already");
        let (rest, interfaces) = split_at_word(rest, "implements");
        let (flags, extended) = split_at_word(rest, "extends");
        check_flags(flags, &["final", "abstract"])?;
        let superclass = match *extended {
            [] => self.class_named("Object")?,
            [superclass] => self.class_named(superclass)?,
            _ => bail!("a class extends one other"),
        };
        let interfaces = interfaces.iter().map(|name| self.class_named(name)).collect::<Result<_>>()?;
        let mut info = Table::plain_class(name, Some(superclass));
        info.is_interface = is_interface;
        info.is_final = flags.contains(&"final");
        info.instance_size = info.instance_size.filter(|_| !flags.contains(&"abstract"));
        self.add_class(info, interfaces);
        Ok(())
    }

    /// `Class.member` as the class and the member's name.
    fn member<'a>(&self, name: &'a str) -> Result<(ClassId, &'a str)> {
        let (class, member) = name.split_once('.').context("expected CLASS.NAME")?;
        check_name(member)?;
        Ok((self.class_named(class)?, member))
    }

    fn declare_field(&mut self, name: &str, descriptor: &str, rest: &[&str]) -> Result<()> {
        let (class, name) = self.member(name)?;
        ensure!(self.field_named(name).is_err(), "there is a field `{name}` already");
        let (flags, value) = split_at_word(rest, "=");
        check_flags(flags, &["static", "final", "immutable", "stable"])?;
        let ty = FieldType::parse(descriptor)?.basic_type();
        ensure!(ty != BasicType::Void, "no field is void");
        let info = FieldInfo {
            class,
            name: name.to_owned().into(),
            descriptor: descriptor.to_owned().into(),
            offset: FIRST_FIELD + 8 * self.fields.len() as u32,
            is_static: flags.contains(&"static"),
            is_final: flags.contains(&"final") || flags.contains(&"immutable"),
            is_immutable: flags.contains(&"immutable"),
        };
        let value = value.first().map(|word| self.constant(word)).transpose()?;
        self.fields.push(Field { info: Rc::new(info), ty, is_stable: flags.contains(&"stable"), value });
        Ok(())
    }

    fn declare_method(&mut self, full_name: &str, descriptor: &str, flags: &[&str]) -> Result<()> {
        let (class, name) = self.member(full_name)?;
        ensure!(self.method_named(full_name).is_err(), "there is a method `{full_name}` already");
        check_flags(flags, &["static", "abstract", "native", "forced", "excluded", "mounting", "linker", "{"])?;
        let signature = MethodDescriptor::parse(descriptor)?;
        let is_static = flags.contains(&"static");
        let linker = if is_static { Linker::Member } else { Linker::Handle };
        let info = MethodInfo {
            parameters: Kind::of_arguments(descriptor, !is_static).iter().map(|&kind| kind.into()).collect(),
            result: signature.return_type().basic_type().into(),
            is_static,
            is_native: flags.contains(&"native"),
            is_abstract: flags.contains(&"abstract"),
            is_boxing: is_boxing(&self.classes[class].info.name, name, descriptor),
            forces_inlining: flags.contains(&"forced"),
            forbids_inlining: flags.contains(&"excluded"),
            changes_thread: flags.contains(&"mounting"),
            linker: flags.contains(&"linker").then_some(linker),
            ..Table::plain_method(class, name, descriptor)
        };
        self.methods.push(Method { info: Rc::new(info), body: None });
        Ok(())
    }

    fn declare_object(&mut self, name: &str, class: &str, rest: &[&str]) -> Result<()> {
        check_name(name.strip_prefix('$').context("an object's name starts with `$`")?)?;
        ensure!(self.object_named(name).is_err(), "there is an object `{name}` already");
        let (contents, target) = split_at_word(rest, "calls");
        let mut object = Object::new(name.to_owned(), self.class_named(class)?);
        object.target = target.first().map(|name| self.method_named(name)).transpose()?;
        for content in contents {
            match content.split_once('=') {
                Some((field, value)) => object.fields.push((self.field_named(field)?, self.constant(value)?)),
                None => object.elements.push(self.constant(content)?),
            }
        }
        self.objects.push(object);
        Ok(())
    }

    fn declare_site(&mut self, pc: u32, facts: &[&str]) -> Result<()> {
        let mut site = self.sites.remove(&pc).unwrap_or_default();
        match *facts {
            ["types", ref rows @ ..] => {
                for row in rows {
                    let (class, count) = row.split_once('=').context("expected CLASS=COUNT")?;
                    site.types.classes.push((self.class_named(class)?, count.parse()?));
                }
            }
            ["branch", taken, not_taken] => {
                site.branch = BranchProfile { taken: taken.parse()?, not_taken: not_taken.parse()? }
            }
            ["trapped", name] => site.traps.push(trap(name)?),
            ["reads", ref registers @ ..] => {
                for register in registers {
                    site.operands.push(number(register, 'r')? as u16);
                }
            }
            _ => bail!("expected `types`, `branch`, `trapped` or `reads`"),
        }
        self.sites.insert(pc, site);
        Ok(())
    }

    /// An integer, `null`, or an object.
    fn constant(&self, word: &str) -> Result<Constant> {
        match word.trim_end_matches('L').parse::<i64>() {
            Ok(number) => Ok(Constant::Bits(number as u64)),
            Err(_) if word == "null" => Ok(Constant::Bits(0)),
            Err(_) => self.object_named(word).map(Constant::Object),
        }
    }
}

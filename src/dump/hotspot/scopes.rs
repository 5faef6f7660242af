//! From the frames in HotSpot's comments to positions, and to the methods' outlines, which are read from class files.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use crease_classfile::Member;
use crease_jit::watch::{Inlining, MethodOutline, Position};

use super::print::Frame;
use crate::dump::methods::Method;
use crate::java::class::Class;
use crate::java::jdk::Jdk;
use crate::java::modules::Modules;
use crate::java::targets::Targets;

/// Those that HotSpot ran. Its JDK may be another than Crease's, with other lines and other bytecode.
pub struct Classes<'a> {
    targets: &'a Targets,
    jdk: &'a Jdk,
    modules: OnceCell<Option<Modules>>,
}

impl<'a> Classes<'a> {
    pub fn new(targets: &'a Targets, jdk: &'a Jdk) -> Classes<'a> {
        Classes { targets, jdk, modules: OnceCell::new() }
    }

    /// The class, and whether it is the JDK's. One that is hidden, or too new to be read, has only its name to show.
    fn find(&self, name: &str) -> (Option<&'static Class>, bool) {
        if let Ok(Some(class)) = self.targets.find(name) {
            return (Some(class), false);
        }
        let modules = self.modules.get_or_init(|| Modules::of(self.jdk).ok());
        (modules.as_ref().and_then(|modules| modules.class(name).ok()?), true)
    }
}

pub struct Scopes<'a> {
    classes: &'a Classes<'a>,
    found: BTreeMap<String, (Option<&'static Class>, bool)>,
    /// The class, the name and the descriptor of each of the `methods`.
    keys: Vec<(String, String, &'static str)>,
    pub methods: Vec<MethodOutline>,
    pub scopes: Vec<Inlining>,
}

impl<'a> Scopes<'a> {
    pub fn new(classes: &'a Classes<'a>, root: &Method) -> Scopes<'a> {
        let scopes = vec![Inlining { method: 0, caller: None }];
        let mut scopes = Scopes { classes, found: BTreeMap::new(), keys: Vec::new(), methods: Vec::new(), scopes };
        scopes.method(root.class.name(), root.member.name, |_, member| member.descriptor == root.member.descriptor);
        scopes
    }

    /// The frames are innermost first.
    pub fn position(&mut self, frames: &[Frame]) -> Option<Position> {
        let mut position = None;
        for frame in frames.iter().rev() {
            let scope = position.map_or(0, |call| self.scope(frame, call));
            position = Some(Position { scope, offset: frame.offset, line: frame.line });
        }
        position
    }

    /// The line of the bytecode's listing at a position, from its mnemonic on.
    pub fn bytecode_at(&self, at: Position) -> Option<&str> {
        let start = format!("{:6}: ", at.offset?);
        self.methods[self.scopes[at.scope].method].bytecode.lines().find_map(|line| line.strip_prefix(&start))
    }

    fn scope(&mut self, frame: &Frame, call: Position) -> usize {
        // A frame has no descriptor. Its line tells overloads apart, and failing that the call does.
        let called = self.bytecode_at(call).unwrap_or_default().to_owned();
        let method = self.method(&frame.class, &frame.method, |class, member| {
            let pool = &class.file.pool;
            let lines = member.code(pool).ok().flatten().and_then(|code| code.line_numbers(pool).ok());
            match frame.line {
                Some(line) => lines.unwrap_or_default().iter().any(|entry| entry.line == line),
                None => called.ends_with(member.descriptor),
            }
        });
        let known = self.scopes.iter().position(|scope| scope.method == method && scope.caller == Some(call));
        known.unwrap_or_else(|| {
            self.scopes.push(Inlining { method, caller: Some(call) });
            self.scopes.len() - 1
        })
    }

    fn method(&mut self, class_name: &str, name: &str, is_meant: impl Fn(&Class, &Member) -> bool) -> usize {
        let found = self.found.entry(class_name.to_owned()).or_insert_with(|| self.classes.find(class_name));
        let (class, is_in_jdk) = *found;
        let member =
            class.and_then(|class| class.file.methods.iter().find(|it| it.name == name && is_meant(class, it)));
        let key = (class_name.to_owned(), name.to_owned(), member.map_or("", |member| member.descriptor));
        if let Some(index) = self.keys.iter().position(|known| *known == key) {
            return index;
        }
        let code = class.zip(member).and_then(|(class, member)| member.code(&class.file.pool).ok()?);
        let mut outline = MethodOutline::read(class_name, name, class.map(|class| &class.file), code);
        let Classes { targets, jdk, .. } = self.classes;
        outline.jdk = (is_in_jdk && jdk.home != targets.jdk.home).then(|| jdk.home.clone());
        self.keys.push(key);
        self.methods.push(outline);
        self.methods.len() - 1
    }
}

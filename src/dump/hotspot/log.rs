//! What the log of `-XX:+LogCompilation` says of one method.
//!
//! It is nearly XML, with one tag on a line, but it is read while it grows and holds raw bytes of the program's strings.
//! The events of the run come first. As the JVM exits it adds each compiler's decisions, task by task.

use std::collections::{BTreeMap, BTreeSet};

use crease_jit::watch::{Host, Origin};

use super::names::unescape;
use crate::dump::methods::Method;
use crate::dump::view::MEASURING_LOOP;

#[derive(Default)]
pub struct Log {
    /// C2's compilations of it, in order.
    pub versions: Vec<Version>,
    /// The methods into which C2 inlined it.
    pub hosts: Vec<Host>,
    /// Whether any compiler has met it. A method that is seldom called leaves no trace.
    pub has_run: bool,
    /// Whether HotSpot has settled on C1's code for it, as it does for a getter.
    pub is_trivial: bool,
    /// Whether C2 has compiled a benchmark's measuring loop as a whole.
    pub has_compiled_loop: bool,
    /// Compilations are numbered as they are asked for. This is the last so far.
    pub last_task: u32,
    /// The last in which C2 compiled or inlined the method.
    pub last_use: Option<u32>,
    /// The last before a benchmark's first iteration.
    pub last_task_of_start: u32,
}

pub struct Version {
    id: u32,
    pub origin: Origin,
    pub print: String,
    /// Why it left for the interpreter, the last time that it did.
    trap: Option<String>,
    pub ending: Option<String>,
}

impl Log {
    pub fn parse(text: &str, method: &Method) -> Log {
        let code = method.member.code(&method.class.file.pool).ok().flatten();
        let mut reader = Reader {
            class: method.class.binary_name(),
            name: method.member.name,
            descriptor: method.member.descriptor,
            size: code.map_or(0, |code| code.bytes.len()).to_string(),
            ..Reader::default()
        };
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let Some(tag) = Tag::parse(line) else { continue };
            if tag.name == "print_nmethod" {
                let print: Vec<&str> = lines.by_ref().take_while(|line| *line != "</print_nmethod>").collect();
                if let Some(version) = reader.version(&tag) {
                    version.print = print.join("\n");
                }
            } else {
                reader.event(&tag);
                reader.decision(&tag);
            }
        }
        reader.log
    }

    /// Whether the program itself made the method hot, and not the JDK's start or a fixture.
    pub fn is_hot_in_program(&self) -> bool {
        self.last_use > Some(self.last_task_of_start)
    }

    pub fn has_lasting_code(&self) -> bool {
        self.versions.iter().any(|version| version.origin != Origin::Osr && version.ending.is_none())
    }

    /// The latest, with the whole method ahead of one of its loops.
    pub fn best(&self) -> Option<usize> {
        (0..self.versions.len()).max_by_key(|&index| self.versions[index].origin != Origin::Osr)
    }
}

#[derive(Default)]
struct Reader<'a> {
    class: String,
    name: &'a str,
    descriptor: &'a str,
    /// Of its bytecode. In a task, that is the simplest way to tell overloads apart.
    size: String,
    log: Log,
    /// The method of each of C2's other compilations, as `Class.method`, by its id.
    compiled: BTreeMap<u32, String>,
    task: Task,
}

/// A task numbers the classes and methods that it meets.
#[derive(Default)]
struct Task {
    id: u32,
    class_ids: BTreeSet<String>,
    method_ids: BTreeSet<String>,
}

impl Reader<'_> {
    fn is_about_it(&self, tag: &Tag) -> bool {
        tag.get("method") == format!("{} {} {}", self.class, self.name, self.descriptor)
    }

    fn declares_it(&self, tag: &Tag) -> bool {
        self.task.class_ids.contains(&tag.get("holder"))
            && tag.get("name") == self.name
            && tag.get("bytes") == self.size
    }

    fn version(&mut self, tag: &Tag) -> Option<&mut Version> {
        let id = tag.id();
        self.log.versions.iter_mut().find(|version| version.id == id)
    }

    fn event(&mut self, tag: &Tag) {
        match tag.name {
            "task_queued" => {
                self.log.has_run |= self.is_about_it(tag);
                self.log.last_task = self.log.last_task.max(tag.id());
            }
            "nmethod" if tag.get("compiler") == "c2" => self.installed(tag),
            "nmethod" => self.log.is_trivial |= self.is_about_it(tag) && tag.get("level") == "1",
            // Without a thread, it is a trap that a compiler has planted.
            "uncommon_trap" if !tag.get("thread").is_empty() => {
                if let Some(version) = self.version(tag) {
                    version.trap = Some(format!("an uncommon trap, {}", tag.get("reason")));
                }
            }
            "make_not_entrant" => {
                if let Some(version) = self.version(tag) {
                    // Only recent releases give a reason.
                    let reason = Some(tag.get("reason")).filter(|it| !it.is_empty() && it != "uncommon trap");
                    let reason = reason.or(version.trap.take());
                    version.ending = Some(reason.unwrap_or_else(|| "it was made not entrant".to_owned()));
                }
            }
            _ => {}
        }
    }

    fn installed(&mut self, tag: &Tag) {
        let id = tag.id();
        let origin = if tag.get("compile_kind") == "osr" { Origin::Osr } else { Origin::Hot };
        if self.is_about_it(tag) {
            self.log.versions.push(Version { id, origin, print: String::new(), trap: None, ending: None });
            self.log.last_use = self.log.last_use.max(Some(id));
            return;
        }
        let method = tag.get("method");
        let mut words = method.split(' ');
        let class = words.next().and_then(|class| class.rsplit('.').next()).unwrap_or_default();
        let name = words.next().unwrap_or_default();
        self.log.has_compiled_loop |= name == MEASURING_LOOP && origin == Origin::Hot;
        self.compiled.insert(id, format!("{class}.{name}"));
    }

    fn decision(&mut self, tag: &Tag) {
        match tag.name {
            "task" => self.task = Task { id: tag.id(), ..Task::default() },
            "klass" if tag.get("name") == self.class => _ = self.task.class_ids.insert(tag.get("id")),
            "method" if self.declares_it(tag) => _ = self.task.method_ids.insert(tag.get("id")),
            "parse" if self.task.method_ids.contains(&tag.get("method")) => {
                self.log.has_run = true;
                let Some(method) = self.compiled.get(&self.task.id).cloned() else { return };
                self.log.last_use = self.log.last_use.max(Some(self.task.id));
                let host = Host { method, location: None };
                if !self.log.hosts.contains(&host) {
                    self.log.hosts.push(host);
                }
            }
            _ => {}
        }
    }
}

struct Tag<'a> {
    name: &'a str,
    /// With a space before each.
    attributes: &'a str,
}

impl<'a> Tag<'a> {
    fn parse(line: &'a str) -> Option<Tag<'a>> {
        let inside = line.strip_prefix('<')?;
        let (name, attributes) = inside.split_at(inside.find(' ')?);
        Some(Tag { name, attributes })
    }

    /// Of the compilation that it is about.
    fn id(&self) -> u32 {
        self.get("compile_id").parse().unwrap_or(0)
    }

    /// Empty if it has no such attribute.
    fn get(&self, attribute: &str) -> String {
        let value = self.attributes.split_once(&format!(" {attribute}='")).and_then(|(_, rest)| rest.split_once('\''));
        value.map_or_else(String::new, |(value, _)| unescape(value))
    }
}

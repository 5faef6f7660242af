//! Gathers one compilation of a watched method as it happens.

use std::ops::Range;

use cranelift_entity::EntityRef;
use crease_classfile::bytecode::disassemble;
use crease_vm::class::{Dispatch, Method};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Namer, Names};
use super::{
    BlockOutline, Compilation, Inlining, Line, MethodOutline, Origin, Position, Remark, RemarkKind, Step, WatchedMethod,
};
use crate::ir::{Graph, Op, Pos, State, Value, method_name, source_file};

/// A line of a listing, in the graph's own terms.
#[derive(Default, PartialEq)]
pub(crate) struct Draft {
    pub text: String,
    pub pos: Option<Pos>,
    pub node: Option<Value>,
    /// Where an instruction is installed.
    pub code: Range<usize>,
}

/// What a remark is about.
pub(crate) enum Site {
    Node(Value, Pos),
    /// An instruction. The remark is void if no node is left of it.
    Surviving(Pos),
    Instruction(Pos),
    /// `File.java:line`.
    Line(String),
}

struct Note {
    kind: RemarkKind,
    pass: &'static str,
    rule: &'static str,
    site: Site,
    step: usize,
    message: String,
}

#[derive(Default)]
pub(crate) struct Recorder {
    pub shows_states: bool,
    pub clif: Vec<Draft>,
    pub asm: Vec<Draft>,
    steps: Vec<(&'static str, Vec<Draft>, Vec<BlockOutline>)>,
    folded: usize,
    notes: Vec<Note>,
    namer: Namer,
}

impl Recorder {
    pub fn new(shows_states: bool) -> Recorder {
        Recorder { shows_states, ..Recorder::default() }
    }

    pub fn note(&mut self, kind: RemarkKind, pass: &'static str, rule: &'static str, site: Site, message: String) {
        self.notes.push(Note { kind, pass, rule, site, step: self.steps.len(), message });
    }

    /// Keeps the graph as it is after the step `name`.
    pub fn step(&mut self, name: &'static str, graph: &Graph, ends_folds: bool) {
        self.namer.update(graph);
        let printed = graph.printed();
        let indices: FxHashMap<_, _> = printed.iter().enumerate().map(|(index, it)| (it.block, index)).collect();
        let (mut lines, mut blocks) = (Vec::new(), Vec::new());
        for block in printed {
            blocks.push(BlockOutline {
                name: block.block.to_string(),
                start: lines.len(),
                successors: block.successors.iter().map(|successor| indices[successor]).collect(),
                is_cold: graph.blocks[block.block].is_cold(),
            });
            lines.push(Draft { text: block.header, ..Draft::default() });
            for (node, text) in block.nodes {
                let draft = |text| Draft { text, pos: Some(graph[node].pos), node: Some(node), code: 0..0 };
                lines.push(draft(text));
                if self.shows_states {
                    lines.extend(graph.frames(graph[node].state).map(|frame| draft(self.frame_text(graph, frame))));
                }
            }
        }
        if ends_folds && self.folded == 0 {
            self.folded = self.steps.len();
        }
        let is_same = self.steps.iter().rfind(|step| !step.1.is_empty()).is_some_and(|last| last.1 == lines);
        self.steps.push(if is_same { (name, Vec::new(), Vec::new()) } else { (name, lines, blocks) });
    }

    fn frame_text(&mut self, graph: &Graph, frame: &State) -> String {
        let (method, registers) = (graph.method_at(frame.pos), graph.state_registers(frame.pos, frame.resume));
        let mut text = format!("      frame {}@{}", method_name(method), bytecode_offset(graph, frame.pos));
        for (register, &value) in registers.iter().zip(&frame.values) {
            let name = self.namer.locals.name(method, frame.pos.pc, register.index).unwrap_or("stack");
            text += &format!(" {name}={}", graph.operand(value, &|_| false));
        }
        text
    }

    pub fn finish(self, graph: &Graph, origin: Origin) -> Compilation {
        let mut writer = Writer { graph, names: self.namer.finish(), positions: FxHashMap::default() };
        let (mut methods, mut scopes) = (Vec::new(), Vec::new());
        for scope in graph.scopes.values() {
            let method = methods.iter().position(|&method| method == scope.method).unwrap_or_else(|| {
                methods.push(scope.method);
                methods.len() - 1
            });
            scopes.push(Inlining { method, caller: scope.caller.map(|pos| writer.position(pos)) });
        }
        let step =
            |(name, lines, blocks): (&str, _, _)| Step { name: name.to_owned(), lines: writer.ir(lines), blocks };
        let mut compilation = Compilation {
            origin,
            methods: methods.into_iter().map(outline).collect(),
            scopes,
            steps: self.steps.into_iter().map(step).collect(),
            folded: self.folded,
            clif: writer.lines(self.clif),
            asm: writer.lines(self.asm),
            remarks: Vec::new(),
            callees: callees(graph),
            profile: None,
        };
        let notes = still_true(self.notes, graph);
        compilation.remarks = notes.into_iter().map(|note| writer.remark(note, &compilation)).collect();
        compilation
    }
}

/// A fold meets a node in several walks, and may give up on it in one that a later pass overtakes. Of its remarks on
/// what was not done, only the last stands, and only while the instruction does.
fn still_true(mut notes: Vec<Note>, graph: &Graph) -> Vec<Note> {
    let nodes = graph.flow().order.into_iter().flat_map(|block| &graph.blocks[block].nodes);
    let surviving: FxHashSet<Pos> = nodes.map(|&node| graph[node].pos).collect();
    let mut seen = FxHashSet::default();
    notes.reverse();
    notes.retain(|note| match note.site {
        Site::Surviving(pos) => surviving.contains(&pos) && seen.insert((note.pass, note.rule, pos)),
        _ => true,
    });
    notes.reverse();
    notes
}

fn callees(graph: &Graph) -> Vec<WatchedMethod> {
    let nodes = graph.flow().order.into_iter().flat_map(|block| &graph.blocks[block].nodes);
    let callee = |&node: &Value| match graph[node].op {
        Op::Call(method, Dispatch::Direct) if method.code().is_some() => Some(WatchedMethod {
            class: method.class().name().to_owned(),
            name: method.name().to_owned(),
            descriptor: method.descriptor().to_owned(),
        }),
        _ => None,
    };
    nodes.filter_map(callee).collect()
}

fn bytecode_offset(graph: &Graph, pos: Pos) -> u16 {
    graph.method_at(pos).code().expect("it was built from its code").bytecode_offset(pos.pc)
}

fn outline(method: &'static Method) -> MethodOutline {
    let read = || {
        let (code, pool) = (method.bytecode()?, &method.class().file()?.pool);
        let lines: Vec<u16> = code.line_numbers(pool).ok()?.iter().map(|entry| entry.line).collect();
        Some((lines, disassemble(&code, pool).ok()?))
    };
    let (mut lines, bytecode) = read().unwrap_or_default();
    lines.sort_unstable();
    lines.dedup();
    let package = method.class().name().rsplit_once('/').map_or("", |(package, _)| package).to_owned();
    MethodOutline { name: method_name(method), package, file: source_file(method), lines, bytecode }
}

/// Turns the graph's terms into a reader's.
struct Writer<'a> {
    graph: &'a Graph,
    names: Names,
    /// Finding a line reads the method's whole table.
    positions: FxHashMap<Pos, Position>,
}

impl Writer<'_> {
    fn position(&mut self, pos: Pos) -> Position {
        *self.positions.entry(pos).or_insert_with(|| Position {
            scope: pos.scope.index(),
            offset: Some(bytecode_offset(self.graph, pos)),
            line: self.graph.method_at(pos).line_at(pos.pc),
        })
    }

    fn lines(&mut self, drafts: Vec<Draft>) -> Vec<Line> {
        let line = |Draft { text, pos, node, code }| Line {
            text,
            at: pos.map(|pos| self.position(pos)),
            value: node.map(|node| self.names.of(node)),
            samples: 0,
            code,
        };
        drafts.into_iter().map(line).collect()
    }

    fn ir(&mut self, mut drafts: Vec<Draft>) -> Vec<Line> {
        drafts.iter_mut().for_each(|draft| draft.text = self.names.apply(&draft.text));
        self.lines(drafts)
    }

    fn remark(&mut self, note: Note, compilation: &Compilation) -> Remark {
        let value = if let Site::Node(node, _) = note.site { Some(self.names.of(node)) } else { None };
        let (at, location) = match note.site {
            Site::Node(_, pos) | Site::Surviving(pos) | Site::Instruction(pos) => {
                let at = self.position(pos);
                (Some(at), compilation.location(at))
            }
            Site::Line(location) => (compilation.locate(&location), location),
        };
        let (pass, rule, message) = (note.pass.to_owned(), note.rule.to_owned(), self.names.apply(&note.message));
        Remark { kind: note.kind, pass, rule, location, at, value, step: note.step, message }
    }
}

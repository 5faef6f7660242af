//! Gathers one compilation of a watched method as it happens.

use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Namer, Names};
use super::{
    BlockOutline, Compilation, Inlining, Line, Origin, Position, Remark, RemarkKind, Sources, Step, Timing,
    WatchedMethod,
};
use crate::ir::{Dispatch, Graph, Op, Pos, State, Value};
use crate::passes::PASSES;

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
pub(crate) enum Subject {
    Node(Value, Pos),
    /// An instruction. The remark is void if no node is left of it.
    Surviving(Pos),
    Instruction(Pos),
}

struct Note {
    kind: RemarkKind,
    pass: &'static str,
    rule: &'static str,
    subject: Subject,
    step: usize,
    message: String,
}

/// The graph after a pass. It is empty if the pass left the graph as it was.
struct DraftStep {
    name: &'static str,
    lines: Vec<Draft>,
    blocks: Vec<BlockOutline>,
}

pub(crate) struct Recorder {
    sources: Rc<dyn Sources>,
    pub shows_states: bool,
    /// Keeps only the graph as built, folded and final, with no CLIF and no times of passes.
    pub is_brief: bool,
    pub clif: Vec<Draft>,
    pub asm: Vec<Draft>,
    steps: Vec<DraftStep>,
    times: Vec<Timing>,
    folded: usize,
    notes: Vec<Note>,
    namer: Namer,
}

impl Recorder {
    pub fn new(sources: Rc<dyn Sources>, shows_states: bool) -> Recorder {
        Recorder {
            sources,
            shows_states,
            is_brief: false,
            clif: Vec::new(),
            asm: Vec::new(),
            steps: Vec::new(),
            times: Vec::new(),
            folded: 0,
            notes: Vec::new(),
            namer: Namer::default(),
        }
    }

    pub fn time(&mut self, name: &str, time: Duration) {
        self.times.push(Timing { name: name.to_owned(), microseconds: time.as_micros() as u64 });
    }

    pub fn note(
        &mut self,
        kind: RemarkKind,
        pass: &'static str,
        rule: &'static str,
        subject: Subject,
        message: String,
    ) {
        self.notes.push(Note { kind, pass, rule, subject, step: self.steps.len(), message });
    }

    /// Keeps the graph as it is after the step `name`.
    pub fn step(&mut self, name: &'static str, graph: &Graph, ends_folds: bool) {
        self.namer.update(graph, &*self.sources);
        let name = match self.is_brief {
            false => name,
            true if self.steps.is_empty() => name,
            true if ends_folds && self.folded == 0 => "folded",
            true if PASSES.last().is_some_and(|last| last.name == name) => "final",
            true => return,
        };
        let printed = graph.printed();
        let indices: FxHashMap<_, _> = printed.iter().enumerate().map(|(index, it)| (it.block, index)).collect();
        let mut lines = Vec::new();
        let mut blocks = Vec::new();
        for block in printed {
            blocks.push(BlockOutline {
                name: block.block.to_string(),
                start: lines.len(),
                successors: block.successors.iter().map(|successor| indices[successor]).collect(),
                is_cold: graph.blocks[block.block].is_cold(),
                frequency: graph.blocks[block.block].frequency.min(f32::MAX),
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
        if self.steps.iter().rfind(|step| !step.lines.is_empty()).is_some_and(|last| last.lines == lines) {
            lines.clear();
            blocks.clear();
        }
        self.steps.push(DraftStep { name, lines, blocks });
    }

    fn frame_text(&self, graph: &Graph, frame: &State) -> String {
        let site = graph.site(frame.pos);
        let mut text =
            format!("      frame {}@{}", graph.view().method_name(site.method), self.sources.bytecode_offset(site));
        for register in &frame.registers {
            let name = self.sources.local_name(site, register.index).unwrap_or("stack");
            text += &format!(" {name}={}", graph.operand(register.value, &|_| false));
        }
        for locked in frame.locks.iter().filter_map(|&register| frame.register(register)) {
            text += &format!("; holds {}", graph.operand(locked, &|_| false));
        }
        for object in &frame.objects {
            text += &format!("; {}", graph.removed_object_text(object));
        }
        text
    }

    pub fn finish(self, graph: &Graph, origin: Origin) -> Compilation {
        let sources = &*self.sources;
        let mut writer = Writer { graph, sources, names: self.namer.finish(), positions: FxHashMap::default() };
        let mut methods = Vec::new();
        let mut scopes = Vec::new();
        for scope in graph.scopes.values() {
            let method = methods.iter().position(|&method| method == scope.method).unwrap_or_else(|| {
                methods.push(scope.method);
                methods.len() - 1
            });
            scopes.push(Inlining { method, caller: scope.caller.map(|pos| writer.position(pos)) });
        }
        let step = |DraftStep { name, lines, blocks }| Step { name: name.to_owned(), lines: writer.ir(lines), blocks };
        let mut compilation = Compilation {
            compiler: "Crease".to_owned(),
            origin,
            methods: methods.into_iter().map(|method| sources.outline(method)).collect(),
            scopes,
            steps: self.steps.into_iter().map(step).collect(),
            folded: self.folded,
            clif: writer.lines(self.clif),
            asm: writer.lines(self.asm),
            remarks: Vec::new(),
            callees: callees(graph, sources),
            profile: None,
            times: self.times,
            dependencies: sources.dependencies(),
            history: Default::default(),
        };
        let notes = still_true(self.notes, graph);
        compilation.remarks = notes.into_iter().map(|note| writer.remark(note, &compilation)).collect();
        compilation.separate_inline_functions();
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
    notes.retain(|note| match note.subject {
        Subject::Surviving(pos) => surviving.contains(&pos) && seen.insert((note.pass, note.rule, pos)),
        _ => true,
    });
    notes.reverse();
    notes
}

fn callees(graph: &Graph, sources: &dyn Sources) -> Vec<WatchedMethod> {
    let nodes = graph.flow().order.into_iter().flat_map(|block| &graph.blocks[block].nodes);
    let callee = |&node: &Value| match graph[node].op {
        Op::Call(method, Dispatch::Direct) if sources.has_bytecode(method) => {
            let method = graph.view.method(method);
            let class = graph.view.class(method.class).name.to_string();
            Some(WatchedMethod { class, name: method.name.to_string(), descriptor: method.descriptor.to_string() })
        }
        _ => None,
    };
    nodes.filter_map(callee).collect()
}

/// Turns the graph's terms into a reader's.
struct Writer<'a> {
    graph: &'a Graph,
    sources: &'a dyn Sources,
    names: Names,
    /// Finding a line reads the method's whole table.
    positions: FxHashMap<Pos, Position>,
}

impl Writer<'_> {
    fn position(&mut self, pos: Pos) -> Position {
        *self.positions.entry(pos).or_insert_with(|| Position {
            scope: pos.scope.index(),
            offset: Some(self.sources.bytecode_offset(self.graph.site(pos))),
            line: self.sources.line(self.graph.site(pos)),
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
        for draft in &mut drafts {
            draft.text = self.names.apply(&draft.text);
        }
        self.lines(drafts)
    }

    fn remark(&mut self, note: Note, compilation: &Compilation) -> Remark {
        let value = if let Subject::Node(node, _) = note.subject { Some(self.names.of(node)) } else { None };
        let (Subject::Node(_, pos) | Subject::Surviving(pos) | Subject::Instruction(pos)) = note.subject;
        let at = self.position(pos);
        Remark {
            kind: note.kind,
            pass: note.pass.to_owned(),
            rule: note.rule.to_owned(),
            location: compilation.location(at),
            at: Some(at),
            value,
            step: note.step,
            message: self.names.apply(&note.message),
        }
    }
}

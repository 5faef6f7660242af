//! One method's data on the page. `method.js` declares these types again.

use std::borrow::Cow;

use crease_jit::watch::{self, Compilation, Line, RemarkKind, Step};
use serde::Serialize;
use similar::ChangeTag;

use super::places::{self, Place, Places, Scopes};
use super::samples::Samples;
use crate::dump::profile::Shares;
use crate::dump::sources::Sources;
use crate::dump::{Dumped, diff, history, view};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Method<'a> {
    /// Why it was compiled, and what else became of the method. A line that starts with a space is a detail.
    history: Vec<String>,
    /// Where the time went, in percent. Empty without a profile.
    shares: Vec<(String, f64)>,
    /// The compilation's methods, then those that only C2 inlined.
    outlines: Vec<Outline<'a>>,
    /// How many of them are the compilation's.
    own_outlines: usize,
    /// The graph as built, then after each pass that changed it.
    graphs: Vec<Graph<'a>>,
    folded: usize,
    clif: Vec<Row<'a>>,
    assemblies: Vec<Assembly<'a>>,
    remarks: Vec<Remark<'a>>,
    places: Vec<Place>,
}

/// A text, an index of the places, an IR node and a percent. Rows are most of a page, so their fields have no names.
#[derive(Serialize)]
struct Row<'a>(Cow<'a, str>, Option<usize>, Option<&'a str>, Option<f64>);

#[derive(Serialize)]
struct Outline<'a> {
    name: &'a str,
    file: &'a str,
    /// Those with code.
    lines: &'a [u16],
    source: Vec<Row<'a>>,
    bytecode: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Graph<'a> {
    pass: &'a str,
    step: usize,
    /// With those that the pass removed.
    rows: Vec<Row<'a>>,
    /// Indices of the rows.
    added: Vec<usize>,
    removed: Vec<usize>,
    /// Each one's name, first row, successors, and whether it is cold.
    blocks: Vec<(&'a str, usize, &'a [usize], bool)>,
}

#[derive(Serialize)]
struct Assembly<'a> {
    compiler: &'a str,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Remark<'a> {
    kind: RemarkKind,
    location: &'a str,
    pass: &'a str,
    rule: &'a str,
    step: usize,
    row: Row<'a>,
}

/// How much a stage of the IR says of the stage before it.
#[derive(Clone, Copy)]
pub enum Stages {
    WithChanges,
    /// For stages that are many passes apart. Comparing those is slow, and would mark most rows.
    Plain,
}

impl<'a> Method<'a> {
    pub fn new(dump: &Dumped<'a>, stages: Stages) -> Method<'a> {
        let Dumped { compilation, hotspot, sources, .. } = *dump;
        let mut places = Places::default();
        let numbers: Vec<usize> = (0..compilation.methods.len()).collect();
        let mut writer = Writer::new(compilation, &numbers, &mut places);
        let summary = writer.shares.as_ref().map(Shares::summary).unwrap_or_default();
        let mut method = Method {
            history: history(dump),
            shares: summary.into_iter().map(|(name, percent)| (name.to_owned(), percent)).collect(),
            outlines: numbers.iter().map(|&index| writer.outline(index, index, sources)).collect(),
            own_outlines: numbers.len(),
            graphs: writer.graphs(stages),
            folded: compilation.folded,
            clif: writer.rows(&compilation.clif),
            assemblies: vec![writer.assembly()],
            remarks: compilation.remarks.iter().map(|remark| writer.remark(remark)).collect(),
            places: Vec::new(),
        };
        if let Some(hotspot) = hotspot {
            let numbers = places::match_outlines(&compilation.methods, &hotspot.methods);
            let mut writer = Writer::new(hotspot, &numbers, &mut places);
            for (index, &number) in numbers.iter().enumerate() {
                if number == method.outlines.len() {
                    method.outlines.push(writer.outline(index, number, sources));
                }
            }
            method.assemblies.push(writer.assembly());
        }
        method.places = places.all;
        method
    }
}

/// Turns one compilation's lines into rows.
struct Writer<'a, 'p> {
    compilation: &'a Compilation,
    shares: Option<Shares<'a>>,
    samples: Samples<'a>,
    scopes: Scopes,
    places: &'p mut Places,
}

impl<'a, 'p> Writer<'a, 'p> {
    fn new(compilation: &'a Compilation, outlines: &[usize], places: &'p mut Places) -> Writer<'a, 'p> {
        let scopes = places.scopes(compilation, outlines);
        Writer { compilation, shares: Shares::of(compilation), samples: Samples::of(compilation), scopes, places }
    }

    fn row(&mut self, line: &'a Line, samples: u32) -> Row<'a> {
        let place = line.at.map(|at| self.places.in_code(&self.scopes, at));
        Row(Cow::Borrowed(&line.text), place, line.value.as_deref(), self.percent(samples))
    }

    fn percent(&self, samples: u32) -> Option<f64> {
        self.shares.as_ref()?.percent(samples)
    }

    fn rows(&mut self, lines: &'a [Line]) -> Vec<Row<'a>> {
        lines.iter().map(|line| self.row(line, line.samples)).collect()
    }

    fn assembly(&mut self) -> Assembly<'a> {
        Assembly { compiler: &self.compilation.compiler, rows: self.rows(&self.compilation.asm) }
    }

    /// `index` is the method's in the compilation, and `number` its number on the page.
    fn outline(&mut self, index: usize, number: usize, sources: &'a Sources) -> Outline<'a> {
        let method = &self.compilation.methods[index];
        let mut source = Vec::new();
        for (line, text) in sources.of_method(method) {
            let place = self.places.in_outline(number, None, Some(line));
            let percent = self.shares.as_ref().and_then(|shares| shares.of_line(index, line));
            source.push(Row(Cow::Borrowed(text), Some(place), None, percent));
        }
        let scope = self.compilation.scopes.iter().position(|scope| scope.method == index);
        let mut bytecode = Vec::new();
        for line in scope.map(|scope| view::bytecode(self.compilation, scope)).unwrap_or_default() {
            let place = line.at.map(|at| self.places.in_outline(number, at.offset, at.line));
            let samples = line.at.and_then(|at| at.offset).map_or(0, |offset| self.samples.of_bytecode(index, offset));
            bytecode.push(Row(Cow::Owned(without_packages(line.text)), place, None, self.percent(samples)));
        }
        Outline { name: &method.name, file: &method.file, lines: &method.lines, source, bytecode }
    }

    fn graphs(&mut self, stages: Stages) -> Vec<Graph<'a>> {
        let steps = &self.compilation.steps;
        let plain_count = match stages {
            Stages::WithChanges => 1,
            Stages::Plain => steps.len(),
        };
        let mut graphs = Vec::new();
        for (index, step) in steps.iter().enumerate().take(plain_count).filter(|(_, step)| !step.lines.is_empty()) {
            graphs.push(self.graph(index, step, step.lines.iter().map(|line| (ChangeTag::Equal, line)).collect()));
        }
        if let Stages::WithChanges = stages {
            graphs.extend(diff::changes(self.compilation).map(|it| self.graph(it.index, it.step, it.lines)));
        }
        graphs
    }

    fn graph(&mut self, index: usize, step: &'a Step, lines: Vec<(ChangeTag, &'a Line)>) -> Graph<'a> {
        let mut rows = Vec::with_capacity(lines.len());
        let mut added = Vec::new();
        let mut removed = Vec::new();
        // The row of each of the step's own lines.
        let mut kept = Vec::new();
        for (tag, line) in lines {
            if tag == ChangeTag::Delete {
                removed.push(rows.len());
                rows.push(self.row(line, 0));
                continue;
            }
            if tag == ChangeTag::Insert {
                added.push(rows.len());
            }
            kept.push(rows.len());
            rows.push(self.row(line, line.value.as_deref().map_or(0, |node| self.samples.of_node(node))));
        }
        let blocks = step.blocks.iter().map(|it| (it.name.as_str(), kept[it.start], &it.successors[..], it.is_cold));
        Graph { pass: &step.name, step: index, rows, added, removed, blocks: blocks.collect() }
    }

    fn remark(&mut self, remark: &'a watch::Remark) -> Remark<'a> {
        let place = remark.at.map(|at| self.places.in_code(&self.scopes, at));
        Remark {
            kind: remark.kind,
            location: &remark.location,
            pass: &remark.pass,
            rule: &remark.rule,
            step: remark.step,
            row: Row(Cow::Borrowed(&remark.message), place, remark.value.as_deref(), None),
        }
    }
}

/// A member's class is known by its last word, and the pane is narrow.
fn without_packages(instruction: String) -> String {
    match instruction.rsplit_once(' ') {
        Some((head, operand)) if !instruction.contains('"') => {
            let member = operand.split(':').next().unwrap_or_default();
            format!("{head} {}", member.rsplit('/').next().unwrap_or_default())
        }
        _ => instruction,
    }
}

fn history(dump: &Dumped) -> Vec<String> {
    let mut lines = history::describe(dump.compilation);
    if let Some(hotspot) = dump.hotspot {
        let mut theirs = history::describe(hotspot);
        theirs[0] = format!("{}: {}", hotspot.compiler, theirs[0]);
        lines.extend(theirs);
    }
    lines
}

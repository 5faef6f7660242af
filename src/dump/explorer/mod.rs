//! The explorer: one offline page that shows a compilation's stages side by side. This module makes its data, whose
//! types `explorer.js` declares again.

mod graph;
pub mod overview;

use std::collections::BTreeMap;

use crease_jit::watch::{Line, Position, Remark, Step};
use serde::Serialize;
use serde_json::{Value, json};
use similar::ChangeTag;

use super::profile::Shares;
use super::{Dumped, diff, view};

#[derive(Default, Serialize)]
struct Row {
    text: String,
    /// An index of the places.
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    /// `added`, `removed` or `heading`.
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    percent: Option<f64>,
}

pub fn page(dumps: &[Dumped], _overview: Option<&overview::Overview>) -> String {
    // With no `<` in it, no text in the data can end its element.
    let data = dumps.iter().map(|dump| Page::new(dump).data()).collect::<Value>().to_string().replace('<', "\\u003c");
    let script = [include_str!("listing.js"), include_str!("graph.js"), include_str!("explorer.js")].concat();
    format!(include_str!("page.html"), style = include_str!("explorer.css"), script = script, data = data)
}

/// A member's class is known by its last word, and the column is narrow.
fn without_packages(instruction: &str) -> String {
    match instruction.rsplit_once(' ') {
        Some((head, operand)) if !instruction.contains('"') => {
            let member = operand.split(':').next().unwrap_or_default();
            format!("{head} {}", member.rsplit('/').next().unwrap_or_default())
        }
        _ => instruction.to_owned(),
    }
}

struct Page<'a> {
    dump: &'a Dumped<'a>,
    shares: Option<Shares<'a>>,
    /// The number of each position, as a scope, a bytecode offset and a line.
    numbers: BTreeMap<(usize, Option<u16>, Option<u16>), usize>,
    places: Vec<Value>,
    shapes: Vec<Vec<&'a [usize]>>,
}

impl<'a> Page<'a> {
    fn new(dump: &'a Dumped<'a>) -> Page<'a> {
        Page {
            dump,
            shares: Shares::of(dump.compilation),
            numbers: BTreeMap::new(),
            places: Vec::new(),
            shapes: Vec::new(),
        }
    }

    fn data(mut self) -> Value {
        let compilation = self.dump.compilation;
        let mut columns = vec![self.by_method("source", Page::source), self.by_method("bytecode", Page::bytecode)];
        let built = &compilation.steps[0];
        columns.push(self.ir(0, built, built.lines.iter().map(|line| (ChangeTag::Equal, line)).collect()));
        columns.extend(diff::changes(compilation).map(|change| self.ir(change.index, change.step, change.lines)));
        for (kind, lines) in [("clif", &compilation.clif), ("asm", &compilation.asm)] {
            let rows: Vec<Row> = lines.iter().map(|line| self.row(line)).collect();
            columns.push(json!({ "kind": kind, "title": kind, "rows": rows }));
        }
        let remarks: Vec<Value> = compilation.remarks.iter().map(|remark| self.remark(remark)).collect();
        json!({
            "name": self.dump.name,
            "origin": view::origin(compilation),
            "profile": self.shares.as_ref().map(Shares::summary),
            "columns": columns,
            "remarks": remarks,
            "places": self.places,
            "layouts": self.shapes.iter().map(|shape| graph::lay_out(shape)).collect::<Vec<_>>(),
        })
    }

    fn place(&mut self, at: Position) -> usize {
        if let Some(&number) = self.numbers.get(&(at.scope, at.offset, at.line)) {
            return number;
        }
        let (compilation, scope) = (self.dump.compilation, &self.dump.compilation.scopes[at.scope]);
        let caller = scope.caller.map(|caller| self.place(caller));
        self.places.push(json!({
            "method": scope.method,
            "offset": at.offset,
            "line": at.line,
            "caller": caller,
            "label": compilation.location(at),
        }));
        self.numbers.insert((at.scope, at.offset, at.line), self.places.len() - 1);
        self.places.len() - 1
    }

    fn row(&mut self, line: &Line) -> Row {
        Row {
            text: line.text.clone(),
            at: line.at.map(|at| self.place(at)),
            value: line.value.clone(),
            mark: None,
            percent: self.shares.as_ref().and_then(|shares| shares.percent(line.samples)),
        }
    }

    /// A column with a part for the compiled method and for each inlined one. `rows` is given its first scope.
    fn by_method(&mut self, kind: &str, rows: fn(&mut Self, usize) -> Vec<Row>) -> Value {
        let (compilation, mut all) = (self.dump.compilation, Vec::new());
        for (index, method) in compilation.methods.iter().enumerate() {
            let scope = compilation.scopes.iter().position(|scope| scope.method == index).expect("it has a scope");
            let text = format!("{}, {} {}", method.name, if index == 0 { "in" } else { "inlined from" }, method.file);
            all.push(Row { text, mark: Some("heading"), ..Row::default() });
            all.extend(rows(self, scope));
        }
        json!({ "kind": kind, "title": kind, "rows": all })
    }

    fn source(&mut self, scope: usize) -> Vec<Row> {
        let Dumped { compilation, sources, .. } = *self.dump;
        let method = compilation.scopes[scope].method;
        let row = |(number, text): (u16, &str)| Row {
            text: format!("{number:4}  {text}"),
            at: Some(self.place(Position { scope, offset: None, line: Some(number) })),
            percent: self.shares.as_ref().and_then(|shares| shares.of_line(method, number)),
            ..Row::default()
        };
        sources.of_method(&compilation.methods[method]).into_iter().map(row).collect()
    }

    fn bytecode(&mut self, scope: usize) -> Vec<Row> {
        let lines = view::bytecode(self.dump.compilation, scope);
        lines.iter().map(|line| Row { text: without_packages(&line.text), ..self.row(line) }).collect()
    }

    fn ir(&mut self, index: usize, step: &'a Step, lines: Vec<(ChangeTag, &Line)>) -> Value {
        let (mut rows, mut kept) = (Vec::new(), Vec::new());
        for (tag, line) in lines {
            let mark = match tag {
                ChangeTag::Equal => None,
                ChangeTag::Insert => Some("added"),
                ChangeTag::Delete => Some("removed"),
            };
            kept.extend((tag != ChangeTag::Delete).then_some(rows.len()));
            rows.push(Row { mark, ..self.row(line) });
        }
        let blocks =
            step.blocks.iter().map(|it| json!({ "name": it.name, "start": kept[it.start], "isCold": it.is_cold }));
        let shape = graph::shape(step);
        let layout = self.shapes.iter().position(|earlier| *earlier == shape).unwrap_or_else(|| {
            self.shapes.push(shape);
            self.shapes.len() - 1
        });
        let title = if index == 0 { "ir" } else { &step.name };
        json!({ "kind": "ir", "title": title, "rows": rows, "step": index, "blocks": blocks.collect::<Value>(), "layout": layout })
    }

    fn remark(&mut self, remark: &Remark) -> Value {
        json!({
            "text": remark.message,
            "at": remark.at.map(|at| self.place(at)),
            "value": remark.value,
            "mark": remark.kind,
            "cells": [remark.location, format!("{}:{}", remark.pass, remark.rule)],
            "step": remark.step,
        })
    }
}

//! The first columns of a table, which say what each row is.
//!
//! A few short names and parameters each get a column. A project has too many for that, so its rows are grouped under
//! their class, or under their benchmark if it has several sets of parameters. A row names only what varies in its group.

use std::collections::{BTreeMap, BTreeSet};

use console::measure_text_width;

use super::document::{Column, Entry, Line, LineKind};
use super::figures;

/// Past this many characters, the columns would push the figures off a screen.
const WIDEST_COLUMNS: usize = 64;
const LONGEST_VALUE: usize = 120;

/// A benchmark's full name, and the values of its parameters.
pub struct Subject<'a> {
    pub name: &'a str,
    pub params: BTreeMap<&'a str, &'a str>,
}

pub struct Labels {
    /// The parameters that have a column.
    params: Vec<String>,
    rows: Vec<Label>,
}

struct Label {
    /// For the first row of a group.
    heading: Option<String>,
    texts: Vec<String>,
}

/// A row, as part of a class's group or of its benchmark's.
struct Member<'a> {
    group: &'a str,
    /// Empty in its benchmark's group.
    method: &'a str,
    params: &'a BTreeMap<&'a str, &'a str>,
}

impl Labels {
    pub fn of(subjects: &[Subject]) -> Labels {
        let names = figures::short_names(subjects.iter().map(|subject| subject.name));
        let mut widths = BTreeMap::<&str, usize>::new();
        for (&name, value) in subjects.iter().flat_map(|subject| &subject.params) {
            let width = widths.entry(name).or_insert(name.len() + "()".len());
            *width = measure_text_width(value).max(*width);
        }
        let widest_name = names.iter().map(|name| measure_text_width(name)).max().unwrap_or(0);
        if widest_name + widths.values().map(|width| width + 2).sum::<usize>() > WIDEST_COLUMNS {
            return Labels::grouped(subjects, &names);
        }
        let label = |(subject, name): (&Subject, &str)| {
            let values = widths.keys().map(|param| subject.params.get(param).copied().unwrap_or_default());
            Label { heading: None, texts: [name].into_iter().chain(values).map(str::to_owned).collect() }
        };
        let rows = subjects.iter().zip(names).map(label).collect();
        Labels { params: widths.into_keys().map(str::to_owned).collect(), rows }
    }

    fn grouped(subjects: &[Subject], names: &[&str]) -> Labels {
        let mut params_of = BTreeMap::<&str, BTreeSet<_>>::new();
        for subject in subjects {
            params_of.entry(subject.name).or_default().insert(&subject.params);
        }
        let mut members = Vec::new();
        for (subject, &name) in subjects.iter().zip(names) {
            let has_own_group = params_of[subject.name].len() > 1;
            let (group, method) = name.rsplit_once('.').filter(|_| !has_own_group).unwrap_or((name, ""));
            members.push(Member { group, method, params: &subject.params });
        }

        let mut rows = Vec::new();
        for group in members.chunk_by(|first, second| first.group == second.group) {
            let mut constant = group[0].params.clone();
            constant.retain(|name, value| group.iter().all(|member| member.params.get(name) == Some(value)));
            let mut heading = Some(with_params(group[0].group, constant.clone()));
            for member in group {
                let mut varying = member.params.clone();
                varying.retain(|name, _| !constant.contains_key(name));
                rows.push(Label { heading: heading.take(), texts: vec![with_params(member.method, varying)] });
            }
        }
        Labels { params: Vec::new(), rows }
    }

    pub fn columns(&self) -> Vec<Column> {
        let params = self.params.iter().map(|name| Column::names(format!("({name})")));
        [Column::names("Benchmark")].into_iter().chain(params).collect()
    }

    /// The line to put before this row, if it starts a group.
    pub fn heading(&self, row: usize) -> Option<Line> {
        let heading = self.rows[row].heading.as_ref()?;
        Some(Line { kind: LineKind::Group, entries: vec![Entry::text(heading)] })
    }

    pub fn entries(&self, row: usize) -> Vec<Entry> {
        self.rows[row].texts.iter().map(Entry::text).collect()
    }

    /// For a line that is no benchmark's.
    pub fn other(&self, text: &str) -> Vec<Entry> {
        let mut entries = vec![Entry::text(text)];
        entries.resize(1 + self.params.len(), Entry::default());
        entries
    }
}

pub fn with_params<'a>(name: &str, params: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let params: String = params.into_iter().map(|(param, value)| format!(" {param}={}", abridged(value))).collect();
    format!("{name}{params}").trim_start().to_owned()
}

/// Both ends of a very long value, and its length.
fn abridged(value: &str) -> String {
    const KEPT: usize = 40;
    let letters: Vec<char> = value.chars().collect();
    if letters.len() <= LONGEST_VALUE {
        return value.to_owned();
    }
    let start = String::from_iter(&letters[..KEPT]);
    let end = String::from_iter(&letters[letters.len() - KEPT..]);
    format!("{start}…{end} ({} characters)", letters.len())
}

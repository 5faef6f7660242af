//! Fits a group's assertions to the lines of a listing.
//!
//! Each assertion takes the first line that matches it. Only one that binds a name, or that may match in any order, is
//! tried on later lines when the rest then fail; a `CHECK-NEXT` also moves the `CHECK` above it on. A `CHECK-NOT` never
//! moves anything, or it could be dodged.

use std::ops::Range;

use super::parse::{Assertion, Kind};
use super::pattern::Bindings;

/// Bounds the search, which many interchangeable assertions would make exponential.
const MOST_ATTEMPTS: usize = 20_000;

pub struct Failure {
    pub assertion: usize,
    /// Where the search began, or the line that should not be there.
    pub line: usize,
    pub reason: &'static str,
}

pub fn check(assertions: &[Assertion], lines: &[&str]) -> Result<(), Failure> {
    let mut search = Search { assertions, lines, taken: Vec::new(), attempts: 0, furthest: None };
    let Some(bindings) = search.fit(0, &Bindings::new()) else {
        let failure = search.furthest.expect("a search that fails says why");
        let reason = "gave up, with too many ways to match; make the assertions more specific";
        return Err(if search.attempts > MOST_ATTEMPTS { Failure { reason, ..failure } } else { failure });
    };
    for (index, assertion) in assertions.iter().enumerate().filter(|(_, assertion)| assertion.kind == Kind::Not) {
        let matcher = assertion.pattern.with(&bindings);
        if let Some(line) = search.gap_at(index).find(|&line| matcher.find(lines[line]).is_some()) {
            return Err(Failure { assertion: index, line, reason: "a line matches that must not" });
        }
    }
    Ok(())
}

struct Search<'a> {
    assertions: &'a [Assertion],
    lines: &'a [&'a str],
    /// The line of each assertion so far; none for a `CHECK-NOT`.
    taken: Vec<Option<usize>>,
    attempts: usize,
    furthest: Option<Failure>,
}

impl Search<'_> {
    /// Finds lines for the assertions from `index` on.
    fn fit(&mut self, index: usize, bindings: &Bindings) -> Option<Bindings> {
        let Some(assertion) = self.assertions.get(index) else { return Some(bindings.clone()) };
        self.taken.truncate(index);
        if assertion.kind == Kind::Not {
            self.taken.push(None);
            return self.fit(index + 1, bindings);
        }
        let start = self.after(self.run_at(index).start);
        let end = if assertion.kind == Kind::Next { self.lines.len().min(start + 1) } else { self.lines.len() };
        let has_choice = assertion.kind == Kind::AnyOrder
            || assertion.pattern.names().next().is_some()
            || self.assertions.get(index + 1).is_some_and(|next| next.kind == Kind::Next);
        let matcher = assertion.pattern.with(bindings);
        for line in start..end {
            self.taken.truncate(index);
            let Some(mut extended) = matcher.find(self.lines[line]).filter(|_| !self.taken.contains(&Some(line)))
            else {
                continue;
            };
            extended.extend(bindings.clone());
            self.taken.push(Some(line));
            self.attempts += 1;
            let all = self.fit(index + 1, &extended);
            if all.is_some() || !has_choice || self.attempts > MOST_ATTEMPTS {
                return all;
            }
        }
        if self.furthest.as_ref().is_none_or(|furthest| furthest.assertion < index) {
            let reason = if assertion.kind == Kind::Next { "the next line does not match" } else { "no line matches" };
            self.furthest = Some(Failure { assertion: index, line: start, reason });
        }
        None
    }

    /// The neighbouring `CHECK-DAG`s that an assertion is among, or itself alone.
    fn run_at(&self, index: usize) -> Range<usize> {
        let is_any_order = |assertion: &&Assertion| assertion.kind == Kind::AnyOrder;
        match self.assertions[index..].iter().take_while(is_any_order).count() {
            0 => index..index + 1,
            rest => index - self.assertions[..index].iter().rev().take_while(is_any_order).count()..index + rest,
        }
    }

    /// The line after all those that the assertions before `index` took.
    fn after(&self, index: usize) -> usize {
        self.taken[..index].iter().flatten().max().map_or(0, |last| last + 1)
    }

    /// The lines between the matches on either side of a `CHECK-NOT`.
    fn gap_at(&self, index: usize) -> Range<usize> {
        self.after(index)..self.taken[index..].iter().flatten().min().copied().unwrap_or(self.lines.len())
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::super::parse;

    const LISTING: [&str; 6] = [
        "b0(i: int):",
        "  v2: int = i << 4",
        "  i#2: int = i + -1",
        "  v4: int = v2 & v2",
        "  v5: int = v4 & 256",
        "  return v5",
    ];

    /// The index of the assertion that fails. They are separated by semicolons, and lack their `CHECK`.
    fn failing(assertions: &str) -> Option<usize> {
        let comments: String = assertions.split(';').map(|it| format!("/// CHECK{}\n", it.trim())).collect();
        let groups = parse::groups(Path::new("A.java"), &format!("/// CHECK-START: f ir\n{comments}")).unwrap();
        super::check(&groups[0].assertions, &LISTING).err().map(|failure| failure.assertion)
    }

    #[test]
    fn assertions_hold_or_fail_as_documented() {
        for (assertions, expected) in [
            (": i   <<  4; : return", None),
            (": return; : i << 4", Some(1)),
            (": & 25", Some(0)),
            (": 1", Some(0)),
            (": i: int = i +", Some(0)),
            (": {{v\\d{1}}} & 256", None),
            (": i << 4; -NEXT: + -1", None),
            (": i << 4; -NEXT: return", Some(1)),
            (": int; -NEXT: return", None),
            (": return; -NEXT: b1", Some(1)),
            ("-DAG: & 256; -DAG: << 4; : return", None),
            ("-DAG: & 256; -DAG: << 4; : + -1", Some(2)),
            ("-DAG: return; -DAG: return", Some(1)),
            ("-DAG: &; -DAG: v2 & v2", None),
            ("-NOT: call", None),
            ("-NOT: &; : + -1; -NOT: <<", None),
            (": b0; -NOT: &; : return", Some(1)),
            (": <<X:v\\d+>>: int; : return <<X>>", None),
            (": <<X:v\\d+>>: int = i <<; : return <<X>>", Some(1)),
            (": <<X:v\\d+>> & <<X>>; -NEXT: & 256", None),
            (": <<X:v\\d+>>: int = <<X>>", Some(0)),
            (": <<X:v\\d+>>: int = i <<; -NOT: <<X>> &", Some(1)),
        ] {
            assert_eq!(failing(assertions), expected, "{assertions}");
        }
    }

    #[test]
    fn a_search_without_end_is_given_up() {
        let source = format!("/// CHECK-START: f ir\n{}/// CHECK: absent\n", "/// CHECK-DAG: poll\n".repeat(12));
        let groups = parse::groups(Path::new("A.java"), &source).unwrap();
        assert!(super::check(&groups[0].assertions, &["poll"; 20]).is_err_and(|it| it.reason.starts_with("gave up")));
    }
}

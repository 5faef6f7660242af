//! Wrong calls, which exit with status 2 and say what was expected.

use std::fmt;

#[derive(Debug)]
pub struct UsageError(String);

impl fmt::Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

pub fn wrong_call(message: impl Into<String>) -> anyhow::Error {
    UsageError(message.into()).into()
}

/// The error for a `name` that is none of the `known` ones of its `kind`.
pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> anyhow::Error {
    const MOST_LISTED: usize = 12;
    let known: Vec<&str> = known.into_iter().collect();
    let help = match nearest(name, known.iter().copied()) {
        Some(nearest) => format!("; did you mean `{nearest}`?"),
        None if (1..=MOST_LISTED).contains(&known.len()) => format!("; expected one of: {}", known.join(", ")),
        None => String::new(),
    };
    wrong_call(format!("unknown {kind} `{name}`{help}"))
}

/// The known name of which `name` is most likely a misspelling.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&name, &candidate.to_lowercase());
    let best = known.into_iter().min_by(|a, b| likeness(b).total_cmp(&likeness(a)))?;
    (likeness(best) >= 0.8).then_some(best)
}

//! Options from the environment's variables.

use anyhow::Result;

use crate::{output, usage};

/// The launcher's own variable, which may name an `@argfile`.
pub const FOR_LAUNCHER: &str = "JDK_JAVA_OPTIONS";
/// The VM reads this before all other options.
pub const FIRST: &str = "JAVA_TOOL_OPTIONS";
/// And this after them.
pub const LAST: &str = "_JAVA_OPTIONS";

/// As `java` does, this says what it found, since the options may come as a surprise.
pub fn options_in(variable: &str) -> Result<Vec<String>> {
    let Some(text) = std::env::var_os(variable).filter(|text| !text.is_empty()) else { return Ok(Vec::new()) };
    let text = text.to_string_lossy();
    let prefix = if variable == FOR_LAUNCHER { "NOTE: " } else { "" };
    output::note(&format!("{prefix}Picked up {variable}: {text}"));
    split(&text, variable)
}

/// White space separates options, and quotes of either kind protect it. Unlike an `@argfile`, the text has no comments
/// and no escapes.
pub fn split(text: &str, origin: &str) -> Result<Vec<String>> {
    let mut options = Vec::new();
    let mut current = None::<String>;
    let mut open_quote = None;
    for next in text.chars() {
        match (open_quote, next) {
            (Some(quote), _) if next == quote => open_quote = None,
            (None, '"' | '\'') => {
                open_quote = Some(next);
                current.get_or_insert_default();
            }
            (None, ' ' | '\t'..='\r') => options.extend(current.take()),
            _ => current.get_or_insert_default().push(next),
        }
    }
    if open_quote.is_some() {
        return Err(usage::wrong_call(format!("unmatched quote in {origin}")));
    }
    options.extend(current);
    Ok(options)
}

//! The syntax of HotSpot's `-XX:CompileCommand`.

use anyhow::Result;
use crease_vm::{CompileCommand, Directive};

use crate::{output, usage};

/// Reads `command,pkg.Class::method` or `command,pkg/Class.method`, either with a descriptor or without. A space or a
/// comma may separate any two parts.
pub fn parse(text: &str) -> Result<Option<CompileCommand>> {
    let (command, pattern) = text.trim().split_once([',', ' ']).unwrap_or((text.trim(), ""));
    let directive = match command.to_lowercase().as_str() {
        "inline" => Directive::Inline,
        "dontinline" => Directive::DontInline,
        "blackhole" => Directive::Blackhole,
        "exclude" => Directive::Exclude,
        "compileonly" => Directive::CompileOnly,
        "quiet" => return Ok(None),
        _ => {
            output::note(&format!("warning: the compile command `{command}` is not supported, and has no effect"));
            return Ok(None);
        }
    };
    // Each of these commands is a boolean option, whose value may be spelt out.
    if pattern.ends_with(",false") {
        return Ok(None);
    }
    let pattern = pattern.strip_suffix(",true").unwrap_or(pattern);
    let (names, descriptor) = pattern.split_at(pattern.find('(').unwrap_or(pattern.len()));
    let Some((class, method)) = class_and_method(names) else {
        return Err(usage::wrong_call(format!(
            "bad compile command `{text}`: expected {command},package.Class::method, with `*` only at either end"
        )));
    };
    Ok(Some(CompileCommand {
        directive,
        class: class.replace('.', "/"),
        method: method.to_owned(),
        descriptor: descriptor.replace('.', "/"),
    }))
}

fn class_and_method(names: &str) -> Option<(&str, &str)> {
    let names = names.trim_matches([',', ' ']);
    let parts = names.split_once("::").or_else(|| names.split_once([',', ' '])).or_else(|| names.rsplit_once('.'));
    let (class, method) = parts?;
    let method = method.trim();
    let is_pattern = |name: &str| !name.is_empty() && !name.trim_matches('*').contains(['*', ',', ' ']);
    (is_pattern(class) && is_pattern(method)).then_some((class, method))
}

/// One command to a line; `#` starts a comment line.
pub fn parse_file(text: &str) -> Result<Vec<CompileCommand>> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.filter_map(|line| parse(line).transpose()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_means_the_same() {
        let file = "# hints\r\nquiet\r\nexclude,a.B$C::d*\r\n\r\nexclude,a/B$C.d*\nexclude a/B$C d*\nExclude,a/B$C,d*\nexclude,a.B$C::d*,true\nexclude,a.B$C::e,false\n";
        let expected = CompileCommand {
            directive: Directive::Exclude,
            class: "a/B$C".into(),
            method: "d*".into(),
            descriptor: "".into(),
        };
        assert_eq!(parse_file(file).unwrap(), vec![expected; 5]);
    }

    #[test]
    fn a_descriptor_is_kept() {
        let command = parse("inline,*::f(Ljava.lang.String;)V").unwrap().unwrap();
        assert_eq!((&*command.class, &*command.method, &*command.descriptor), ("*", "f", "(Ljava/lang/String;)V"));
    }

    #[test]
    fn bad_patterns_are_refused() {
        for text in ["inline", "inline,Class", "inline,A::", "inline,A*B::c"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}

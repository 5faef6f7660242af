//! HotSpot's names for things, as a dump would write them.

use crate::output;

/// A long string constant is cut to so many characters.
const LONGEST_STRING: usize = 40;

/// Undoes the escapes of XML, and the `\u00e9` that HotSpot writes for `é` in a name.
pub fn unescape(text: &str) -> String {
    let mut parts = text.split("\\u");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let code = part.get(..4).and_then(|digits| u32::from_str_radix(digits, 16).ok());
        match code.and_then(char::from_u32).filter(|letter| !letter.is_ascii()) {
            Some(letter) => plain += &format!("{letter}{}", &part[4..]),
            None => plain += &format!("\\u{part}"),
        }
    }
    plain.replace("&apos;", "'").replace("&quot;", "\"").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// The routine of the VM that a relocation names: `runtime_call _new_array_Java` is `runtime.new_array`.
pub fn routine(relocation: &str) -> Option<String> {
    let name = relocation.strip_prefix("runtime_call ")?;
    // A C++ function comes with its class and its parameters.
    let name = name.split_once("::").and_then(|(_, rest)| rest.split_once('(')).map_or(name, |(function, _)| function);
    let name =
        ["C2 Runtime ", "Shared Runtime ", "Stub::", "_"].iter().fold(name, |it, head| it.trim_start_matches(head));
    Some(format!("runtime.{}", output::printable(name.trim_end_matches("_Java").trim_end_matches("_blob"))))
}

/// The method that a relocation names, as in `static_call java.lang.Math::abs`.
pub fn method(relocation: &str) -> Option<String> {
    let (head, name) = relocation.split_once("::")?;
    let class = head.split('/').next()?.rsplit([' ', '.']).next()?;
    Some(format!("{class}.{name}"))
}

/// The object or the class that a relocation names.
pub fn constant(relocation: &str) -> Option<String> {
    let name = match relocation.split_once('(')? {
        ("oop", object) => self::object(object),
        ("metadata", metadata) if !metadata.starts_with("{method}") => class(metadata),
        _ => None,
    };
    name.as_deref().map(output::printable)
}

/// `"text"{0x…})`, `a 'java/lang/Class'{0x…} = 'Scale')`, `a 'Point'{0x…})` or `[I{0x…})`.
fn object(text: &str) -> Option<String> {
    let (head, tail) = text.rsplit_once("{0x").unwrap_or((text, ""));
    if let Some(string) = head.strip_prefix('"') {
        let shown: String = string.strip_suffix('"').unwrap_or(string).chars().take(LONGEST_STRING).collect();
        return Some(format!("\"{shown}{}\"", if shown.len() + 1 == string.len() { "" } else { "…" }));
    }
    match tail.split_once("} = ") {
        Some((_, mirrored)) if head == "a 'java/lang/Class'" => Some(format!("{}.class", class(mirrored)?)),
        _ => Some(format!("<{}>", class(head.trim_start_matches("a "))?)),
    }
}

/// `'java/lang/String'[]`, `{type array int}` or `byte`, and perhaps a closing parenthesis.
fn class(text: &str) -> Option<String> {
    let text = text.trim_end_matches([')', ' ']);
    if let Some((element, dimensions)) = text.strip_prefix("{type array ").and_then(|rest| rest.split_once('}')) {
        return Some(format!("{element}[]{dimensions}"));
    }
    let name = text.replace('\'', "");
    let name = name.split("+0x").next()?.rsplit('/').next()?;
    (!matches!(name, "NULL" | "nullptr")).then(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_read_as_in_the_ir() {
        for (relocation, expected) in [
            ("oop(\"a{0x\"{0x0687})", "\"a{0x\""),
            ("oop(\"first line", "\"first line…\""),
            ("oop(a 'java/lang/Class'{0x0687} = 'app/Scale')", "Scale.class"),
            ("oop(a 'java/lang/Class'{0x0687} = byte)", "byte.class"),
            ("oop(a 'java/lang/Object'[4] {0x0687})", "<Object[4]>"),
            ("metadata('java/lang/String'[])", "String[]"),
            ("metadata({type array int})", "int[]"),
        ] {
            assert_eq!(constant(relocation).as_deref(), Some(expected));
        }
        assert_eq!(unescape("&amp;lt; caf\\u00e9 \\u00"), "&lt; café \\u00");
    }
}

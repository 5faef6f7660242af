//! Which class a source file declares first. Class files do not record that.

use regex_lite::Regex;

/// A comment, a text block, a string, a character, a word, or any other one character.
const TOKEN: &str =
    r#"//[^\r\n]*|(?s:/\*.*?\*/|"""(?:\\.|[^\\])*?""")|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w$\x{80}-\x{10ffff}]+|\S"#;

#[derive(Default)]
pub struct Outline {
    /// With slashes; empty for the default package.
    package: String,
    /// A simple name.
    pub first_class: Option<String>,
}

impl Outline {
    /// The text is one that javac has accepted.
    pub fn of(text: &str) -> Outline {
        let token = Regex::new(TOKEN).expect("it is well formed");
        let is_comment = |token: &str| token.starts_with("//") || token.starts_with("/*");
        let mut tokens = token.find_iter(text).map(|found| found.as_str()).filter(|token| !is_comment(token));
        let mut outline = Outline::default();
        while let Some(token) = tokens.next() {
            match token {
                "package" => {
                    let name: String = tokens.by_ref().take_while(|&token| token != ";").collect();
                    outline.package = name.replace('.', "/");
                }
                // `record` is no keyword in a name, and `class` declares nothing in `String.class`.
                "import" | "." | "=" => _ = tokens.next(),
                "class" | "interface" | "enum" | "record" => {
                    outline.first_class = tokens.next().map(str::to_owned);
                    break;
                }
                _ => {}
            }
        }
        outline
    }

    pub fn internal_name(&self, class: &str) -> String {
        if self.package.is_empty() { class.to_owned() } else { format!("{}/{class}", self.package) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_declaration_names_the_first_class() {
        for (text, expected) in [
            ("interface A {} class B {}", "A"),
            ("// class X\r/* enum\nY */ package a . b; import c.record.D; record Été() {}", "a/b/Été"),
            ("@A(value = \"class X \\\"\", mark = '\"', type = int.class) enum B {}", "B"),
            ("@A(\"\"\"\n\" class X \\\"\"\" \"\"\") public @interface B$1 {}", "B$1"),
        ] {
            let outline = Outline::of(text);
            assert_eq!(outline.internal_name(outline.first_class.as_ref().unwrap()), expected);
        }
    }
}

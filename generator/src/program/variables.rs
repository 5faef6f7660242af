//! The variables that the grammar uses without declaring them. Each becomes a parameter, which `Input.java` fills.

use std::sync::LazyLock;

pub struct Variable {
    pub name: String,
    pub ty: String,
    /// Its value, from an `Input` called `in`.
    pub argument: String,
    /// Its last value as a number, if the program can assign a primitive to it.
    pub result: Option<String>,
}

static ALL: LazyLock<Vec<Variable>> = LazyLock::new(|| {
    let mut all = Vec::new();
    let mut add = |name: String, ty: &str, argument: &str, result: Option<&str>| {
        // `Input` makes several choices for an argument, and numbers them from its id.
        let id = 16 * (all.len() + 1);
        let result = result.map(|result| result.replace('_', &name));
        all.push(Variable { name, ty: ty.to_owned(), argument: argument.replace('_', &id.to_string()), result });
    };
    for (name, ty) in [("n", "int"), ("from", "int"), ("stride", "int"), ("late", "boolean"), ("rare", "boolean")] {
        add(name.to_owned(), ty, &format!("in.{name}()"), None);
    }
    for number in 0..3 {
        for ty in ["boolean", "byte", "char", "short", "int", "long", "float", "double"] {
            let (argument, result) = match ty {
                "boolean" => ("in.integer(_) > 0".to_owned(), "(_ ? 1 : 0)"),
                "float" | "double" => (format!("({ty}) in.real(_)"), "Double.doubleToLongBits(_)"),
                _ => (format!("({ty}) in.integer(_)"), "_"),
            };
            add(format!("{ty}{number}"), ty, &argument, Some(result));
            for (kind, brackets, source) in [("Array", "[]", "array"), ("Rows", "[][]", "rows")] {
                let array = format!("{ty}{brackets}");
                add(format!("{ty}{kind}{number}"), &array, &format!("({array}) in.{source}({ty}.class, _)"), None);
            }
        }
        for (kind, ty, argument) in [
            ("cell", "Cell", "in.cell(_)"),
            ("shape", "Shape", "in.shape(_)"),
            ("object", "Object", "in.object(_)"),
            ("objects", "Object[]", "in.objects(_)"),
            ("class", "Class<?>", "in.type(_)"),
        ] {
            add(format!("{kind}{number}"), ty, argument, None);
        }
    }
    all
});

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
}

/// Those that `text` uses, and that `declarations` does not have.
pub fn free_in(text: &str, declarations: &str) -> Vec<&'static Variable> {
    let used: Vec<_> = words(text).filter(|word| words(declarations).all(|declared| declared != *word)).collect();
    ALL.iter().filter(|variable| used.contains(&variable.name.as_str())).collect()
}

//! `crease run`, the bare form, and `crease passes`.

use crate::support::Folder;

#[test]
fn wrong_calls_say_what_is_expected() {
    let folder = Folder::new();
    for (arguments, message) in [
        ("run", "expected a class, a .java file or -jar FILE"),
        ("-cp", "-cp needs a value"),
        ("-Xinte Main", "did you mean `-Xint`?"),
        ("-Xmx1.5g Main", "a size such as"),
        ("-Xgcstress=0 Main", "a number of allocations"),
        ("-XX:CompileCommand=inline,Main Main", "package.Class::method"),
        ("run --disable shift Main", "did you mean `shifts`?"),
        ("bnech", "did you mean `bench`?"),
    ] {
        folder.crease(arguments).refuses(2, message);
    }
    folder.crease("@gone Main").refuses(1, "cannot read gone");
}

#[test]
fn a_source_file_must_compile_and_have_a_main() {
    let folder = Folder::new();
    folder.write("Bad.java", "class Bad {").crease("run Bad.java").refuses(1, "Bad.java:1: error");
    folder
        .write("Idle.java", "class Idle {}")
        .crease("Idle.java")
        .refuses(1, "Idle.java has no `public static void main");
}

#[test]
fn options_come_from_an_argfile() {
    let folder = Folder::new();
    folder.write("options", "\u{feff}-Xss2m # a comment\r\n'-version'\r\n");
    folder.crease("@options").exits(0).says("crease version \"17");
}

#[test]
fn help_covers_the_launcher() {
    Folder::new().crease("run --help").exits(0).prints("-Xcomp").prints("--cache-slots");
}

#[test]
fn passes_are_listed_name_first() {
    let passes = Folder::new().crease("passes").exits(0).stdout;
    assert!(passes.lines().any(|line| line.starts_with("shifts ")), "{passes}");
}

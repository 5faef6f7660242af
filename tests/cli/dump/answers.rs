//! `--stage inlining`, `--remarks` and `--versus`.

use super::SHAPES;
use crate::support::Folder;

#[test]
fn the_tree_has_a_reason_for_each_call_that_stayed() {
    let folder = Folder::new();
    folder.write("Shapes.java", SHAPES);
    let tree = |flags: &str| folder.crease(&format!("dump Shapes.java {flags} --stage inlining")).exits(0);
    tree("total")
        .prints("\nShapes.total\n├ line 13  Thread.holdsLock not inlined: it is native\n")
        .prints("├ line 15  Shapes$Shape.sides not inlined: a virtual call is left, whose receivers were Shapes$")
        .prints("├ line 15  Shapes.twice inlined: trivial\n│ └ line 8  Shapes.plus inlined: trivial\n")
        .prints("└ line 15  Shapes.$noinline$weigh not inlined: it is excluded\n");
    tree("twice --disable inline").prints("Shapes.plus not inlined: inlining is switched off");
    tree("Brief.main").prints("└ line 38  seldom not inlined: the call was not linked yet");
    tree("plus").prints("it makes no calls");
    let replaced = folder.crease("dump IsPrimitive byte_inline --stage inlining").exits(0);
    replaced.prints("Class.isPrimitive replaced: class-queries:isPrimitive");
}

#[test]
fn missed_remarks_come_hottest_first() {
    let folder = Folder::new();
    folder.write("Shapes.java", SHAPES);
    let dump = folder.crease("dump Shapes.java total --remarks missed").exits(0).stdout;
    let (_, remarks) = dump.split_once("\n\n").unwrap();
    let frequency = |line: &str| line.split_once('×').expect(&dump).0.trim().parse::<f64>().unwrap();
    assert!(remarks.lines().map(frequency).rev().is_sorted() && !remarks.contains('→'), "{dump}");
    let place = |text| remarks.find(text).expect(&dump);
    assert!(place("weigh not inlined") < place("holdsLock not inlined"), "{dump}");
    folder.crease("dump Shapes.java plus --remarks missed").exits(0).prints("nothing was missed");
    folder.crease("dump Shapes.java plus --remarks missed --stage asm").refuses(2, "no other --stage");
}

const RIVALS: &str = "class Rivals {
    static int plain(int x, int y) { return x > y ? x / y : y - x; }
    static int wordy(int a, int b) { int unused = a * b + 1; int result = a > b ? a / b : b - a; return result; }
    static int swapped(int x, int y) { return x > y ? x / y : x - y; }
    static int select(int x) { return (x >> 4) << 8; }
}";

#[test]
fn versus_another_method_ignores_names_and_nothing_else() {
    let folder = Folder::new();
    folder.write("Rivals.java", RIVALS);
    let versus = |rival: &str| folder.crease(&format!("dump Rivals.java plain --versus {rival}"));
    versus("wordy").exits(0).prints("the IR is the same");
    versus("wordy --stage ir").exits(0).prints("\n+  unused: int = ");
    let swapped = versus("swapped").exits(0).stdout;
    let changed: Vec<&str> =
        swapped.lines().filter(|line| line.starts_with("-  ") || line.starts_with("+  ")).collect();
    assert!(matches!(changed[..], [old, new] if old.contains("= y - x") && new.contains("= x - y")), "{swapped}");
    versus("wordie").refuses(2, "did you mean `wordy`?");
    versus("wordy --stage asm").refuses(2, "--versus compares IR");
}

#[test]
fn versus_a_pass_shows_the_method_without_it() {
    let folder = Folder::new();
    folder.write("Rivals.java", RIVALS);
    let versus = |rival: &str| folder.crease(&format!("dump Rivals.java select --versus {rival}"));
    for rival in ["shifts", "shifts:right-left"] {
        let dump = versus(rival).exits(0).prints(&format!("versus the same without {rival}\n")).stdout;
        let has = |sign, text| dump.lines().any(|line| line.starts_with(sign) && line.contains(text));
        assert!(has('-', " & -256") && has('+', " << 8"), "{dump}");
    }
    versus("select").refuses(2, "write CLASS.select or no-select");
    versus("no-select").exits(0).prints("without select").prints("the IR is the same");
    versus("shifts:right-lef").refuses(2, "did you mean `right-left`?");
}

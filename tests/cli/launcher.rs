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
        ("-Xdeoptstress=0 Main", "a number of checks"),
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
        .refuses(1, "can't find main(String[]) method in class: Idle");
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

#[test]
fn the_intrinsics_are_listed_by_class_with_their_effects() {
    let listing = Folder::new().crease("passes intrinsics").exits(0).stdout;
    let row = |class: &str, method: &str| {
        let section = listing.split("\n\n").find(|section| section.starts_with(&format!("{class}\n"))).expect(&listing);
        let line = section.lines().find_map(|line| line.trim().strip_prefix(method)).expect(section);
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(row("java.lang.Long", "bitCount(J)I"), "pure instruction bit_count");
    assert_eq!(row("java.lang.StringLatin1", "inflate([BI[CII)V"), "writes char[] leaf, or the call");
    assert_eq!(row("jdk.internal.misc.Unsafe", "putIntRelease(Ljava/lang/Object;JI)V"), "any release store");
}

#[test]
fn the_jit_log_names_the_passes_that_fired_and_a_rule_can_be_switched_off() {
    let folder = Folder::new();
    folder.write(
        "Hot.java",
        "class Hot {
            static int f(int x) { return x < 0 ? 0 : (x >> 4) << 8; }
            public static void main(String[] args) { for (int i = 9000; i >= -1; i--) { f(i); } }
        }",
    );
    let log = |flags: &str| {
        folder.crease(&format!("run -Xbatch -Xjitlog=log {flags} Hot.java")).exits(0);
        let log = std::fs::read_to_string(folder.path("log")).unwrap();
        log.lines().filter(|line| line.contains(" Hot::f")).collect::<Vec<_>>().join("\n")
    };
    let all = log("");
    assert!(all.contains("shifts") && all.ends_with("deoptimised Hot::f"), "{all}");
    assert_eq!(log("-Xint -Xbatch"), "");
    let without = log("--disable shifts:right-left");
    assert!(without.starts_with("compiled Hot::f") && !without.contains("shifts"), "{without}");
}

#[test]
fn deopt_stress_leaves_compiled_code_again_and_again() {
    let folder = Folder::new();
    folder.write(
        "Sum.java",
        "class Sum {
            static long add(long sum, int[] cell) { return sum + cell[0]; }
            public static void main(String[] args) {
                long sum = 0;
                for (int i = 0; i < 10000; i++) { sum = add(sum, new int[] {i}); }
                System.out.println(sum);
            }
        }",
    );
    let deoptimisations = |flags: &str| -> u32 {
        let stats = folder.crease(&format!("run -Xeager --stats {flags} Sum.java")).exits(0).prints("49995000").stderr;
        stats.lines().find_map(|line| line.trim().strip_prefix("deoptimisations")?.trim().parse().ok()).unwrap()
    };
    assert!(deoptimisations("") < 100);
    assert!(deoptimisations("-Xdeoptstress=1") > 1000);
}

//! How `crease check` reports. The files in `tests/check` are what it is for.

use crate::support::Folder;

fn program(comments: &str, main: &str) -> String {
    format!(
        "class A {{\n{comments}\nstatic int f(int x) {{ return x * 8; }}\npublic static void main(String[] a) {{ {main} }} }}"
    )
}

#[test]
fn a_failure_shows_its_place_and_the_listing() {
    let folder = Folder::new();
    let comments = "/// CHECK-START: A.f(I)I folded\n/// CHECK: x << 3\n/// CHECK-NOT: *";
    folder.write("A.java", format!("\u{feff}{}", program(comments, "f(1);").replace('\n', "\r\n")));
    folder.crease("check .").exits(0).prints("1 passed, 0 failed");
    let failed = folder.crease("check A.java --disable simplify:mul-power").exits(1);
    failed.prints("A.java:3: failed: no line matches").prints("x * 8").prints("0 passed, 1 failed");
    folder.write("A.java", program(comments, "f(1); throw new Error(\"wrong\");"));
    folder.crease("check A.java").exits(1).prints("1 passed").says("wrong");
}

#[test]
fn a_mistaken_comment_is_refused() {
    let folder = Folder::new();
    let group = |assertion: &str| format!("/// CHECK-START: f ir\n{assertion}");
    for (comments, message) in [
        (String::new(), "no `/// CHECK-START:`"),
        (group(""), "A.java:2: this group has no assertion"),
        ("/// CHECK: x".to_owned(), "needs a `CHECK-START:`"),
        ("/// CHECK-START: f shifts".to_owned(), "`(before)` or `(after)`"),
        ("/// CHECK-START: f shift (after)".to_owned(), "did you mean `shifts`?"),
        ("/// CHECK-START: f foldde".to_owned(), "did you mean `folded`?"),
        ("/// CHECK-START: g ir\n/// CHECK: x".to_owned(), "A.java:2: unknown method `g`"),
        (group("// CHECK: x"), "A.java:3: an assertion starts with three slashes"),
        (group("/// CHECK-NXT: x"), "did you mean `CHECK-NEXT`?"),
        (group("/// CHECK-NEXT: x"), "must follow"),
        (group("/// CHECK:"), "expected something"),
        (group("/// CHECK: {{(}}"), "not a regular expression"),
        (group("/// CHECK: {{x"), "not closed"),
        (group("/// CHECK: <<X>>"), "`X` is not bound"),
        (group("/// CHECK-NOT: <<X:x>>"), "cannot bind"),
    ] {
        folder.write("A.java", program(&comments, "")).crease("check A.java").refuses(2, message);
    }
    folder.crease("check B.java").refuses(2, "B.java is not a .java file or a folder");
}

#[test]
fn a_main_runs_only_if_its_file_or_its_class_is_named() {
    let folder = Folder::new();
    let main = "new java.io.File(a.length > 0 ? a[0] : \"ran\").mkdir();";
    folder.write("src/A.java", program("/// CHECK-START: A.f folded\n/// CHECK: x << 3", main));
    folder.write("src/B.java", "class B { public static void main(String[] a) { throw new Error(); } }");
    for (arguments, trace, runs) in
        [("src", "ran", false), ("src/B.java src/A.java", "ran", true), ("src --main A -- given", "given", true)]
    {
        let outcome = folder.crease(&format!("check {arguments}")).exits(0).prints("1 passed");
        assert!(runs || outcome.stderr.contains("A.f(I)I was compiled cold"), "{outcome:?}");
        assert_eq!(folder.path(trace).exists(), runs, "{arguments}");
    }
}

/// It is not in `tests/check`, since javac warns of every use of an incubating module.
#[test]
fn the_vector_api_allocates_nothing_and_names_what_it_leaves_to_java() {
    let source = r"import jdk.incubator.vector.*;
    class A {
        static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
        static VectorSpecies<Integer> changing = INTS;

        /// CHECK-START: dot final
        /// CHECK-NOT: = new
        /// CHECK: lanes mul
        /// CHECK-NOT: = new
        static int dot(int[] a, int[] b) {
            IntVector sum = IntVector.zero(INTS);
            for (int i = 0; i < INTS.loopBound(a.length); i += INTS.length()) {
                sum = sum.add(IntVector.fromArray(INTS, a, i).mul(IntVector.fromArray(INTS, b, i)));
            }
            return sum.reduceLanes(VectorOperators.ADD);
        }

        /// CHECK-START: mask remarks
        /// CHECK: load runs the library's Java code: its length is not a constant
        static Object mask(boolean[] bits) {
            return VectorMask.fromArray(changing, bits, 0);
        }

        public static void main(String[] args) {
            for (int turn = 0; turn < 3000; turn++) {
                dot(new int[64], new int[64]);
                mask(new boolean[64]);
            }
        }
    }";
    let folder = Folder::new();
    folder.write("A.java", source);
    folder.crease("check A.java --add-modules jdk.incubator.vector").exits(0).prints("2 passed, 0 failed");
}

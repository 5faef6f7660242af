//! Any method, as a workload compiles it.

use super::{SHAPES, SHELF};
use crate::support::Folder;

#[test]
fn a_jdks_method_is_shown_under_the_benchmark_that_calls_it() {
    let folder = Folder::new();
    folder.write("Shelf.java", SHELF);
    let dump = folder.crease("dump Shelf.java java.util.ArrayList.indexOf").exits(0);
    let dump = dump.prints("== java.util.ArrayList.indexOf(").prints("in the run of Shelf.search\n");
    dump.prints("inlined into").prints("Shelf.search, at Shelf.java:39");
    // `apply` comes first, and only the JDK's start and the fixture call this there.
    folder.crease("dump Shelf.java String.equals --stage inlining").exits(0).prints("in the run of Shelf.search\n");
    folder.crease("dump Shelf.java ArrayList.indexOf --include apply").exits(0).prints("compiled cold");
    folder.crease("dump Shelf.java --include nothing").refuses(2, "no benchmark matches --include");
}

#[test]
fn a_jdks_method_may_have_a_short_name() {
    let folder = Folder::new();
    let dump = |method: &str| folder.crease(&format!("dump IsPrimitive {method} --stage bytecode"));
    dump("String.hashCode").exits(0).prints("== java.lang.String.hashCode()I");
    dump("java.util.HashMap.Node.getKey").exits(0).prints("== java.util.HashMap$Node.getKey(");
    dump("ArrayList.toString").exits(0).prints("== java.util.AbstractCollection.toString(");
    dump("ArrayList.add").refuses(2, "java.util.ArrayList.add(ILjava/lang/Object;)V");
    dump("ArrayList.indexOff").refuses(2, "did you mean `ArrayList.indexOf`?");
    dump("java.util.Absent.get").refuses(2, "unknown method `java.util.Absent.get`");
    folder.crease("dump IsPrimitive Object.hashCode").refuses(1, "abstract or native");
}

#[test]
fn a_librarys_method_that_was_only_inlined_says_where() {
    let folder = Folder::new();
    folder.write(
        "lib/Maths.java",
        "package lib;\npublic class Maths { public static int half(int x) { return x >> 1; } }",
    );
    folder.jdk_tool("javac -g -d classes lib/Maths.java");
    folder.jdk_tool("jar cf maths.jar -C classes lib");
    folder.jdk_tool("jar cf maths-sources.jar lib");
    folder.write(
        "App.java",
        "class App {
            static int sum(int count) {
                int sum = 0;
                for (int i = 0; i < count; i++) { sum += i % 64 == 0 ? lib.Maths.half(i) : i; }
                return sum;
            }
            public static void main(String[] args) { for (int i = 0; i < 100; i++) { sum(1000); } }
        }",
    );
    let dump = folder.crease("dump App.java Maths.half -cp maths.jar").exits(0);
    dump.prints("only ever inlined into").prints("App.sum, at App.java:4").prints("{ return x >> 1; }");
}

#[test]
fn parameters_choose_what_is_compiled() {
    let folder = Folder::new();
    folder.write("Shelf.java", SHELF);
    let dump = |flags: &str| folder.crease(&format!("dump Shelf.java apply --stage folded {flags}"));
    assert!(!dump("").exits(0).prints(" + 77").stdout.contains("1234"));
    let both = dump("-p kind=times,plus").exits(0).stdout;
    let (times, plus) = both.split_once("== Shelf.apply()I kind=plus\n").expect(&both);
    assert!(times.contains("kind=times\n") && times.contains(" * 1234") && plus.contains(" + 77"), "{both}");
    dump("-p kin=times").refuses(2, "did you mean `kind`?");
    dump("-p kind").refuses(2, "expected NAME=VALUE");
}

#[test]
fn each_compilation_can_be_chosen_and_says_what_ended_it() {
    let folder = Folder::new();
    folder.write("Shapes.java", SHAPES);
    let dump = |flags: &str| folder.crease(&format!("dump Shapes.java total --stage folded {flags}"));
    let ending = "1  method  ended: an object was not of the class that the profile showed, at Shapes.java:15\n";
    dump("").exits(0).prints(&format!("  {ending}")).prints("lasted to the end").prints("call_interface");
    let first = dump("--compilation 1").exits(0).prints(&format!("→ {ending}")).stdout;
    assert!(!first.contains("call_interface"), "{first}");
    dump("--compilation 99").refuses(2, "was compiled only ");
    dump("--compilation 0").refuses(2, "--compilation");
}

#[test]
fn a_profile_follows_the_time_into_callees() {
    let folder = Folder::new();
    folder.write(
        "Outer.java",
        "class Outer {
            static double $noinline$spin(double x) {
                for (int i = 0; i < 1000; i++) { x = Math.sqrt(x) + 1; }
                return x;
            }
            static double $noinline$apart(double x) {
                for (int i = 0; i < 1000; i++) { x = Math.sqrt(x) + 2; }
                return x;
            }
            static double $noinline$between(double x) { return $noinline$spin(x); }
            static double outer(double x) { return $noinline$between(x); }
            public static void main(String[] args) { for (int i = 0; i < 50000; i++) { $noinline$apart(outer(i)); } }
        }",
    );
    let dump = folder.crease("dump Outer.java outer --stage asm --profile").exits(0).stdout;
    let (caller, callee) = dump.split_once("== Outer.$noinline$spin(D)D\n").expect(&dump);
    assert!(caller.contains("% Outer.$noinline$spin\n") && callee.contains("sqrtsd"), "{dump}");
    assert!(callee.contains("%   0x") && !dump.contains("== Outer.$noinline$apart"), "{dump}");
}

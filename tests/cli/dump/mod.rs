//! `crease dump`, and `crease passes`.

mod answers;
mod context;
mod hotspot;
mod kotlin;

use serde_json::Value;

use crate::support::Folder;

const SHAPES: &str = include_str!("../programs/Shapes.java");
const SHELF: &str = include_str!("../programs/Shelf.java");

#[test]
fn shows_every_benchmark_or_the_one_named() {
    let folder = Folder::new();
    let all = folder.crease("dump IsPrimitive --stage bytecode").exits(0);
    assert_eq!(all.stdout.matches("== IsPrimitive.").count(), 6);
    let one = folder.crease("dump IsPrimitive IsPrimitive.byte_inline --stage bytecode").exits(0);
    assert!(!one.prints("== IsPrimitive.byte_inline()Z\n").prints("TYPE").stdout.contains("object_"));
    folder.crease("dump IsPrimitive byte_inlin").refuses(2, "did you mean `byte_inline`?");
}

#[test]
fn a_descriptor_chooses_among_overloads() {
    let folder = Folder::new();
    folder.write("A.java", "class A { int f(int x) { return -x; } long f(long x) { return -x; } native void g(); }");
    folder.crease("dump A.java f").refuses(2, "A.f(I)I\n    A.f(J)J");
    folder.crease("dump A.java f(J)J --stage bytecode").exits(0).prints("lneg");
    folder.crease("dump A.java g --stage bytecode").refuses(1, "abstract or native");
    folder.crease("dump A.java").refuses(2, "name a METHOD");
}

/// What follows the heading `-- title`, up to the next.
fn section<'a>(dump: &'a str, title: &str) -> &'a str {
    dump.split_once(&format!("\n-- {title}\n")).expect(dump).1.split("\n-- ").next().unwrap()
}

#[test]
fn is_primitive_is_a_call_before_and_a_constant_after() {
    let folder = Folder::new();
    let dump = folder.crease("dump IsPrimitive byte_inline").exits(0).stdout;
    assert!(section(&dump, "source").contains("return byte.class.isPrimitive();"), "{dump}");
    assert!(section(&dump, "ir").contains("call Class.isPrimitive("), "{dump}");
    assert!(section(&dump, "folded").contains("return 1") && !section(&dump, "folded").contains("call"), "{dump}");
    let remark = "IsPrimitive.java:48  class-queries:isPrimitive  call Class.isPrimitive(byte.class) → 1";
    assert!(section(&dump, "remarks").contains(remark) && dump.lines().count() <= 40, "{dump}");
    assert_eq!(folder.crease("dump IsPrimitive byte_inline").stdout, dump);
    folder
        .crease("dump IsPrimitive byte_inline --stage folded --disable class-queries")
        .prints("call Class.isPrimitive");

    let asm = folder.crease("dump IsPrimitive byte_instance --stage asm").exits(0).prints("ret");
    assert!(!asm.stdout.contains("call"), "{}", asm.stdout);
    folder.crease("dump IsPrimitive byte_instance --stage asm --states").prints("call runtime.Deoptimise");
    folder.crease("dump IsPrimitive byte_instance --stage asm --disable class-queries").prints("call");
    folder.crease("dump IsPrimitive byte_instance").prints("not folded: field byteClass is not final");
}

#[test]
fn the_shift_workloads_take_their_folded_forms() {
    let folder = Folder::new();
    let dump = |flags: &str| folder.crease(&format!("dump LShiftNodeIdealize --stage folded {flags}")).exits(0).stdout;
    let (folded, unfolded) = (dump(""), dump("--disable shifts"));
    for (method, shift, mask) in [
        ("testShiftInt", "i << 4", "& -256"),
        ("testShiftLong", "i << 4", "& -256L"),
        ("testShiftInt2", "i >> 4", "& -16"),
        ("testShiftLong2", "i >> 4", "& -16L"),
        ("testShiftAndInt", "i << 4", "& 256"),
        ("testShiftAndLong", "i << 4", "& 256L"),
    ] {
        let has_form = |dump: &str| {
            let ir = dump.split("== ").find(|part| part.contains(&format!(".{method}("))).unwrap();
            ir.contains(shift) && ir.contains(mask)
        };
        assert!(has_form(&folded) && !has_form(&unfolded), "{method} in\n{folded}");
    }
}

#[test]
fn a_bare_dump_follows_the_calls_that_were_not_inlined() {
    Folder::new().crease("dump AddArray2").exits(0).prints("== AddArray2.pass(").prints("hoist:invariant");
}

const SCALE: &str = "class Scale {
    static int scale(int x) {
        int coarse = x >> 4;
        return coarse << 8;
    }

    static int sum(int count) {
        int total = 0;
        for (int i = 0; i != count; i++) {
            total += i < 0 ? 1 : scale(i) / 8;
        }
        return total;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 100; i++) {
            sum(1000);
        }
        check(1);
        for (int i = 0; i < 10000; i++) {
            check(i == 9999 ? -1 : 1);
        }
    }

    static int check(int x) {
        return x < 0 ? 0 : x;
    }
}";

#[test]
fn shows_names_inlining_passes_and_frames() {
    let folder = Folder::new();
    folder.write("Scale.java", format!("\u{feff}{}", SCALE.replace('\n', "\r\n")));
    let after = folder.crease("dump Scale.java sum --after inline").exits(0).prints("coarse: int = i >> 4");
    assert!(!after.prints("// Scale.java:3 in scale ← line 10\n").stdout.contains("frame"));
    folder.crease("dump Scale.java sum --after inline --states").prints("frame Scale.sum@").prints(" total=total i=i");
    folder.crease("dump Scale.java sum --stage asm").prints("; Scale.java:9  for (int i = 0; i != count; i++) {\n");
    let diff = folder.crease("dump Scale.java scale --diff").exits(0).stdout;
    assert!(
        section(&diff, "shifts").contains(" = coarse << 8") && section(&diff, "shifts").contains("\n+  "),
        "{diff}"
    );
    assert!(section(&diff, "dead-code").contains("\n-  coarse: int = x >> 4") && !diff.contains("-- gvn"), "{diff}");
    folder.crease("dump Scale.java scale --diff --after gvn").prints("gvn left the IR as it was");
    folder.crease("dump Scale.java scale --diff --after peephole").refuses(2, "no IR of its own");
    folder.crease("dump Scale.java scale --after shift").refuses(2, "did you mean `shifts`?");
    folder.crease("dump Scale.java scale --html absent/page.html").refuses(1, "cannot write absent/page.html");
}

#[test]
fn json_has_what_was_done_missed_and_deoptimised() {
    let folder = Folder::new();
    folder.write("Scale.java", SCALE);
    let remark = |method: &str, rule: &str| {
        let output = folder.crease(&format!("dump Scale.java {method} --format json")).exits(0).stdout;
        let dump: Value = serde_json::from_str(&output).unwrap();
        dump[0]["remarks"].as_array().unwrap().iter().find(|remark| remark["rule"] == rule).expect(&output).clone()
    };
    let (done, missed) = (remark("sum", "right-left"), remark("sum", "div-power"));
    assert_eq!([&done["kind"], &done["location"], &done["inlinedAt"][0]], ["done", "Scale.java:4", "Scale.java:10"]);
    assert_eq!([&missed["kind"], &missed["location"]], ["missed", "Scale.java:10"]);
    let deoptimised = remark("check", "unreached");
    assert_eq!([&deoptimised["kind"], &deoptimised["location"]], ["deoptimised", "Scale.java:26"]);
}

#[test]
fn the_profile_finds_the_line_that_takes_the_time() {
    let folder = Folder::new();
    folder.write(
        "Spin.java",
        "class Spin {
            static double spin(double x) {
                for (int i = 0; i < 1000; i++) { x = Math.sqrt(x) + 1; }
                return x;
            }
            public static void main(String[] args) { for (int i = 0; i < 50000; i++) { spin(i); } }
        }",
    );
    let dump = folder.crease("dump Spin.java spin --profile").exits(0).prints("sqrtsd").stdout;
    let line = section(&dump, "source").lines().find(|line| line.contains("Math.sqrt")).unwrap();
    assert!(line.split_once('%').expect(&dump).0.trim().parse::<f64>().unwrap() > 50.0, "{dump}");
}

#[test]
fn a_perf_map_names_compiled_methods() {
    let folder = Folder::new();
    let mut child = folder.write("Scale.java", SCALE).command("run -Xbatch --perf-map Scale.java").spawn().unwrap();
    assert!(child.wait().unwrap().success());
    let path = format!("/tmp/perf-{}.map", child.id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let entry: Vec<_> = map.lines().find(|line| line.ends_with(" Scale.sum(I)I")).expect(&map).split(' ').collect();
    assert!(entry[..2].iter().all(|number| u64::from_str_radix(number, 16).unwrap() > 0), "{map}");
}

#[test]
fn a_pass_lists_its_rules() {
    let folder = Folder::new();
    folder.crease("passes shifts").exits(0).prints("(x >>? b) << b = x & (-1 << b)").prints("proved");
    folder.crease("passes constants").exits(0).prints("static-final");
    folder.crease("passes shift").refuses(2, "did you mean `shifts`?");
    folder.crease("dump IsPrimitive --disable shifts:right-lef").refuses(2, "did you mean `right-left`?");
    folder.crease("dump IsPrimitive --disable gvn:all").refuses(2, "only be switched off as a whole");
}

/// Each way into it leaves a file of its own name.
const TRACES: &str = r#"package app;
    // class Sweeper is not the first
    class Maths {
        static { Sweeper.trace("initialiser"); }
        static int twice(int x) { return x * 2; }
        static class Nested { public static void main(String[] args) { Sweeper.trace("nested"); } }
    }
    class Sweeper {
        public static void main(String[] args) { trace("main " + String.join("+", args)); Maths.twice(1); }
        static void trace(String name) { new java.io.File("traces/" + name).mkdirs(); }
    }"#;

/// Takes away the traces that have been left.
fn traces(folder: &Folder) -> Vec<String> {
    let Ok(entries) = std::fs::read_dir(folder.path("traces")) else { return Vec::new() };
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    std::fs::remove_dir_all(folder.path("traces")).unwrap();
    names
}

#[test]
fn a_method_that_nothing_was_named_for_is_compiled_cold_and_no_code_runs() {
    let folder = Folder::new();
    folder.write("src/Sweeper.java", TRACES).jdk_tool("javac -d classes src/Sweeper.java");
    folder.jdk_tool("jar cfe app.jar app.Sweeper -C classes .");
    for target in ["src/Sweeper.java", "src", "classes", "classes/app/Maths.class", "app.jar"] {
        let dump = folder.crease(&format!("dump {target} twice")).exits(0);
        dump.prints("compiled cold").prints(" << 1").says("--main CLASS");
        assert_eq!(traces(&folder), [""; 0], "{target}");
    }
    folder.crease("dump app.jar").exits(0).prints("== app.Sweeper.main(").prints("== app.Maths$Nested.main(");
    assert_eq!(traces(&folder), [""; 0]);
}

#[test]
fn the_main_that_is_named_runs_with_its_arguments() {
    let folder = Folder::new();
    folder.write("src/Sweeper.java", TRACES);
    folder.crease("dump src twice --main app.Sweeper -- a --html @b -cp").exits(0).prints("compiled from its profile");
    assert_eq!(traces(&folder), ["initialiser", "main a+--html+@b+-cp"]);
    folder.crease("dump src twice --main app.Maths$Nested").exits(0).prints("compiled cold");
    assert_eq!(traces(&folder), ["nested"]);
    folder.crease("dump src twice --main app.Sweper").refuses(2, "did you mean `app.Sweeper`?");
    folder.crease("dump src twice --main app.Maths").refuses(2, "app.Maths has no `main`");
    folder.crease("dump src twice -- a").refuses(2, "name its class with --main");
}

#[test]
fn a_source_file_runs_the_main_that_java_would() {
    let folder = Folder::new();
    folder.write("Sweeper.java", TRACES.replace("package app;", "package app; class Heir extends Sweeper {}"));
    folder.crease("dump Sweeper.java twice -- a").exits(0).prints("compiled from its profile");
    assert_eq!(traces(&folder), ["initialiser", "main a"]);
}

#[test]
fn only_a_methods_own_benchmarks_run() {
    let folder = Folder::new();
    let write = |class: &str, head: &str, call: &str| {
        let body = format!("new java.io.File(\"traces/{class}\").mkdirs(); {call}");
        folder.write(&format!("{class}.java"), format!("public class {class} {{ {head} {{ {body} }} }}"));
    };
    let benchmark = "@org.openjdk.jmh.annotations.Benchmark public void run()";
    write("Apart", benchmark, "");
    write("Clock", "public void timeTravel(int years)", "Maths.twice(years);");
    write("User", benchmark, "Between.call();");
    folder.write("Between.java", "class Between { static void call() { Maths.twice(1); } }");
    folder.write("Maths.java", "class Maths { static int twice(int x) { return x * 2; } }");
    folder.crease("dump . twice").exits(0).prints("compiled from its profile");
    assert_eq!(traces(&folder), ["User"]);
}

#[test]
fn times_are_given_for_each_pass_that_ran() {
    let times = Folder::new().crease("dump IsPrimitive byte_inline --stage times --disable escape").exits(0).stdout;
    let time = |name: &str| {
        let line = times.lines().find_map(|line| line.strip_prefix(&format!("{name} ")))?;
        line.split_whitespace().next()?.parse::<u64>().ok()
    };
    let parts: u64 =
        ["build", "inline", "lower", "cranelift", "machine"].map(|name| time(name).expect(&times)).iter().sum();
    assert!(parts > 0 && Some(parts) <= time("total") && time("escape").is_none(), "{times}");
}

#[test]
fn states_show_held_locks_and_removed_objects_and_dependencies_are_listed() {
    let folder = Folder::new();
    folder.write(
        "A.java",
        "class A {
            int x;
            int get() { return x; }
            static void $noinline$pause() {}
            static int f(A outer, Object inner) {
                int[] cell = { outer.get() };
                synchronized (outer) {
                    synchronized (inner) { $noinline$pause(); }
                    $noinline$pause();
                }
                $noinline$pause();
                return cell[0];
            }
            public static void main(String[] args) { f(new A(), args); }
        }",
    );
    let ir = folder.crease("dump A.java f --stage final --states").exits(0).stdout;
    let lines: Vec<&str> = ir.lines().collect();
    let frames: Vec<&str> = lines.windows(2).filter(|pair| pair[0].contains("call A.")).map(|pair| pair[1]).collect();
    assert!(frames[0].contains("; holds inner; holds outer; "), "{ir}");
    assert_eq!(frames.iter().map(|frame| frame.matches("holds").count()).collect::<Vec<_>>(), [2, 1, 0], "{ir}");
    assert!(frames.iter().all(|frame| frame.contains("cell=removed0") && frame.contains("removed0 = int[](")), "{ir}");
    folder
        .crease("dump A.java f --stage dependencies")
        .exits(0)
        .prints("assumes that A.get is not overridden")
        .prints("embeds method A.$noinline$pause");
}

//! C2's code.

use std::process::Command;

use serde_json::Value;

use super::{SHAPES, SHELF};
use crate::jdks::folder_with;
use crate::support::{Folder, Outcome};

/// The text of each column.
fn columns(dump: &str) -> Vec<String> {
    let rows: Vec<Vec<&str>> =
        dump.lines().filter(|line| line.contains('│')).map(|it| it.split('│').collect()).collect();
    (0..rows[0].len()).map(|index| rows.iter().map(|row| format!("{}\n", row[index].trim())).collect()).collect()
}

#[test]
fn the_workloads_stand_beside_c2_17_and_25() {
    let folder = folder_with("new", "25");
    std::os::unix::fs::symlink(folder_with("old", "17").path("old").canonicalize().unwrap(), folder.path("old"))
        .unwrap();
    for (method, expected) in [
        ("LShiftNodeIdealize testShiftInt", ["shl ", "; LShiftNodeIdealize.java:29  for (int i"]),
        ("TypeCheckBenchmark timeInstanceOfLevel9ToLevel2", ["; TypeCheckBenchmark$Level9", "instanceof Level2"]),
        ("IsPrimitive byte_inline", ["mov eax, 1\n", "; IsPrimitive.java:48  return byte.class.isPrimitive();"]),
    ] {
        let mut command = folder.command(&format!("dump {method} --engines jit,hotspot --hotspot old --hotspot new"));
        let dump = Outcome::of(command.env_remove("COLUMNS")).exits(0).stdout;
        let columns = columns(&dump);
        assert_eq!(columns.len(), 3, "{dump}");
        for (column, title) in columns.iter().zip(["Crease: ", "C2 17: ", "C2 25: "]) {
            assert!(column.starts_with(title) && expected.iter().all(|text| column.contains(text)), "{dump}");
            let count = column.lines().filter(|line| line.starts_with("0x")).count();
            assert!(column.starts_with(&format!("{title}{count} instructions\n")), "{dump}");
        }
    }
}

#[test]
fn calls_and_constants_have_names_and_traps_are_folded() {
    for release in ["17", "25"] {
        let folder = folder_with("jdk", release);
        folder.write("Shapes.java", SHAPES);
        let dump =
            |flags: &str| folder.crease(&format!("dump Shapes.java total --engines hotspot --hotspot jdk {flags}"));
        let folded = dump("").exits(0).prints(&format!("-- C2 {release}: ")).prints("call Shapes.$noinline$weigh\n");
        let folded = folded.prints("; \"lock\"\n").prints("; 3.25d\n").prints("call Thread.holdsLock\n");
        let folded = folded.prints("uncommon traps and stubs: ").prints("1  method  ended: an uncommon trap, ");
        assert!(!folded.stdout.contains("UncommonTrap") && !folded.stdout.contains("Crease"), "{}", folded.stdout);
        dump("--states --compilation 1").exits(0).prints("call runtime.UncommonTrap").prints("→ 1  ");
    }
}

#[test]
fn a_method_that_c2_would_not_compile_on_its_own_gets_a_second_run() {
    let folder = Folder::new();
    folder.write("Shapes.java", SHAPES).write("Shelf.java", SHELF);
    let dump = |arguments: &str| folder.crease(&format!("dump {arguments} --engines hotspot"));
    let inlined = dump("Shapes.java Shapes.plus").exits(0).prints("second run").prints("only ever inlined into");
    inlined.prints("Shapes.total").prints("; Shapes.java:9  static int plus(");
    dump("Shapes.java seldom --main Shapes$Brief").exits(0).prints("lower thresholds").prints(", 0x10e1\n");
    dump("Shelf.java count").exits(0).prints("second run without C1");
    dump("Shapes.java never").refuses(1, "no code for Shapes.never(I)I: in Shapes.main, it was not seen to run");
    folder.crease("dump Shapes.java never --engines jit,hotspot").exits(0).prints("-- Crease: ").says("nothing ran it");
}

#[test]
fn json_has_an_object_for_each_engine_and_both_get_the_parameters() {
    let folder = Folder::new();
    folder.write("Shelf.java", SHELF);
    let output =
        folder.crease("dump Shelf.java apply --engines jit,hotspot -p kind=times --format json").exits(0).stdout;
    let dumps: Vec<Value> = serde_json::from_str(&output).unwrap();
    assert!(dumps[0]["compiler"] == "Crease" && dumps[1]["compiler"].as_str().unwrap().starts_with("C2 "), "{output}");
    for dump in &dumps {
        let is_product = |line: &&Value| line["text"].as_str().unwrap().ends_with(", 0x4d2");
        let product = dump["lines"].as_array().unwrap().iter().find(is_product).expect(&output);
        assert_eq!([&product["location"], &product["inlinedAt"][0]], ["Shelf.java:13", "Shelf.java:34"], "{output}");
    }
}

#[test]
fn a_jdks_method_has_that_jdks_lines() {
    let folder = folder_with("jdk", "25");
    folder.write("Shelf.java", SHELF);
    let dump = folder.crease("dump Shelf.java ArrayList.indexOf --engines hotspot --hotspot jdk").exits(0);
    dump.prints("in the run of Shelf.search\n").prints(" in indexOfRange ← line ");
}

#[test]
fn the_page_has_c2s_code_with_or_without_ours() {
    let folder = Folder::new();
    for engines in ["jit,hotspot", "hotspot"] {
        folder.crease(&format!("dump IsPrimitive byte_inline --engines {engines} --html page.html")).exits(0);
        let page = std::fs::read_to_string(folder.path("page.html")).unwrap();
        assert!(page.contains("uncommon traps and stubs: "), "{engines}");
        assert_eq!(page.contains("class-queries"), engines.contains("jit"), "{engines}");
    }
}

#[test]
fn a_narrow_terminal_gets_one_listing_after_the_other() {
    let folder = Folder::new();
    let dump = |width| {
        let mut command = folder.command("dump IsPrimitive byte_inline --engines jit,hotspot");
        Outcome::of(command.env("COLUMNS", width)).exits(0)
    };
    assert!(!dump("80").prints("\n-- Crease: ").prints("\n-- C2 ").stdout.contains('│'));
    let wide = dump("110").prints("│ C2 ").stdout;
    assert!(wide.lines().all(|line| line.chars().count() <= 110), "{wide}");
}

#[test]
fn a_disassembler_plug_in_is_set_aside() {
    let folder = Folder::new();
    folder.write("hsdis.c", "void *decode_instructions_virtual(void *start, void *end) { return end; }");
    Outcome::of(Command::new("cc").args(["-shared", "-o", "hsdis-amd64.so", "hsdis.c"]).current_dir(folder.path(".")))
        .exits(0);
    let mut command = folder.command("dump IsPrimitive byte_inline --engines hotspot");
    Outcome::of(command.env("LD_LIBRARY_PATH", folder.path("."))).exits(0).prints("mov eax, 1\n");
}

#[test]
fn what_c2_lacks_is_refused() {
    let folder = Folder::new();
    for flags in ["--stage ir", "--after inline", "--diff", "--remarks missed", "--versus shifts"] {
        folder.crease(&format!("dump IsPrimitive --engines jit,hotspot {flags}")).refuses(2, "use --stage asm");
    }
    folder.crease("dump IsPrimitive --engines hotspot --profile").refuses(2, "samples only Crease's code");
    folder.crease("dump IsPrimitive --engines interp").refuses(2, "jit, hotspot");
    folder.crease("dump IsPrimitive --engines jit --hotspot .").refuses(2, "which --engines does not name");
    folder.crease("dump IsPrimitive --hotspot .").refuses(1, "(from --hotspot) is not a JDK");
    folder.write("old/release", "JAVA_VERSION=\"11.0.2\"");
    folder.crease("dump IsPrimitive --hotspot old").refuses(1, "too old to print its code");
}

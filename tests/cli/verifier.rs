//! The format check and the verifier, in the running VM, against HotSpot's.

use std::collections::BTreeMap;

use std::{env, fs};

use crate::support::{Folder, Outcome, debian_jar};

const MUTANTS_BY_DEFAULT: usize = 1000;

#[test]
fn real_programs_link_as_on_hotspot() {
    let folder = Folder::new();
    folder.write("LinkAll.java", include_str!("programs/verifier/LinkAll.java")).jdk_tool("javac LinkAll.java");
    let arguments = format!("-cp . LinkAll {}", ["ecj", "js", "h2", "junit4"].map(debian_jar).join(" "));
    let expected = folder.jdk_tool(&format!("java {arguments}")).stdout;
    let actual = folder.crease(&arguments).exits(0).stdout;
    assert_eq!(actual.lines().zip(expected.lines()).find(|(ours, theirs)| ours != theirs), None);
    let linked = actual.lines().filter(|line| line.ends_with(" links")).count();
    println!("{linked} of {} classes link", expected.lines().count());
    assert!(linked > 2000 && actual.len() == expected.len());
}

#[test]
fn a_refusal_names_the_place_and_verification_can_be_switched_off() {
    let folder = Folder::new();
    let source = "class Main { public static void main(String[] a) { System.out.print(7); } int m() { return 1234; } }";
    folder.write("Main.java", source).jdk_tool("javac Main.java");
    let mut bytes = fs::read(folder.path("Main.class")).unwrap();
    let (sipush_then_ireturn, freturn) = ([17, 4, 210, 172], 174);
    let start = bytes.windows(4).position(|window| window == sipush_then_ireturn).unwrap();
    bytes[start + 3] = freturn;
    folder.write("Main.class", bytes);
    folder.crease("Main").refuses(
        1,
        "VerifyError: class Main: method m()I: instruction at 3: Method expects a return value of type int",
    );
    for flag in ["-Xverify:none", "-noverify"] {
        folder.crease(&format!("{flag} Main")).exits(0).prints("7");
    }
}

/// Compiles the programs to be mutated, and returns the names of their folders.
fn compile_subjects(folder: &Folder) -> &'static str {
    folder.write("Mutants.java", include_str!("programs/verifier/Mutants.java"));
    folder.write("old/Subject.java", include_str!("programs/verifier/old/Subject.java"));
    folder.write("new/Subject.java", include_str!("programs/verifier/new/Subject.java"));
    folder.jdk_tool("javac Mutants.java");
    folder.jdk_tool("javac --release 17 -g -parameters -d 61 new/Subject.java");
    folder.jdk_tool("javac --release 8 -encoding UTF-8 -d 52 old/Subject.java");
    // No javac that runs today writes `jsr`.
    let ecj = format!("java -cp {} org.eclipse.jdt.internal.compiler.batch.Main", debian_jar("ecj"));
    folder.jdk_tool(&format!("{ecj} -source 1.3 -target 1.2 -nowarn -encoding UTF-8 -d 46 old/Subject.java"));
    for file in fs::read_dir(folder.path("52")).unwrap().map(Result::unwrap) {
        let mut bytes = fs::read(file.path()).unwrap();
        bytes[7] = 50;
        folder.write(&format!("50/{}", file.file_name().display()), bytes);
    }
    "46 50 52 61"
}

/// A line for each mutant. A VM ends early after one that does not finish, and is started again from the next.
fn judge_mutants(count: usize, subjects: &str, run: impl Fn(&str) -> Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    while lines.len() < count {
        let outcome = run(&format!("-Xmx64m -cp . Mutants {} {count} {subjects}", lines.len()));
        lines.extend(outcome.stdout.lines().map(str::to_owned));
    }
    lines
}

#[test]
fn a_class_with_one_changed_byte_is_judged_as_on_hotspot() {
    let count = env::var("CREASE_MUTANTS").map_or(MUTANTS_BY_DEFAULT, |count| count.parse().unwrap());
    let folder = Folder::new();
    let subjects = compile_subjects(&folder);
    let expected = judge_mutants(count, subjects, |line| folder.jdk_tool(&format!("java -XX:+UseSerialGC {line}")));
    let actual = judge_mutants(count, subjects, |line| folder.crease(&format!("-Xstrict {line}")).exits(0));

    let mut verdicts = BTreeMap::<_, usize>::new();
    for (theirs, ours) in expected.iter().zip(&actual) {
        let [hotspot, crease] = [theirs, ours].map(|line| line.split('\t').nth(1).unwrap());
        if hotspot != crease || (hotspot == "linked" && theirs != ours) {
            println!("HotSpot {theirs}\n Crease {ours}");
        }
        *verdicts.entry((hotspot, crease)).or_default() += 1;
    }
    println!("verdicts of HotSpot and Crease: {verdicts:?}");
    assert!(verdicts.keys().all(|&(hotspot, crease)| crease != "linked" || hotspot == "linked"), "a bad class ran");
    let agreed: usize = verdicts.iter().filter(|((hotspot, crease), _)| hotspot == crease).map(|(_, n)| n).sum();
    assert!(agreed >= count - count / 50, "only {agreed} verdicts agree");
    for verdict in ["linked", "VerifyError", "ClassFormatError"] {
        assert!(verdicts[&(verdict, verdict)] > count / 20, "too few mutants end in {verdict}");
    }
}

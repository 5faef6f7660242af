//! `crease profile`. Its page is tested in `tests/browser`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use regex_lite::Regex;

use crate::support::{Folder, Outcome};

const SPIN: &str = r#"
public class Spin {
    static long sink;
    static void spin() {
        for (int i = 0; i < 1000; i++) sink = sink * 31 + i;
    }
    static void deep(int depth, long until) {
        if (depth > 0) deep(depth - 1, until);
        else while (System.nanoTime() < until) spin();
    }
    public static void main(String[] arguments) throws Exception {
        deep(Integer.parseInt(arguments[0]), System.nanoTime() + 400_000_000L);
        System.out.println(String.join(" ", arguments) + new String(System.in.readAllBytes()));
        System.err.println("the program's own");
        switch (arguments[1]) {
            case "forever" -> deep(0, Long.MAX_VALUE);
            case "throw" -> throw new IllegalStateException();
            case "halt" -> Runtime.getRuntime().halt(4);
            case "close" -> System.err.close();
            default -> System.exit(3);
        }
    }
}"#;

fn spinner() -> Folder {
    let folder = Folder::new();
    folder.write("Spin.java", SPIN);
    folder
}

/// Folded stacks, each with its samples.
struct Stacks(Vec<(String, f64)>);

impl Stacks {
    fn read(folder: &Folder, name: &str) -> Stacks {
        let parse = |line: &str| line.rsplit_once(' ').map(|(stack, count)| (stack.to_owned(), count.parse().unwrap()));
        Stacks(fs::read_to_string(folder.path(name)).unwrap().lines().map(|line| parse(line).unwrap()).collect())
    }

    fn samples(&self, pattern: &str) -> f64 {
        let pattern = Regex::new(pattern).unwrap();
        self.0.iter().filter(|(stack, _)| pattern.is_match(stack)).map(|(_, samples)| samples).sum()
    }
}

/// The percentage at the start of the line that has this text.
#[track_caller]
fn share(summary: &str, text: &str) -> f64 {
    let line = summary.lines().find(|line| line.contains(text)).unwrap_or_else(|| panic!("no {text} in\n{summary}"));
    line.split('%').next().unwrap().trim().parse().unwrap()
}

#[test]
fn shares_are_those_that_the_program_measures_itself() {
    let folder = Folder::new();
    folder.write("Shares.java", include_str!("programs/Shares.java"));
    let flags = "-XX:CompileCommand=dontinline,Shares::leaf -XX:CompileCommand=exclude,Shares::interpret*";
    let run = folder.crease(&format!("profile --folded stacks {flags} Shares.java")).exits(0);
    let stacks = Stacks::read(&folder, "stacks");

    let parts: Vec<(&str, &str)> = run.stdout.lines().map(|line| line.split_once(' ').unwrap()).collect();
    let all_time: f64 = parts.iter().map(|(_, time)| time.parse::<f64>().unwrap()).sum();
    assert_eq!(parts.len(), 5);
    for (name, time) in parts {
        let expected = 100.0 * time.parse::<f64>().unwrap() / all_time;
        let found =
            100.0 * stacks.samples(&format!(r"Shares\.spend;Shares\.{name}")) / stacks.samples(r"Shares\.spend");
        assert!((found - expected).abs() < 3.0, "{name} has {found}%, not {expected}%\n{}", run.stderr);
    }
    for (name, rest) in [
        ("inlining", r"Shares\.scramble$"),
        ("interpreting", r"Shares\.interpretedCallee;\[interpreter\]$"),
        ("copying", r".*\[(intrinsics|native code)\]$"),
        ("deflating", r".*deflateBytesBytes;\[native code\]$"),
    ] {
        let whole = stacks.samples(&format!(r"Shares\.{name}"));
        let expected = stacks.samples(&format!(r"^Shares\.main;Shares\.spend;Shares\.{name};{rest}"));
        assert!(expected > 0.7 * whole, "{name}: {expected} of {whole}\n{}", run.stderr);
    }
    let in_leaf = stacks.samples(r"Shares\.leaf");
    assert!(in_leaf > 0.0);
    assert_eq!(stacks.samples(r"^java\.lang\.Thread\.run;.*Shares\.calling;Shares\.leaf"), in_leaf);
    assert_eq!(stacks.samples(""), run.stderr.split(' ').nth(2).unwrap().parse::<f64>().unwrap());
    let inlined = Regex::new(r"%  Shares\.scramble  \(Shares\.java:1[678], inlined in Shares\.\w+\)").unwrap();
    assert!(inlined.is_match(&run.stderr), "{}", run.stderr);
}

#[test]
fn allocations_the_collector_and_deoptimisations_are_reported() {
    let folder = Folder::new();
    let source = r#"
import java.util.Arrays;
public class Churn {
    static final Object[] KEPT = new Object[300_000];
    static int path(int phase) {
        if (phase == 1) return 3;
        if (phase == 2) return 5;
        return phase == 3 ? 7 : 9;
    }
    public static void main(String[] arguments) {
        for (int i = 0; i < 200_000; i++) {
            KEPT[0] = new byte[4984];
            KEPT[1] = Arrays.copyOf(new long[0], 370);
            for (int j = 0; j < 25; j++) KEPT[(25 * i + j) % KEPT.length] = new int[16];
        }
        for (int i = 0; i < 400_000; i++) path(i / 100_000);
    }
}"#;
    folder.write("Churn.java", source);
    let summary = folder.crease("profile -Xbatch -XX:CompileCommand=dontinline,Churn::path Churn.java").exits(0).stderr;
    for (site, expected) in
        [("byte[] in Churn.main (Churn.java:12)", 50.0), ("int[] in Churn.main (Churn.java:14)", 20.0)]
    {
        assert!((share(&summary, site) - expected).abs() < 3.0, "{summary}");
    }
    assert!((share(&summary, ") ← Churn.main (Churn.java:13)") - 30.0).abs() < 3.0, "{summary}");
    assert!(share(&summary, "%  collector") > 0.0 && share(&summary, "%  compiler") > 0.0);
    assert!(summary.contains("3×  Churn.path  (Churn.java:8: a path was taken that had never run)"), "{summary}");
}

#[test]
fn the_programs_output_and_status_are_unchanged() {
    let folder = spinner();
    folder.write("input", " and its input");
    for (flags, ending, status) in [("", "exit", 3), ("-Xint", "throw", 1), ("-Xcomp", "halt", 4)] {
        let run = |command: &str| {
            let mut command = folder.command(&format!("{command} {flags} Spin.java 0 {ending} --html x"));
            Outcome::of(command.stdin(fs::File::open(folder.path("input")).unwrap())).exits(status)
        };
        let plain = run("run");
        let profiled = run("profile --summary=summary").prints("--html x and its input");
        assert_eq!((profiled.stdout, profiled.stderr), (plain.stdout, plain.stderr));
        assert!(share(&fs::read_to_string(folder.path("summary")).unwrap(), "Spin.spin") > 0.0);
    }
    assert!(!folder.path("x").exists());
    folder.crease("profile Spin.java 0 close").exits(0).says("the program's own\n\n== profile: ");
}

#[test]
fn ctrl_c_still_gives_the_profile() {
    let folder = spinner();
    folder.jdk_tool("javac Spin.java");
    // A shell ignores SIGINT in what it runs in the background, and these tests may be run so.
    let mut command = Command::new("env");
    command.args(["--default-signal=INT", env!("CARGO_BIN_EXE_crease"), "profile", "--html", "page.html"]);
    command.args(["-cp", ".", "Spin", "0", "forever"]).current_dir(folder.path("."));
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    Outcome::of(Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id()))).exits(0);

    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(130));
    assert!(share(&String::from_utf8(ended.stderr).unwrap(), "Spin.spin") > 0.0);
    assert!(fs::read_to_string(folder.path("page.html")).unwrap().contains("sink = sink * 31 + i"));
}

#[test]
fn a_very_deep_stack_keeps_its_youngest_frames() {
    let folder = spinner();
    folder.crease("profile --folded stacks --html page.html Spin.java 5000 exit").exits(3);
    assert!(Stacks::read(&folder, "stacks").samples(r"^\[older frames\];Spin\.deep;.*Spin\.spin") > 0.0);
}

/// It would warn of any method that compiles to other code the second time.
#[test]
fn the_page_shows_a_large_programs_code_as_it_ran() {
    let folder = Folder::new();
    folder.write("Shares.java", include_str!("programs/Shares.java"));
    let run = folder.crease("profile -Xeager --html page.html -m jdk.compiler/com.sun.tools.javac.Main Shares.java");
    assert!(!run.exits(0).stderr.contains("warning"));
    assert!(folder.path("Shares.class").exists());
    assert!(fs::read_to_string(folder.path("page.html")).unwrap().matches("compiled when it grew hot").count() > 10);
}

#[test]
fn sources_are_found_in_a_projects_folders_and_in_jars() {
    let folder = Folder::new();
    folder.write("app/src/main/java/a/b/Spin.java", format!("package a.b; {SPIN}"));
    folder.jdk_tool("javac -d app/target/classes app/src/main/java/a/b/Spin.java");
    folder.jdk_tool("jar cfe spin.jar a.b.Spin -C app/target/classes .");
    let has_source = |program: &str| {
        folder.crease(&format!("profile --html page.html {program} 0 exit")).exits(3);
        fs::read_to_string(folder.path("page.html")).unwrap().contains("sink = sink * 31 + i")
    };
    assert!(has_source("-cp app/target/classes a.b.Spin"));
    assert!(!has_source("-jar spin.jar"));
    assert!(has_source("-jar --sources app/src/main/java spin.jar"));
    folder.jdk_tool("jar cf spin-sources.jar -C app/src/main/java .");
    assert!(has_source("-jar spin.jar"));
}

#[test]
fn mistakes_are_refused_before_the_program_runs() {
    let folder = spinner();
    folder.crease("profile").refuses(2, "see `crease profile --help`");
    folder.crease("profile --html").refuses(2, "--html needs a value");
    folder.crease("profile --top many Spin.java 0 exit").refuses(2, "--top");
    folder.crease("profile --html no/such/page.html Spin.java 0 exit").refuses(1, "cannot write no/such/page.html");
    folder.crease("profile --sources nowhere Spin.java 0 exit").refuses(1, "cannot find nowhere");
    folder.crease("run --html page.html Spin.java 0 exit").refuses(2, "unknown option");
    folder.crease("profile --help").exits(0).prints("--folded <FILE>");
}

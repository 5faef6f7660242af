//! What the JIT compiles, and what its log says of that.

use crate::support::Folder;

/// The log's lines about one method of the class `Hot`, which has these members.
fn log_of(method: &str, flags: &str, members: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.write("Hot.java", format!("class Hot {{ {members} }}"));
    folder.crease(&format!("run -Xstrict -Xjitlog=log {flags} Hot.java")).exits(0);
    let log = std::fs::read_to_string(folder.path("log")).unwrap();
    let name = format!("Hot::{method}");
    log.lines().filter(|line| line.split(' ').nth(1) == Some(&name)).map(String::from).collect()
}

fn passes(line: &str) -> Vec<&str> {
    line.split_once(" by ").unwrap().1.split(',').collect()
}

#[test]
fn only_the_passes_that_changed_the_code_are_credited() {
    let members = "
        static int add(int a, int b) { return a + b; }
        static int sum(int[] cells) { int sum = 0; for (int cell : cells) sum += cell; return sum; }
        public static void main(String[] args) {
            for (int i = 0; i < 3000; i++) { add(i, 1); sum(new int[200]); }
        }";
    let loop_steps = ["range-checks", "vectorise", "unroll", "counted-loops", "polls"];
    let plain = log_of("add", "-Xbatch", members);
    for idle in loop_steps.into_iter().chain(["direct-calls", "implicit-nulls", "layout", "inline", "hoist"]) {
        assert!(!passes(&plain[0]).contains(&idle), "{idle} in {plain:?}");
    }
    assert!(passes(&plain[0]).contains(&"frames"), "{plain:?}");
    let looping = log_of("sum", "-Xbatch", members);
    for busy in ["counted-loops", "implicit-nulls", "layout", "peephole"] {
        assert!(passes(&looping[0]).contains(&busy), "no {busy} in {looping:?}");
    }
}

#[test]
fn compileonly_still_inlines_and_exclude_does_not() {
    let members = "
        static int helper(int x) { return x + 1; }
        static int hot(int x) { return helper(x); }
        public static void main(String[] args) { for (int i = 0; i < 9000; i++) hot(i); }";
    let inlines = |command: &str| {
        let flags = format!("-Xbatch -XX:CompileCommand={command}");
        assert_eq!(log_of("helper", &flags, members), [""; 0]);
        passes(&log_of("hot", &flags, members)[0]).contains(&"inline")
    };
    assert!(inlines("compileonly,Hot::hot"));
    assert!(!inlines("exclude,Hot::helper"));
}

#[test]
fn code_compiled_during_initialisation_is_replaced_once_that_is_over() {
    let members = "
        static int total;
        static void count(int amount) { total += amount; }
        static { for (int i = 0; i < 9000; i++) count(i); }
        public static void main(String[] args) { for (int i = 0; i < 9000; i++) count(i); }";
    let log = log_of("count", "-Xbatch -XX:CompileCommand=dontinline,Hot::count", members);
    let events: Vec<_> = log.iter().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(events, ["compiled", "deoptimised", "compiled"]);
}

#[test]
fn a_method_that_builds_a_large_table_compiles() {
    let rows = 300;
    let locals: String = (0..rows).map(|row| format!("int[] row{row} = {{{row}}};")).collect();
    let pairs: String = (0..rows).map(|row| format!("{{row{row}, row{}}},", rows - 1 - row)).collect();
    let members = format!(
        "static Object[][] table() {{ {locals} return new Object[][] {{ {pairs} }}; }}
        public static void main(String[] args) {{ for (int i = 0; i < 300; i++) table(); }}"
    );
    assert_eq!(log_of("table", "-Xeager -XX:CompileCommand=compileonly,Hot::table", &members).len(), 1);
}

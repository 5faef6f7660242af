//! Large programs give HotSpot's output, by default and interpreted. All but javac are Debian's packages.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::support::{Folder, Outcome, debian_jar};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The files under a folder, by their relative paths.
fn contents(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = WalkDir::new(root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().strip_prefix(root).unwrap().into(), fs::read(file.path()).unwrap())).collect()
}

/// Runs a command on HotSpot, and then in both modes. `result` tells what must be the same, which is returned.
fn compare<T: PartialEq + std::fmt::Debug>(folder: &Folder, arguments: &str, result: impl Fn(Outcome) -> T) -> T {
    let run = |outcome| {
        let result = result(outcome);
        _ = fs::remove_dir_all(folder.path("out"));
        result
    };
    let expected = run(folder.hotspot(arguments));
    for mode in ["-Xstrict", "-Xint"] {
        assert_eq!(run(folder.crease(&format!("{mode} {arguments}"))), expected, "with {mode}");
    }
    expected
}

/// Compares the class files that a compiler makes of one of the project's folders, and returns how many there are.
fn compare_compilers(compiler: &str, sources: &str) -> usize {
    let (folder, mut names) = (Folder::new(), String::new());
    let mut files = contents(&Path::new(ROOT).join(sources));
    // Programs for certain JDKs may not compile on this one.
    files.retain(|_, text| !text.starts_with(b"// jdk:"));
    for (path, text) in files {
        folder.write(path.to_str().unwrap(), text);
        names += &format!(" {}", path.display());
    }
    let digests = |outcome: Outcome| {
        outcome.exits(0);
        Vec::from_iter(contents(&folder.path("out")).into_iter().map(|(path, bytes)| (path, blake3::hash(&bytes))))
    };
    compare(&folder, &format!("{compiler} -nowarn -encoding UTF-8 -d out{names}"), digests).len()
}

#[test]
fn javac_compiles_the_corpus() {
    let javac = "-m jdk.compiler/com.sun.tools.javac.Main --add-modules jdk.incubator.vector";
    assert!(compare_compilers(javac, "tests/corpus") > 200);
}

#[test]
fn the_eclipse_compiler_compiles_the_corpus_support() {
    let compiler = format!("-cp {} org.eclipse.jdt.internal.compiler.batch.Main -11", debian_jar("ecj"));
    assert!(compare_compilers(&compiler, "tests/corpus/support") > 3);
}

#[test]
fn rhino_interprets_and_compiles_a_script() {
    const SCRIPT: &str = r#"
        function* primes(limit) {
            for (var n = 2, composite = []; n < limit; n++) {
                if (!composite[n]) {
                    for (var multiple = n * n; multiple < limit; multiple += n) composite[multiple] = true;
                    yield n;
                }
            }
        }
        var gaps = {}, last = 2;
        for (var prime of primes(30000)) {
            gaps[prime - last] = (gaps[prime - last] || 0) + 1;
            last = prime;
        }
        print(JSON.stringify(gaps), "a1b22".replace(/\d+/g, digits => digits * 2), (1e21).toString(7));
        print(new Date(0).toISOString(), new XML("<a><b>1</b></a>").b);
        try { null.field } catch (error) { print(error) }
        var thread = new java.lang.Thread(function () {
            print(new java.util.ArrayList(["from", "Java"]).size(), "last", last);
        });
        thread.start();
        thread.join();
    "#;
    let folder = Folder::new();
    folder.write("script.js", SCRIPT);
    for level in [-1, 9] {
        let arguments = format!("-jar {} -version 200 -opt {level} script.js", debian_jar("js"));
        assert!(compare(&folder, &arguments, |outcome| outcome.exits(0).stdout).ends_with("2 last 29989\n"));
    }
}

#[test]
fn h2_runs_queries_on_a_database_file() {
    const SCRIPT: &str = "
        CREATE TABLE account(id INT PRIMARY KEY, name VARCHAR(40) NOT NULL UNIQUE, region CHAR(2), opened DATE);
        CREATE TABLE entry(id IDENTITY PRIMARY KEY, account INT REFERENCES account(id), amount DECIMAL(12, 2));
        CREATE INDEX entry_amount ON entry(amount);
        INSERT INTO account SELECT x, 'holder ' || x, CHAR(65 + MOD(x, 5)) || CHAR(75 + MOD(x, 3)),
            DATEADD(DAY, x * 7, DATE '2020-01-01') FROM SYSTEM_RANGE(1, 200);
        INSERT INTO entry(account, amount)
            SELECT 1 + MOD(x * x + 3 * x, 200), MOD(x * 7919, 100003) / 100.0 - 400 FROM SYSTEM_RANGE(1, 4000);
        SELECT region, COUNT(*), SUM(amount), ROUND(STDDEV_POP(amount), 4), RANK() OVER (ORDER BY SUM(amount))
            FROM entry JOIN account ON account = account.id GROUP BY region ORDER BY region;
        SET AUTOCOMMIT OFF;
        DELETE FROM entry WHERE amount < 0;
        SELECT COUNT(*) FROM entry;
        ROLLBACK;
        SELECT COUNT(*), MEDIAN(amount) FROM entry;
        SELECT RAWTOHEX(HASH('SHA-256', STRINGTOUTF8(name))), JSON_OBJECT('id': id, 'on': opened)
            FROM account WHERE REGEXP_LIKE(name, '[13]7$');
        WITH RECURSIVE collatz(step, n) AS (
            SELECT 0, 27 UNION ALL
            SELECT step + 1, CASE WHEN MOD(n, 2) = 0 THEN n / 2 ELSE 3 * n + 1 END FROM collatz WHERE n > 1
        ) SELECT MAX(step), MAX(n) FROM collatz;
    ";
    let folder = Folder::new();
    folder.write("script.sql", SCRIPT);
    let arguments = format!(
        "-cp {} org.h2.tools.RunScript -url jdbc:h2:./out/db -script script.sql -showResults",
        debian_jar("h2")
    );
    assert!(compare(&folder, &arguments, |outcome| outcome.exits(0).stdout).contains("--> 111 9232"));
}

#[test]
fn junit_reports_passes_and_a_failure() {
    let folder = Folder::new();
    folder.write("LedgerTest.java", include_str!("programs/LedgerTest.java"));
    folder.jdk_tool(&format!("javac -Xlint:all,-path -Werror -cp {} LedgerTest.java", debian_jar("junit4")));
    let report =
        compare(&folder, &format!("-cp {}:. org.junit.runner.JUnitCore LedgerTest", debian_jar("junit4")), |outcome| {
            outcome.exits(1).stdout.lines().filter(|line| !line.starts_with("Time: ")).collect::<Vec<_>>().join("\n")
        });
    assert!(report.contains("Tests run: 9,  Failures: 1"), "{report}");
}

//! What ten times the input costs the collector and the compiler.

use std::fs;

use anyhow::{Result, ensure};

use crate::median;
use crate::process::{Jvms, Run};

const RUNS: usize = 3;
const COMPILE_TIME: &str = "compile time (us)";

/// Both sizes are beyond the processor's cache and a roomy eden, in which a smaller program's data would die for free.
pub fn collector(jvms: &Jvms) -> Result<()> {
    println!("\n{:34}{:>12}{:>12}{:>7}", "live data", "100 MiB", "1000 MiB", "ratio");
    let runs = |megabytes: u32| repeat(|| jvms.crease(&["--stats"], &["LiveData".into(), megabytes.to_string()]));
    let sizes = [runs(100)?, runs(1000)?];
    print_row("longest pause, ms", &sizes, |run| Ok(run.count("longest pause (us)")? / 1e3))?;
    print_row("all pauses, ms", &sizes, |run| Ok(run.count("collection time (us)")? / 1e3))?;
    print_row("peak memory, MiB", &sizes, |run| Ok(run.peak_mebibytes))
}

/// Each statement takes about 25 bytes of bytecode. `#` stands for its number.
const STATEMENTS: [(&str, &str); 4] = [
    ("arithmetic", "a = (a * 31 + b) ^ (a >>> 7); b += a & (b << 3 | #);"),
    ("branches", "if ((a & 1 << # % 5) == 0) b += a; else a ^= b + #; a += 7;"),
    ("calls and allocation", "held = new int[] {a}; a = Integer.rotateLeft(a, #) + opaque(b);"),
    ("loops over an array", "for (int i = 0; i < data.length; i++) a += data[i] ^ #;"),
];

pub fn compiler(jvms: &Jvms) -> Result<()> {
    const SMALL: usize = 60;
    const LARGE: usize = 600;
    const FLAGS: [&str; 4] = [
        "--stats",
        "-Xbatch",
        "-XX:CompileCommand=compileonly,Large::work",
        "-XX:CompileCommand=dontinline,Large::opaque",
    ];
    println!("\n{:34}{:>12}{:>12}{:>7}", "compile time in ms, by statements", SMALL, LARGE, "ratio");
    let runs = |statement, count| {
        fs::write(jvms.folder.join("Large.java"), large_class(statement, count))?;
        jvms.javac(&["Large.java".into()])?;
        repeat(|| jvms.crease(&FLAGS, &["Large".into()]))
    };
    // The first compilation also sets the compiler up, which would flatter the ratios.
    let set_up = median(runs("", 0)?.iter().map(|run| run.count(COMPILE_TIME)).collect::<Result<_>>()?);
    for (name, statement) in STATEMENTS {
        print_row(name, &[runs(statement, SMALL)?, runs(statement, LARGE)?], |run| {
            let compilations = run.count("methods compiled")? + run.count("loops compiled (OSR)")?;
            ensure!(compilations > 0.0 && run.count("bail-outs")? == 0.0, "the method of {name} was not compiled");
            Ok((run.count(COMPILE_TIME)? - set_up) / compilations / 1e3)
        })?;
    }
    Ok(())
}

fn large_class(statement: &str, count: usize) -> String {
    let body: String = (0..count).map(|number| statement.replace('#', &number.to_string())).collect();
    format!(
        "public class Large {{
            static Object held;
            static int opaque(int value) {{ return value + 1; }}
            static int work(int a, int b, int[] data) {{ {body} return a + b; }}
            public static void main(String[] args) {{
                for (int i = 0; i < 5000; i++) work(i * 7919, i, new int[i % 4]);
            }}
        }}"
    )
}

fn repeat(run: impl Fn() -> Result<Run>) -> Result<Vec<Run>> {
    (0..RUNS).map(|_| run()).collect()
}

fn print_row(name: &str, [small, large]: &[Vec<Run>; 2], figure: impl Fn(&Run) -> Result<f64>) -> Result<()> {
    let typical = |runs: &[Run]| runs.iter().map(&figure).collect::<Result<_>>().map(median);
    let small = typical(small)?;
    let large = typical(large)?;
    println!("{name:34}{small:12.1}{large:12.1}{:7.1}", large / small);
    Ok(())
}

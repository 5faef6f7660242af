//! What ten times the input costs the collector and the compiler.

use std::fs;

use anyhow::{Result, ensure};

use crate::median;
use crate::process::{Jvms, Run};

const RUNS: usize = 3;
const COMPILE_TIME: &str = "compile time (us)";

/// Both sizes are beyond the processor's cache and a roomy eden, in which a smaller program's data would die for free.
const LIVE_MEGABYTES: [u32; 2] = [100, 1000];

/// What is compared of each run.
struct Figures {
    whole_run: f64,
    all_pauses: f64,
    longest_pause: f64,
    peak_memory: f64,
}

type Figure = fn(&Figures) -> f64;

const FIGURES: [(&str, Figure); 4] = [
    ("whole run, ms", |figures| figures.whole_run),
    ("all pauses, ms", |figures| figures.all_pauses),
    ("longest pause, ms", |figures| figures.longest_pause),
    ("peak memory, MiB", |figures| figures.peak_memory),
];

/// Each size is run on Crease and with HotSpot's parallel collector, in turn.
pub fn collector(jvms: &Jvms) -> Result<()> {
    for program in ["LiveData", "LiveMap"] {
        let [small, large] = LIVE_MEGABYTES.map(|megabytes| {
            let arguments = [program.into(), megabytes.to_string()];
            let pair = |_| Ok((on_crease(jvms, &arguments)?, on_hotspot(jvms, &arguments)?));
            (0..RUNS).map(pair).collect::<Result<Vec<_>>>()
        });
        let (small, large) = (small?, large?);
        println!(
            "\n{program:20}{:>10}{:>12}{:>10}{:>12}{:>8}",
            "100 MiB", "to HotSpot", "1000 MiB", "to HotSpot", "growth"
        );
        for (name, figure) in FIGURES {
            let [(small, small_ratio), (large, large_ratio)] = [&small, &large].map(|pairs| {
                let crease = median(pairs.iter().map(|(crease, _)| figure(crease)).collect());
                let hotspot = median(pairs.iter().map(|(_, hotspot)| figure(hotspot)).collect());
                (crease, crease / hotspot)
            });
            println!("{name:20}{small:10.0}{small_ratio:12.2}{large:10.0}{large_ratio:12.2}{:8.1}", large / small);
        }
    }
    Ok(())
}

fn on_crease(jvms: &Jvms, arguments: &[String]) -> Result<Figures> {
    figures(&jvms.crease(&["-verbose:gc"], arguments)?)
}

fn on_hotspot(jvms: &Jvms, arguments: &[String]) -> Result<Figures> {
    figures(&jvms.hotspot(&["-XX:+UseParallelGC", "-verbose:gc"], arguments)?)
}

/// On both VMs, the line of a collection ends in its length.
fn figures(run: &Run) -> Result<Figures> {
    let length = |line: &str| line.rsplit(' ').next()?.strip_suffix("ms")?.parse::<f64>().ok();
    let pauses: Vec<f64> = run.stdout.lines().filter_map(length).collect();
    ensure!(!pauses.is_empty(), "no collection was logged");
    Ok(Figures {
        whole_run: run.milliseconds,
        all_pauses: pauses.iter().sum(),
        longest_pause: pauses.iter().copied().fold(0.0, f64::max),
        peak_memory: run.peak_mebibytes,
    })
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

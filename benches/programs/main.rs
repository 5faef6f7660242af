//! Times whole runs of Java programs on Crease and on HotSpot in turn, and measures how the collector and the compiler
//! scale. `cargo bench --bench programs -- javac h2` runs only those rows; see `docs/performance.md`.

mod process;
mod scaling;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;

use process::{Jvms, Run};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/bench-programs");
const ESPRIMA: &str = "/usr/share/javascript/esprima/esprima.js";

/// HotSpot's default, and the settings that suit a short run on few cores better.
const DEFAULT: &[&str] = &[];
const SERIAL: &[&str] = &["-XX:+UseSerialGC"];
const SERIAL_C1: &[&str] = &["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"];

struct Program {
    name: &'static str,
    /// How often each JVM runs it.
    runs: usize,
    /// HotSpot runs it with each of these, and gets a row for each.
    hotspot_settings: &'static [&'static [&'static str]],
    arguments: Vec<String>,
    /// Whether it counts in the geometric mean.
    is_application: bool,
}

/// Crease's time over HotSpot's.
struct Ratios {
    /// With the first of HotSpot's settings, which for an application is the default.
    to_first: f64,
    /// With its fastest.
    to_best: f64,
}

fn main() -> Result<()> {
    let wanted: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name);
    let folder = TempDir::new()?;
    let jvms = Jvms::find(folder.path())?;
    let programs = programs();
    let names: Vec<_> = programs.iter().map(|program| program.name).chain(["collector", "compiler"]).collect();
    ensure!(wanted.iter().all(|name| names.contains(&name.as_str())), "the rows are {}", names.join(", "));
    jvms.javac(&sources(&["api", "whole-run"]))?;

    println!(
        "{:14}{:>11}{:>12}{:>7}{:>12}{:>13}{:>7}  HotSpot's flags",
        "", "Crease ms", "HotSpot ms", "ratio", "Crease MiB", "HotSpot MiB", "ratio"
    );
    let mut applications = Vec::new();
    for program in programs.iter().filter(|program| is_wanted(program.name)) {
        let ratios = compare(&jvms, program).with_context(|| format!("cannot time {}", program.name))?;
        if program.is_application {
            applications.push(ratios);
        }
    }
    if applications.len() > 1 {
        let mean = |ratio: fn(&Ratios) -> f64| {
            applications.iter().map(ratio).product::<f64>().powf(1.0 / applications.len() as f64)
        };
        println!(
            "geometric mean of the {} applications' times: {:.2} of HotSpot's default, {:.2} of its best on each",
            applications.len(),
            mean(|ratios| ratios.to_first),
            mean(|ratios| ratios.to_best)
        );
    }
    if is_wanted("collector") {
        scaling::collector(&jvms)?;
    }
    if is_wanted("compiler") {
        scaling::compiler(&jvms)?;
    }
    Ok(())
}

fn programs() -> Vec<Program> {
    let words = |line: &str| line.split(' ').map(str::to_owned).collect::<Vec<_>>();
    let small = |name, runs, line, hotspot_settings| Program {
        name,
        runs,
        hotspot_settings,
        arguments: words(line),
        is_application: false,
    };
    let application = |name, line, rest: Vec<String>| Program {
        name,
        runs: 3,
        hotspot_settings: &[DEFAULT, SERIAL, SERIAL_C1],
        arguments: [words(line), rest].concat(),
        is_application: true,
    };
    let parse_itself = format!(
        "var window = this, file = '{ESPRIMA}'; load(file);
         for (var i = 0; i < 2; i++) print(JSON.stringify(esprima.parse(readFile(file))).length)"
    );
    vec![
        small("hello", 41, "Hello", &[DEFAULT, SERIAL_C1]),
        small("lambda", 41, "HelloLambda", &[DEFAULT, SERIAL_C1]),
        small("binary-trees", 7, "BinaryTrees 18", &[SERIAL]),
        application(
            "javac",
            "-m jdk.compiler/com.sun.tools.javac.Main -encoding UTF-8 -d out",
            sources(&["api", "general", "loops", "workloads"]),
        ),
        // Debian's version stops at Java 11, which the other folders go beyond.
        application(
            "ecj",
            "-cp /usr/share/java/ecj.jar org.eclipse.jdt.internal.compiler.batch.Main -nowarn -11 -cp . -d out",
            sources(&["loops", "workloads"]),
        ),
        application("rhino", "-jar /usr/share/java/js.jar -e", vec![parse_itself]),
        application(
            "h2",
            "-cp /usr/share/java/h2.jar org.h2.tools.RunScript -url jdbc:h2:mem: -showResults -script",
            vec![format!("{PROGRAMS}/whole-run/shop.sql")],
        ),
    ]
}

/// The Java files in these folders of the bundled programs.
fn sources(folders: &[&str]) -> Vec<String> {
    let files = folders.iter().flat_map(|folder| WalkDir::new(Path::new(PROGRAMS).join(folder)).sort_by_file_name());
    let is_java = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "java");
    files.flatten().map(|entry| entry.into_path()).filter(is_java).map(|file| file.display().to_string()).collect()
}

/// Prints a row of medians for each of HotSpot's settings, and returns the ratios of the times.
fn compare(jvms: &Jvms, program: &Program) -> Result<Ratios> {
    let mut ours = Vec::new();
    let mut theirs: Vec<_> = program.hotspot_settings.iter().map(|flags| (flags, Vec::new())).collect();
    for _ in 0..program.runs {
        let crease = jvms.crease(&[], &program.arguments)?;
        for (flags, runs) in &mut theirs {
            let hotspot = jvms.hotspot(flags, &program.arguments)?;
            ensure!(crease.stdout == hotspot.stdout, "Crease's output differs from HotSpot's");
            runs.push(hotspot);
        }
        ours.push(crease);
    }
    let mut ratios = Vec::new();
    for (flags, runs) in &theirs {
        ratios.push(print_row(program.name, &ours, runs, flags));
    }
    Ok(Ratios { to_first: ratios[0], to_best: ratios.into_iter().fold(0.0, f64::max) })
}

/// Returns the ratio of the times.
fn print_row(name: &str, ours: &[Run], theirs: &[Run], flags: &[&str]) -> f64 {
    let both = |figure: fn(&Run) -> f64| [ours, theirs].map(|runs| median(runs.iter().map(figure).collect()));
    let [time, their_time] = both(|run| run.milliseconds);
    let [memory, their_memory] = both(|run| run.peak_mebibytes);
    let ratio = time / their_time;
    let memory_ratio = memory / their_memory;
    let flags = flags.join(" ");
    println!(
        "{name:14}{time:11.1}{their_time:12.1}{ratio:7.2}{memory:12.1}{their_memory:13.1}{memory_ratio:7.2}  {flags}"
    );
    ratio
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

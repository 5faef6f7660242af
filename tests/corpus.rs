//! Runs each program in `tests/corpus` on HotSpot and, in every mode, on Crease. Standard output and the exit status
//! must be the same.
//!
//! To add a test, add a file with a `main`. `cargo test --test corpus Arithmetic::comp` runs one program in one mode.
//! Lines at the very top of a file change how it is run:
//!
//! | line | meaning |
//! |---|---|
//! | `// flags: -Xmx64m` | arguments for both VMs |
//! | `// crease-flags: --cache-slots 2` | arguments for Crease alone |
//! | `// modes: int default` | only these of [`MODES`]; `eager` brings `wide` with it |
//! | `// variants: -Xvector=128 -Xvector=256` | one more eager run with each of these flags |
//! | `// gcstress: 500` | allocations between collections, in the modes that stress the collector |
//! | `// jdk: 21` | it runs only on this JDK and later ones; `17 to 21` gives a last one too |
//! | `// status: 1` | the exit status, where it is not 0 |

use std::fs::{self, File};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, anyhow, bail, ensure};
use libtest_mimic::{Arguments, Trial};
use tempfile::{NamedTempFile, TempDir};
use walkdir::WalkDir;

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corpus");
const CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/corpus");
const VECTOR_API: &str = "jdk.incubator.vector";
const TIMEOUT: Duration = Duration::from_secs(180);
const DEFAULT_GC_STRESS: u32 = 2000;
const MAX_LINES_SHOWN: usize = 20;

/// The oracle is HotSpot's interpreter. Its compilers change what some failures throw, and drop their traces.
const HOTSPOT_FLAGS: [&str; 2] = ["-Xint", "-XX:+UseSerialGC"];

struct Mode {
    name: &'static str,
    flag: Option<&'static str>,
    stresses_gc: bool,
}

/// Each mode's flags are separated by spaces.
static MODES: [Mode; 8] = [
    Mode { name: "int", flag: Some("-Xint"), stresses_gc: false },
    Mode { name: "default", flag: None, stresses_gc: false },
    Mode { name: "comp", flag: Some("-Xcomp"), stresses_gc: false },
    Mode { name: "eager", flag: Some("-Xeager"), stresses_gc: false },
    // The heap lies just below 32 GiB.
    Mode { name: "wide", flag: Some("-Xeager -XX:HeapBaseMinAddress=32g"), stresses_gc: false },
    Mode { name: "gcstress-int", flag: Some("-Xint"), stresses_gc: true },
    Mode { name: "gcstress-eager", flag: Some("-Xeager"), stresses_gc: true },
    Mode { name: "unloadstress", flag: Some("-Xeager -Xunloadstress=10"), stresses_gc: false },
];

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for program in Program::all()? {
        let program = Arc::new(program);
        let eager = MODES.iter().find(|mode| mode.name == "eager").context("there is an eager mode")?;
        let variants = program.variants.iter().map(|flag| (eager, Some(flag.clone())));
        for (mode, variant) in program.modes.iter().map(|&mode| (mode, None)).chain(variants) {
            let program = Arc::clone(&program);
            let name = format!("{}::{}{}", program.name, mode.name, variant.as_deref().unwrap_or_default());
            trials.push(Trial::test(name, move || {
                program.check(mode, variant).map_err(|error| format!("{error:#}").into())
            }));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

struct Program {
    source: PathBuf,
    jdks: RangeInclusive<u32>,
    name: String,
    flags: Vec<String>,
    crease_flags: Vec<String>,
    modes: Vec<&'static Mode>,
    variants: Vec<String>,
    gc_stress: u32,
    status: i32,
    expected: OnceLock<Result<String>>,
}

impl Program {
    /// Those that the JDK in use can run.
    fn all() -> Result<Vec<Self>> {
        let release = fs::read_to_string(find_jdk()?.join("release"))?;
        let number =
            release.split_once("JAVA_VERSION=\"").and_then(|(_, version)| version.split(['.', '"', '-']).next());
        let jdk: u32 = number.context("the JDK's `release` file gives no version")?.parse()?;
        let read = |source: &PathBuf| Self::read(source).with_context(|| source.display().to_string());
        let mut programs =
            java_files(WalkDir::new(CORPUS).max_depth(1))?.iter().map(read).collect::<Result<Vec<_>>>()?;
        programs.retain(|program| program.jdks.contains(&jdk));
        Ok(programs)
    }

    fn read(source: &Path) -> Result<Self> {
        let mut program = Self {
            source: source.to_owned(),
            jdks: 0..=u32::MAX,
            name: source.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            flags: Vec::new(),
            crease_flags: Vec::new(),
            modes: MODES.iter().collect(),
            variants: Vec::new(),
            gc_stress: DEFAULT_GC_STRESS,
            status: 0,
            expected: OnceLock::new(),
        };
        let mode = |name| MODES.iter().find(|mode| mode.name == name).with_context(|| format!("unknown mode {name}"));
        let text = fs::read_to_string(source)?;
        for (key, value) in text.lines().map_while(|line| line.strip_prefix("// ")?.split_once(':')) {
            let words = value.split_whitespace();
            match key {
                "flags" => program.flags.extend(words.map(String::from)),
                "crease-flags" => program.crease_flags.extend(words.map(String::from)),
                "modes" => {
                    let wide = value.split_whitespace().any(|name| name == "eager").then_some("wide");
                    program.modes = words.chain(wide).map(mode).collect::<Result<_>>()?;
                }
                "variants" => program.variants.extend(words.map(String::from)),
                "gcstress" => program.gc_stress = value.trim().parse().context("gcstress")?,
                "jdk" => {
                    let (first, last) = value
                        .trim()
                        .split_once(" to ")
                        .map_or((value.trim(), None), |(first, last)| (first, Some(last)));
                    program.jdks =
                        first.parse().context("jdk")?..=last.map_or(Ok(u32::MAX), str::parse).context("jdk")?;
                }
                "status" => program.status = value.trim().parse().context("status")?,
                _ => bail!("unknown header `{key}`"),
            }
        }
        Ok(program)
    }

    fn check(&self, mode: &Mode, variant: Option<String>) -> Result<()> {
        static BUILD: LazyLock<Result<Build>> = LazyLock::new(Build::new);
        let build = shared(&BUILD)?;
        let expected = shared(self.expected.get_or_init(|| self.hotspot_output(build)))?;

        let mut crease = Command::new(env!("CARGO_BIN_EXE_crease"));
        crease
            .arg("-Xstrict")
            .args(mode.flag.into_iter().flat_map(str::split_whitespace))
            .args(variant)
            .args(&self.crease_flags);
        crease.args(mode.stresses_gc.then(|| format!("-Xgcstress={}", self.gc_stress)));
        let run = self.run(crease, build)?;
        ensure!(run.exited_with(self.status) && run.stdout == *expected, run.describe(self.status, expected));
        Ok(())
    }

    fn hotspot_output(&self, build: &Build) -> Result<String> {
        let cached = build.folder.join(format!("{}.stdout", self.name));
        if let Ok(output) = fs::read_to_string(&cached) {
            return Ok(output);
        }
        let mut java = Command::new(build.jdk.join("bin/java"));
        java.args(HOTSPOT_FLAGS);
        let run = self.run(java, build)?;
        // Otherwise a broken program could pass by failing alike on both.
        ensure!(
            run.exited_with(self.status),
            "the program fails on HotSpot\n{}",
            run.describe(self.status, &run.stdout)
        );
        ensure!(!run.stdout.is_empty(), "the program prints nothing");
        let file = NamedTempFile::new_in(&build.folder)?;
        fs::write(&file, &run.stdout)?;
        file.persist(cached)?;
        Ok(run.stdout)
    }

    fn run(&self, mut vm: Command, build: &Build) -> Result<Run> {
        vm.args(&self.flags).arg("-cp").arg(&build.folder).arg(&self.name);
        let command = format!("{vm:?}").replace('"', "");
        let output = TempDir::new()?;
        let (stdout, stderr) = (output.path().join("stdout"), output.path().join("stderr"));
        let mut child =
            vm.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?).spawn()?;
        let deadline = Instant::now() + TIMEOUT;
        while child.try_wait()?.is_none() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
        let status = child.try_wait()?;
        child.kill()?;
        child.wait()?;
        let read = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Run { command, status, stdout: read(stdout)?, stderr: read(stderr)? })
    }
}

/// Borrows a result that several trials need.
fn shared<T>(result: &Result<T>) -> Result<&T> {
    result.as_ref().map_err(|error| anyhow!("{error:#}"))
}

/// The compiled corpus, in a folder named after the sources and the JDK. HotSpot's outputs are kept there too.
struct Build {
    jdk: PathBuf,
    folder: PathBuf,
}

impl Build {
    fn new() -> Result<Self> {
        let jdk = find_jdk()?;
        let mut sources = java_files(WalkDir::new(CORPUS).min_depth(2))?;
        sources.extend(Program::all()?.into_iter().map(|program| program.source));
        let mut key = blake3::Hasher::new();
        key.update(HOTSPOT_FLAGS.concat().as_bytes());
        for file in sources.iter().chain([&jdk.join("release")]) {
            key.update(&fs::read(file).with_context(|| file.display().to_string())?);
        }
        let folder = Path::new(CACHE).join(&key.finalize().to_hex()[..16]);
        if !folder.exists() {
            fs::create_dir_all(CACHE)?;
            let scratch = TempDir::new_in(CACHE)?;
            let mut javac = Command::new(jdk.join("bin/javac"));
            let output = javac
                .args(["-encoding", "UTF-8", "--add-modules", VECTOR_API, "-d"])
                .arg(scratch.path())
                .args(&sources)
                .output()?;
            ensure!(output.status.success(), "javac failed\n{}", String::from_utf8_lossy(&output.stderr));
            // Another test process may have finished first.
            fs::rename(scratch.path(), &folder).or_else(|error| if folder.exists() { Ok(()) } else { Err(error) })?;
        }
        Ok(Self { jdk, folder })
    }
}

/// The JDK that Crease will choose.
fn find_jdk() -> Result<PathBuf> {
    let on_path = || Some(which::which("java").ok()?.canonicalize().ok()?.ancestors().nth(2)?.into());
    let named = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    named.or_else(on_path).context("the tests need a JDK: run them through scripts/with-jdk")
}

fn java_files(walk: WalkDir) -> Result<Vec<PathBuf>> {
    let mut files: Vec<_> =
        walk.sort_by_file_name().into_iter().map(|entry| Ok(entry?.into_path())).collect::<Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "java"));
    Ok(files)
}

struct Run {
    command: String,
    /// `None` if it ran out of time.
    status: Option<ExitStatus>,
    stdout: String,
    stderr: String,
}

impl Run {
    fn exited_with(&self, code: i32) -> bool {
        self.status.and_then(|status| status.code()) == Some(code)
    }

    fn describe(&self, expected_status: i32, expected_stdout: &str) -> String {
        let mut lines = vec![format!("$ {}", self.command)];
        match self.status {
            None => lines.push(format!("timed out after {TIMEOUT:?}")),
            Some(status) if !self.exited_with(expected_status) => {
                lines.push(format!("{status}, expected {expected_status}"));
            }
            Some(_) => {}
        }
        if self.stdout != expected_stdout {
            lines.push("standard output (- HotSpot, + Crease):".into());
            lines.extend(differences(expected_stdout, &self.stdout).take(MAX_LINES_SHOWN));
        }
        if !self.stderr.is_empty() {
            lines.push("standard error:".into());
            lines.extend(self.stderr.lines().take(MAX_LINES_SHOWN).map(|line| format!("    {line}")));
        }
        lines.join("\n")
    }
}

/// Compares by position, since a wrong result changes a line and a crash drops the last ones.
fn differences<'a>(expected: &'a str, actual: &'a str) -> impl Iterator<Item = String> {
    let [mut expected, mut actual] = [expected, actual].map(|text| text.split_inclusive('\n'));
    let pairs = (1..).map(move |number| (number, expected.next(), actual.next()));
    let pairs = pairs.take_while(|(_, old, new)| old.or(*new).is_some()).filter(|(_, old, new)| old != new);
    pairs.flat_map(|(number, old, new)| {
        let show = |sign, line: Option<&str>| Some(format!("{number:4} {sign} {}", line?.trim_end_matches('\n')));
        [show('-', old), show('+', new)].into_iter().flatten()
    })
}

//! The ways to run a program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

/// Only the programs and the library classes that they call are compiled. That saves time, and keeps a wrong fold out
/// of the driver.
const COMPILED: &str = "P* java.lang.Object java.lang.Class java.lang.Math java.lang.Number java.lang.Integer \
    java.lang.Long java.lang.Float java.lang.Double java.lang.Enum java.lang.Record java.lang.String \
    java.lang.StringLatin1 java.util.Arrays jdk.internal.util.ArraysSupport";
const FENCES: [&str; 4] =
    ["exclude,P*::turn", "dontinline,Program::direct", "dontinline,Program::opaque", "dontinline,Program::churn"];

/// The `java` of the JDK that Crease will choose.
pub fn java() -> PathBuf {
    env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map_or("java".into(), |it| Path::new(&it).join("bin/java"))
}

#[derive(Clone)]
pub struct Engine {
    pub name: &'static str,
    executable: PathBuf,
    flags: Vec<String>,
    pub disabled: Vec<String>,
}

impl Engine {
    /// The oracle is HotSpot's interpreter, which has fewer faults than its compilers.
    pub fn hotspot() -> Engine {
        let flags = ["-Xint", "-XX:+UseSerialGC"].map(String::from).into();
        Engine { name: "hotspot", executable: java(), flags, disabled: Vec::new() }
    }

    pub fn compiles(&self) -> bool {
        self.flags.iter().all(|flag| flag != "-Xint")
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.executable);
        command.args(&self.flags);
        if !self.disabled.is_empty() {
            command.args(["--disable", &self.disabled.join(",")]);
        }
        if self.compiles() {
            command.args(COMPILED.split(' ').map(|class| format!("-XX:CompileCommand=compileonly,{class}::*")));
            command.args(FENCES.map(|fence| format!("-XX:CompileCommand={fence}")));
        }
        command
    }
}

/// As a shell command.
impl fmt::Display for Engine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?}", self.command())
    }
}

pub struct Crease {
    executable: PathBuf,
    pub passes: Vec<String>,
    gc_stress: u32,
}

impl Crease {
    pub fn new(executable: &Path, gc_stress: u32) -> Result<Crease> {
        let unusable = || format!("cannot run `{} passes`; build it, or name it with --crease", executable.display());
        let output = Command::new(executable).arg("passes").output().with_context(unusable)?;
        ensure!(output.status.success(), unusable());
        let list = String::from_utf8(output.stdout)?;
        let passes = list.lines().filter_map(|line| line.split_whitespace().next()).map(String::from).collect();
        Ok(Crease { executable: executable.to_owned(), passes, gc_stress })
    }

    /// The seed chooses the passes that are off, the period of deoptimisation, and the policy of each engine that
    /// is not named after one.
    pub fn engines(&self, seed: u64) -> Vec<Engine> {
        let mut random = Rng::with_seed(seed);
        let engine = |name, policy, extra: Option<String>| Engine {
            name,
            executable: self.executable.clone(),
            flags: [policy, "-Xstrict"].map(String::from).into_iter().chain(extra).collect(),
            disabled: Vec::new(),
        };
        let disabled = self.passes.iter().filter(|_| random.u8(..4) == 0).cloned().collect();
        let period = random.u32(10..200);
        let mut policy = || if random.bool() { "-Xeager" } else { "-Xcomp" };
        vec![
            engine("interpreter", "-Xint", None),
            engine("eager", "-Xeager", None),
            engine("comp", "-Xcomp", None),
            Engine { disabled, ..engine("passes-off", policy(), None) },
            engine("deopt-stress", policy(), Some(format!("-Xdeoptstress={period}"))),
            engine("gc-stress", policy(), Some(format!("-Xgcstress={}", self.gc_stress))),
            engine("unload-stress", policy(), Some("-Xunloadstress=3".to_owned())),
            engine("vector-256", policy(), Some("-Xvector=256".to_owned())),
            engine("vector-128", policy(), Some("-Xvector=128".to_owned())),
        ]
    }
}

//! Finding the JDK.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use crease_vm::Release;

use super::class::Class;
use super::modules::Modules;

const ADVICE: &str = "Crease needs JDK 17, 21 or 25: install one, and name it with --jdk or JAVA_HOME";
/// In a folder that `crease home` has made, this leads to the JDK that the rest belongs to.
pub const LINK_TO_JDK: &str = "crease-jdk";

#[derive(Clone)]
pub struct Jdk {
    pub home: PathBuf,
    /// The text of its `release` file, which identifies the build.
    pub release: String,
}

impl Jdk {
    /// The JDK whose class library runs: the one named, else `JAVA_HOME`, else the owner of `java` on `PATH`.
    pub fn find(named: Option<&Path>) -> Result<Jdk> {
        let (home, origin) = match (named, env::var_os("JAVA_HOME").filter(|home| !home.is_empty())) {
            (Some(home), _) => (home.to_owned(), "--jdk"),
            (None, Some(home)) => (home.into(), "JAVA_HOME"),
            (None, None) => (owner_of_java().with_context(|| format!("no JDK found; {ADVICE}"))?, "`java` on PATH"),
        };
        let jdk = Jdk::at(&home, origin)?;
        let version = jdk.version().unwrap_or("of unknown version");
        ensure!(jdk.library().is_some(), "{} (from {origin}) is JDK {version}; {ADVICE}", home.display());
        Ok(jdk)
    }

    /// The JDK, of any version, in the folder that `origin` gave.
    pub fn at(home: &Path, origin: &str) -> Result<Jdk> {
        let read =
            || Some(Jdk { home: home.canonicalize().ok()?, release: fs::read_to_string(home.join("release")).ok()? });
        read().with_context(|| format!("{} (from {origin}) is not a JDK: it has no `release` file", home.display()))
    }

    pub fn version(&self) -> Option<&str> {
        let value = self.release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?;
        Some(value.trim().trim_matches('"'))
    }

    pub fn has_module(&self, name: &str) -> bool {
        let modules = self.release.lines().find_map(|line| line.strip_prefix("MODULES=")).unwrap_or_default();
        modules.split([' ', '"']).any(|module| module == name) && !name.is_empty()
    }

    /// A class of its library, by internal name. This reads the whole image, so it is for rare needs.
    pub fn class(&self, name: &str) -> Result<Option<&'static Class>> {
        Modules::of(self)?.class(name)
    }

    /// `None` if Crease cannot run its class library.
    pub fn library(&self) -> Option<Release> {
        let major = self.version()?.split(['.', '-', '+']).next()?;
        Release::numbered(major.parse().ok()?)
    }

    /// Its own folder, unless that is a home of Crease's.
    pub fn original_home(&self) -> PathBuf {
        fs::read_link(self.home.join(LINK_TO_JDK)).unwrap_or_else(|_| self.home.clone())
    }

    /// HotSpot's launcher, and never Crease in its place.
    pub fn java(&self) -> Result<PathBuf> {
        self.tool("java", "so it has no HotSpot to compare with")
    }

    /// The first number of its version, such as `25`.
    pub fn feature_release(&self) -> String {
        self.version().unwrap_or_default().chars().take_while(char::is_ascii_digit).collect()
    }

    pub fn javac(&self) -> Result<PathBuf> {
        self.tool("javac", "so it runs class files and jars, but no source file or benchmark; those need a full JDK")
    }

    fn tool(&self, name: &str, consequence: &str) -> Result<PathBuf> {
        let path = self.original_home().join("bin").join(name);
        ensure!(path.is_file(), "{} has no bin/{name}, {consequence}", self.home.display());
        Ok(path)
    }
}

fn owner_of_java() -> Option<PathBuf> {
    let java = which::which("java").ok()?.canonicalize().ok()?;
    Some(java.parent()?.parent()?.to_owned())
}

/// A command for a JVM that works for us. JDK 17 cannot open a path with accents unless its locale is UTF-8.
pub fn jvm_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env("LC_ALL", "C.UTF-8");
    command
}

//! The installed JDK, which supplies the tests with real class files.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use crease_classfile::Image;

/// `JAVA_HOME`, or else the JDK that owns the `javac` on `PATH`.
fn jdk_home() -> PathBuf {
    env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from).unwrap_or_else(|| {
        let path = env::var_os("PATH").unwrap_or_default();
        let javac = env::split_paths(&path).find_map(|folder| folder.join("javac").canonicalize().ok());
        javac.expect("the tests need JDK 17: run them through scripts/with-jdk").ancestors().nth(2).unwrap().into()
    })
}

pub fn image_bytes() -> &'static [u8] {
    static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| fs::read(jdk_home().join("lib/modules")).unwrap());
    &BYTES
}

pub fn image() -> Image<'static> {
    Image::new(image_bytes()).unwrap()
}

/// The standard output of one of the JDK's tools.
pub fn run_tool(tool: &str, arguments: &[&str]) -> String {
    let output = Command::new(jdk_home().join("bin").join(tool)).args(arguments).output().unwrap();
    assert!(output.status.success(), "{tool} failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// One of the classes that `Sample.java` compiles to.
pub fn sample(class: &str) -> Vec<u8> {
    static FOLDER: LazyLock<String> = LazyLock::new(|| {
        let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/classfile-sample");
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format/Sample.java");
        run_tool("javac", &["-g", "-parameters", "-encoding", "UTF-8", "-d", folder, source]);
        folder.to_owned()
    });
    fs::read(format!("{}/{class}.class", *FOLDER)).unwrap()
}

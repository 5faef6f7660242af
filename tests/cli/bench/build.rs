//! `--build`, with Debian's Maven and Gradle. Both work offline.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::against::commit;
use super::{printing, snapshot};
use crate::support::{Folder, Outcome, debian_jar};

const REPOSITORY: &str = "/usr/share/maven-repo";
const BRIEFLY: &str = "--engines jit -wi 0 -i 1 -r 1ms";
/// It needs another module's class, that module's resource, and a library.
const EXPRESSION: &str = "Words.word + new String(getClass().getResourceAsStream(\"/word.txt\").readAllBytes()) + junit.runner.Version.class";

/// A project in `project`, with the modules `core` and `bench`. The annotations are a third, in place of JMH's jar.
fn project(set: &str) -> Folder {
    let folder = Folder::new();
    write_word(&folder, 1);
    folder.write("project/core/src/main/resources/word.txt", " resource ");
    folder.write(&format!("project/bench/src/{set}/java/app/Bench.java"), printing("Bench", EXPRESSION));
    for name in ["Benchmark", "Level", "Scope", "Setup", "State"] {
        let path = format!("org/openjdk/jmh/annotations/{name}.java");
        let source = fs::read(format!("{}/bench-programs/api/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        folder.write(&format!("project/api/src/main/java/{path}"), source);
    }
    folder
}

fn write_word(folder: &Folder, word: u32) {
    let source = format!("package app; public class Words {{ public static int word = {word}; }}");
    folder.write("project/core/src/main/java/app/Words.java", source);
}

/// A plugin that Debian has, in whatever version.
fn plugin(name: &str) -> String {
    let mut versions =
        fs::read_dir(format!("{REPOSITORY}/org/apache/maven/plugins/{name}")).expect("scripts/test installs it");
    let version = versions.next().unwrap().unwrap().file_name().into_string().unwrap();
    format!("<plugin><artifactId>{name}</artifactId><version>{version}</version></plugin>")
}

fn coordinates(group: &str, artifact: &str, version: &str) -> String {
    format!("<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>")
}

fn write_poms(folder: &Folder) {
    let pom = |content: String| format!("<project><modelVersion>4.0.0</modelVersion>{content}</project>");
    let plugins = ["maven-compiler-plugin", "maven-dependency-plugin", "maven-resources-plugin"].map(plugin).concat();
    let root = coordinates("app", "root", "1");
    folder.write("project/pom.xml", pom(format!(
        "{root}<packaging>pom</packaging><modules><module>api</module><module>core</module><module>bench</module></modules>
        <properties><maven.compiler.release>17</maven.compiler.release></properties>
        <build><plugins>{plugins}</plugins></build>"
    )));
    let needed =
        [coordinates("app", "api", "1"), coordinates("app", "core", "1"), coordinates("junit", "junit", "4.x")];
    let needed = needed.map(|artifact| format!("<dependency>{artifact}</dependency>")).concat();
    for (module, needed) in [("api", ""), ("core", ""), ("bench", &needed)] {
        let content =
            format!("<parent>{root}</parent><artifactId>{module}</artifactId><dependencies>{needed}</dependencies>");
        folder.write(&format!("project/{module}/pom.xml"), pom(content));
    }
    // Maven writes in its local repository, so it gets one of its own that leads to Debian's.
    fs::create_dir(folder.path("repository")).unwrap();
    for group in fs::read_dir(REPOSITORY).unwrap().map(Result::unwrap) {
        symlink(group.path(), folder.path("repository").join(group.file_name())).unwrap();
    }
}

fn with_maven(folder: &Folder, arguments: &str) -> Command {
    let mut command = folder.command(&format!("bench {arguments} --build --build-arg --offline {BRIEFLY} --build-arg"));
    command.arg(format!("-Dmaven.repo.local={}", folder.path("repository").display()));
    command
}

#[test]
fn maven_builds_a_module_with_what_it_needs_and_only_when_asked() {
    let folder = project("test");
    write_poms(&folder);
    folder.crease("bench project --list").exits(1).says("cannot find the package junit.runner");
    assert!(!folder.path("project/core/target").exists());

    // Beside a revision, both sides are built in copies.
    commit(&folder);
    write_word(&folder, 2);
    let before = snapshot(&folder.path("project"));
    let outcome = Outcome::of(&mut with_maven(&folder, "project --against HEAD -f 2")).exits(0);
    outcome.says("on jit@HEAD:\n    <1 resource class junit").says("on jit:\n    <2 resource class junit");
    assert!(snapshot(&folder.path("project")) == before);

    Outcome::of(&mut with_maven(&folder, "project/bench")).exits(0).says("<2 resource class junit.runner.Version>");
    folder.write("project/core/src/main/java/app/Words.java", "broken");
    Outcome::of(&mut with_maven(&folder, "project")).exits(1).says("mvn failed").says("Words.java");
}

#[test]
fn gradle_builds_the_source_sets_that_have_benchmarks() {
    let folder = project("jmh");
    folder.write("project/bench/src/test/java/BrokenTest.java", "broken");
    folder.write("project/settings.gradle", "include 'api', 'core', 'bench'");
    folder.write("project/build.gradle", "subprojects { apply plugin: 'java' }");
    let needed = format!("project(':api'), project(':core'), files('{}')", debian_jar("junit4"));
    folder.write(
        "project/bench/build.gradle",
        format!("sourceSets {{ jmh }}\ndependencies {{ jmhImplementation {needed} }}"),
    );
    let mut command = folder.command(&format!("bench project --build --build-arg --offline {BRIEFLY}"));
    Outcome::of(command.env("GRADLE_USER_HOME", folder.path("home")))
        .exits(0)
        .says("<1 resource class junit.runner.Version>");
}

#[test]
fn a_build_needs_a_build_file() {
    let folder = project("jmh");
    folder.crease("bench project --build").refuses(1, "--build needs a pom.xml or a build.gradle");
    folder.crease("bench --build").refuses(2, "--build needs the folder of a Maven or Gradle project");
}

//! `java`'s options mean to Crease what they mean to HotSpot.

use std::process::Command;

use crate::support::{Folder, Outcome, jdk_program};

fn observer() -> Folder {
    let folder = Folder::new();
    folder.write("Observer.java", include_str!("programs/Observer.java")).jdk_tool("javac Observer.java");
    folder
}

/// Runs both VMs, which must print the same and end the same.
#[track_caller]
fn agree(folder: &Folder, variables: &[(&str, &str)], arguments: &str) -> Outcome {
    let mut java = Command::new(jdk_program("java"));
    // With G1, all of the heap counts in `maxMemory`.
    java.args(["-XX:+UseG1GC", "-XX:TieredStopAtLevel=1"]).args(arguments.split(' '));
    let expected = Outcome::of(java.current_dir(folder.path(".")).env_remove("CLASSPATH").envs(variables.to_owned()));
    let actual = Outcome::of(folder.command(arguments).envs(variables.to_owned()));
    assert_eq!((actual.status, &actual.stdout), (expected.status, &expected.stdout), "{arguments}\n{}", actual.stderr);
    actual
}

#[test]
fn the_heap_is_sized_as_on_hotspot() {
    let folder = observer();
    for flags in [
        "-Xmx1g -XX:MaxHeapSize=0x4000000",
        "-XX:MaxRAM=1g",
        "-XX:MaxRAM=320m",
        "-XX:MaxRAM=128m",
        "-XX:MaxRAM=128m -XX:MinRAMPercentage=25",
        "-XX:MaxRAMPercentage=62.5 -XX:MaxRAM=1g",
        "-XX:MaxRAM=1g -XX:ErgoHeapSizeLimit=160m",
        "-XX:MaxRAM=128m -Xms200m",
    ] {
        agree(&folder, &[], &format!("{flags} Observer heap bean")).exits(0);
    }
    folder.crease("-Xms2g -Xmx1g Observer").refuses(1, "(-Xms) is larger than its maximum");
}

#[test]
fn flags_that_change_behaviour_are_honoured() {
    let folder = observer();
    let open = "--add-opens=java.base/java.lang=ALL-UNNAMED";
    let subjects = "processors direct boxes gc stack trace hidden null strings signals files renamed";
    for flags in [
        "-Xmixed",
        "-XX:ActiveProcessorCount=37 -XX:MaxDirectMemorySize=4m -XX:AutoBoxCacheMax=1000 -XX:+DisableExplicitGC -Xbatch",
        "-XX:ThreadStackSize=65536 -XX:MaxJavaStackTraceDepth=0 -XX:-ShowCodeDetailsInExceptionMessages -Xrs",
        "-XX:MaxJavaStackTraceDepth=20 -XX:+UnlockDiagnosticVMOptions -XX:+ShowHiddenFrames -XX:-CompactStrings",
        "-XX:-StackTraceInThrowable -XX:-MaxFDLimit -XX:-UseContainerSupport -Xverify:all -Xss0",
        "-Djava.vm.name=Renamed -Djava.vm.specification.vendor=Renamed -Dsun.nio.MaxDirectMemorySize=1",
    ] {
        agree(&folder, &[], &format!("{open} {flags} Observer {subjects}")).exits(0);
    }
}

#[test]
fn a_full_heap_can_end_the_run_or_start_a_command() {
    let folder = observer();
    agree(&folder, &[], "-Xmx32m -XX:+ExitOnOutOfMemoryError Observer fill").exits(3);
    agree(&folder, &[], "-XX:+ExitOnOutOfMemoryError Observer huge").exits(3);
    let commands = [("JAVA_TOOL_OPTIONS", "-XX:OnOutOfMemoryError='echo 100%%; echo twice'")];
    agree(&folder, &commands, "-Xmx32m Observer fill fill").exits(0).prints("\n100%\n");
    folder.crease("-Xmx32m -XX:+HeapDumpOnOutOfMemoryError Observer fill").exits(0).says("does not support heap dumps");
}

#[test]
fn finalization_can_be_disabled() {
    let folder = Folder::new();
    folder.write(
        "Last.java",
        "class Last {
            protected void finalize() { System.out.print(\"finalized \"); System.exit(0); }
            public static void main(String[] args) throws Exception {
                new Last();
                System.gc();
                Thread.sleep(Long.parseLong(args[0]));
            }
        }",
    );
    folder.crease("--finalization=enabled Last.java 60000").exits(0).prints("finalized");
    assert_eq!(folder.crease("--finalization=disabled Last.java 300").exits(0).stdout, "");
}

#[test]
fn other_flags_are_refused_by_name_unless_they_only_tune() {
    let folder = observer();
    for (flag, message) in [
        ("-XX:StartFlightRecording=duration=1s", "does not support Flight Recorder"),
        ("-XX:hashCode=2", "-XX:hashCode=2: Crease does not support"),
        ("-Dcom.sun.management.jmxremote.port=0", "the remote JMX agent"),
        ("-XX:MaxHeapsize=64m", "did you mean `MaxHeapSize`?"),
        ("-XX:DisableExplicitGC", "expected -XX:+DisableExplicitGC or"),
        ("-XX:+MaxRAM", "expected -XX:MaxRAM=VALUE"),
        ("-XX:MaxRAMPercentage=101", "from 0 to 100"),
        ("-XX:ContendedPaddingWidth=7", "a multiple of 8"),
        ("-Xverify:some", "unknown option `-Xverify:some`"),
    ] {
        folder.crease(&format!("{flag} Observer")).refuses(2, message);
    }
    let tuning = "-XX:+StressGCM -XX:LoopUnrollLimit=0 -XX:-UseCompressedOops -Xlog:gc -Xshare:off -Xcheck:jni -Xmn8m";
    folder.crease(&format!("{tuning} -Xunknown -XX:+IgnoreUnrecognizedVMOptions Observer")).exits(0);
}

#[test]
fn no_flag_of_hotspots_is_taken_for_a_slip() {
    let folder = Folder::new();
    let listing = "-XX:+UnlockDiagnosticVMOptions -XX:+UnlockExperimentalVMOptions -XX:+PrintFlagsInitial";
    let listing = folder.hotspot(listing).exits(0).stdout;
    let with_default = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["bool", name, "=", value, ..] => Some(format!("-XX:{}{name}", if value == "true" { '+' } else { '-' })),
        [kind, name, "=", value, ..] if !kind.starts_with("ccstr") => Some(format!("-XX:{name}={value}")),
        _ => None,
    };
    let flags: Vec<String> = listing.lines().filter_map(with_default).collect();
    assert!(flags.len() > 500, "{listing}");
    folder.write("all", flags.join("\n")).crease("@all -version").exits(0);
}

#[test]
fn the_environment_is_read_by_javas_rules() {
    let folder = observer();
    folder
        .write("more", "-Dfile=argfile")
        .write("vm", "-Dfile=\"vm #options\"")
        .write("flags", "+DisableExplicitGC #\n");
    let variables = [
        ("JAVA_TOOL_OPTIONS", r#"-Da=first -Db=first -Dc=first -Dodd=#x"y \n"'"'\z -Dat=@more"#),
        ("JDK_JAVA_OPTIONS", "-Db=launcher\t-Dc=launcher @more -Dmore='#1 \\t'"),
        ("_JAVA_OPTIONS", "-Dd=last"),
    ];
    agree(&folder, &variables, "-Dc=given -Dd=given Observer a b c d odd at more file")
        .prints("d: last\nodd: #xy \\n\"\\z\n")
        .says("NOTE: Picked up JDK_JAVA_OPTIONS: ")
        .says("\nPicked up _JAVA_OPTIONS: -Dd=last\n");
    agree(&folder, &[], "-XX:VMOptionsFile=vm -XX:Flags=flags Observer file gc").prints("vm #options\ngc: false");
    for (variable, text, message) in [
        ("JAVA_TOOL_OPTIONS", "-Da='b", "unmatched quote in JAVA_TOOL_OPTIONS"),
        ("_JAVA_OPTIONS", "@more", "`@more` is not allowed in _JAVA_OPTIONS"),
        ("JDK_JAVA_OPTIONS", "-jar x.jar", "`-jar` is not allowed in JDK_JAVA_OPTIONS"),
    ] {
        Outcome::of(folder.command("Observer").env(variable, text)).refuses(2, message);
    }
    folder.write("loop", "-XX:VMOptionsFile=loop").crease("-XX:VMOptionsFile=loop Observer").refuses(2, "name another");
}

#[test]
fn the_launcher_answers_questions() {
    let folder = observer();
    agree(&folder, &[], "--list-modules").prints("java.base@");
    agree(&folder, &[], "--describe-module java.logging").prints("exports java.util.logging");
    agree(&folder, &[], "--validate-modules Observer heap").exits(0);
    agree(&folder, &[], "--dry-run Observer heap").exits(0);
    agree(&folder, &[], "--dry-run Missing").exits(1);
    agree(&folder, &[], "-Djava.class.path=gone -cp x:. Observer java.class.path sun.java.command").exits(0);
    folder.crease("--disable-@files -cp @x:. Observer java.class.path").exits(0).prints("@x:.\n");
    folder.crease("-XshowSettings:properties -version").exits(0).says("java.vm.name = Crease").says("crease version");
}

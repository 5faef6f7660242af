//! What happens when the VM itself faults, and when the cache is in a bad state.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::support::{Folder, Outcome};

const WILD: &str = r#"
public class Wild {
    static void $noinline$poke(sun.misc.Unsafe unsafe, long address) {
        unsafe.putInt(address, 1);
    }

    public static void main(String[] args) throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) field.get(null);
        long address = unsafe.allocateMemory(4);
        for (int i = 0; i <= 500; i++) $noinline$poke(unsafe, i < 500 ? address : 8);
    }
}"#;

const GREETER: &str = r#"public class Greeter { public static void main(String[] a) { System.out.println("hi"); } }"#;

#[test]
fn a_fault_is_reported_with_the_java_stack() {
    let folder = Folder::new();
    folder.write("Wild.java", WILD);
    let report = |flag| {
        folder
            .crease(&format!("{flag} Wild.java"))
            .says("SIGSEGV at address 0x8")
            .says("Please report it")
            .says("at Wild.main(Wild.java:12)")
    };
    report("-Xint").says("at Wild.$noinline$poke(Wild.java:4)");
    report("-Xeager").says("In the compiled code of 'void Wild.$noinline$poke(");
}

#[test]
fn runs_share_the_cache_and_repair_it() {
    let folder = Folder::new();
    folder.write("Greeter.java", GREETER);
    let run = || {
        Outcome::of(folder.command("Greeter.java").env("XDG_CACHE_HOME", folder.path("cache"))).exits(0).prints("hi")
    };
    let run_together = || std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(run))));
    run_together();
    let files = walkdir::WalkDir::new(folder.path("cache")).into_iter().map(|entry| entry.unwrap().into_path());
    let class = files.filter(|file| file.ends_with("Greeter.class")).collect::<Vec<_>>();
    assert_eq!(class.len(), 1);
    fs::write(&class[0], "damaged").unwrap();
    run_together();
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_time() {
    let folder = Folder::new();
    // Even root cannot make a folder within a file.
    folder.write("Greeter.java", GREETER).write("temporary/other", "");
    let mut command = folder.command("Greeter.java");
    Outcome::of(command.env("XDG_CACHE_HOME", folder.path("Greeter.java")).env("TMPDIR", folder.path("temporary")))
        .exits(0)
        .prints("hi");
}

/// Writes down the folder that it was loaded from.
const WHERE: &str = r#"public class Where {
    public void timeWhere(int count) throws Exception {
        var folder = Where.class.getProtectionDomain().getCodeSource().getLocation().toURI();
        java.nio.file.Files.writeString(java.nio.file.Path.of("where"), folder.getPath());
    }
}"#;

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn nothing_is_loaded_from_a_cache_that_others_can_write() {
    let folder = Folder::new();
    set_mode(&folder.path("."), 0o700);
    // Somebody has taken the names that could be guessed.
    let user = fs::metadata(folder.path(".")).unwrap().uid();
    for name in [format!("temporary/crease-{user}"), format!("temporary/crease-{user}-0")] {
        fs::create_dir_all(folder.path(&name)).unwrap();
        set_mode(&folder.path(&name), 0o777);
    }
    set_mode(&folder.path("temporary"), 0o1777);
    let dump = || {
        let mut command = folder.write("Where.java", WHERE).command("dump Where.java");
        Outcome::of(command.env("XDG_CACHE_HOME", folder.path("cache")).env("TMPDIR", folder.path("temporary")))
    };
    let origin = || {
        dump().exits(0);
        PathBuf::from(fs::read_to_string(folder.path("where")).unwrap())
    };
    let usual = origin();
    assert!(usual.starts_with(folder.path("cache").canonicalize().unwrap()), "{usual:?}");

    let class = usual.join("Where.class");
    set_mode(&class, 0o666);
    assert_eq!(origin(), usual);
    assert_eq!(fs::metadata(&class).unwrap().mode() & 0o022, 0, "the entry is made anew");

    let mut fallbacks = Vec::new();
    for (open, mode) in [("cache/crease/classes", 0o770), ("cache/crease", 0o707), ("cache", 0o770)] {
        set_mode(&folder.path(open), mode);
        fallbacks.push(origin());
        set_mode(&folder.path(open), 0o700);
    }
    fallbacks.dedup();
    let [fallback] = &fallbacks[..] else { panic!("runs do not share one folder: {fallbacks:?}") };
    assert!(fallback.starts_with(folder.path("temporary").canonicalize().unwrap()), "{fallback:?}");
    assert_eq!(fs::metadata(fallback.parent().unwrap()).unwrap().mode() & 0o777, 0o700);

    set_mode(&folder.path("cache"), 0o777);
    set_mode(&folder.path("temporary"), 0o777);
    dump().refuses(1, "temporary is open to other users");
}

#[test]
fn completions_know_the_commands() {
    Folder::new().crease("completions bash").exits(0).prints("--ablate");
}

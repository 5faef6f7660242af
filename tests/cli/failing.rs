//! What happens when the VM itself faults, and when the cache is in a bad state.

use std::fs;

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

#[test]
fn completions_know_the_commands() {
    Folder::new().crease("completions bash").exits(0).prints("--ablate");
}

//! A mapped file that has been cut short. HotSpot 17 throws too late for a program to compare with.

use crate::support::Folder;

#[test]
fn each_kind_of_access_throws_on_every_tier() {
    let folder = Folder::new();
    folder.write("TruncatedMapping.java", include_str!("programs/TruncatedMapping.java"));
    for mode in ["-Xint", "-Xbatch", "-Xeager"] {
        let outcome = folder.crease(&format!("run -Xstrict {mode} TruncatedMapping.java")).exits(0);
        assert_eq!(outcome.stdout, "done InternalError done\n".repeat(9), "{mode}");
    }
}

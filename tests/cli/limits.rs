//! The limits that `docs/limits.md` states.

use crate::support::Folder;

#[test]
fn a_program_past_a_limit_gets_an_error_that_names_it() {
    let folder = Folder::new();
    folder.write("Limits.java", include_str!("programs/Limits.java"));
    folder.write("support/RawClass.java", include_str!("../corpus/support/RawClass.java"));
    folder.write("support/Reloader.java", include_str!("../corpus/support/Reloader.java"));
    folder.jdk_tool("javac -d . -sourcepath . Limits.java");
    let output = folder.crease("-Xmx64m Limits").exits(0).stdout;
    let expected = [
        ("heap: java.lang.OutOfMemoryError", "Java heap space"),
        ("array: java.lang.OutOfMemoryError", "Requested array size exceeds VM limit"),
        ("stack: java.lang.StackOverflowError", ""),
        ("longest method: 1", ""),
        ("longer method: java.lang.ClassFormatError", "invalid code length 65536"),
        ("largest frame: 1", ""),
        ("larger frame: java.lang.VerifyError", "too many locals and operands"),
        ("complex method: java.lang.VerifyError", "too complex to verify"),
        ("some subroutines: 1", ""),
        ("more subroutines: java.lang.VerifyError", "subroutines are nested too deeply"),
        ("deepest class: class C500", ""),
        ("deeper class: java.lang.LinkageError", "C501 has more than 500 levels of supertypes"),
        ("diamonds: class Impl", ""),
    ];
    assert_eq!(output.lines().count(), expected.len(), "{output}");
    for (line, (start, cause)) in output.lines().zip(expected) {
        assert!(line.starts_with(start) && line.contains(cause), "{line}");
    }
}

#[test]
fn a_heap_size_out_of_range_is_reported() {
    let folder = Folder::new();
    folder.write("Main.java", "class Main { public static void main(String[] a) { System.out.print(7); } }");
    folder.crease("-Xmx1m Main.java").refuses(1, "the heap must be at least 2 MiB");
    folder.crease("-Xmx33g Main.java").refuses(1, "the heap can be at most 32 GiB");
    folder.crease("-Xmx32g -Xss1k Main.java").exits(0).prints("7");
}

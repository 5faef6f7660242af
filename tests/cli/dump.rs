//! How `crease dump` chooses methods.

use crate::support::Folder;

#[test]
fn shows_every_benchmark_or_the_one_named() {
    let folder = Folder::new();
    let all = folder.crease("dump IsPrimitive --stage bytecode").exits(0);
    assert_eq!(all.stdout.matches("== IsPrimitive.").count(), 6);
    let one = folder.crease("dump IsPrimitive IsPrimitive.byte_inline --stage bytecode").exits(0);
    assert!(!one.prints("== IsPrimitive.byte_inline()Z\n").prints("TYPE").stdout.contains("object_"));
    folder.crease("dump IsPrimitive byte_inlin").refuses(2, "did you mean `byte_inline`?");
}

#[test]
fn a_descriptor_chooses_among_overloads() {
    let folder = Folder::new();
    folder.write("A.java", "class A { int f(int x) { return -x; } long f(long x) { return -x; } native void g(); }");
    folder.crease("dump A.java f").refuses(2, "A.f(I)I\n    A.f(J)J");
    folder.crease("dump A.java f(J)J --stage bytecode").exits(0).prints("lneg");
    folder.crease("dump A.java g --stage bytecode").refuses(1, "abstract or native");
    folder.crease("dump A.java").refuses(2, "name a METHOD");
}

//! Kotlin's inline functions, in a class that is made to look like `kotlinc`'s.

use crate::support::Folder;

/// Its lines 8 and 9 play the copy of an inline function. The last attribute of its class is `SourceFile`.
const CALLER: &str = "class Caller {
    static final String NAME = \"SourceDebugExtension\";
    public static void main(String[] args) { for (int i = 0; i < 20000; i++) { run(i); } }
    static int run(int x) {
        int result =
            x + 1;
        int $i$f$coarsen = 0;
        result = result >> 4;
        result = result << 8;
        return result;
    }
}";

const FUNCTION: &str = "package util

inline fun coarsen(x: Int): Int {
    val high = x shr 4
    return high shl 8
}";

const MAP: &str = "SMAP\nCaller.java\nKotlin\n*S Kotlin\n*F\n+ 1 Caller.java\nCaller\n+ 2 Bits.kt\nutil/BitsKt\n\
    *L\n1#1,7:1\n10#1:10\n4#2,2:8\n*S KotlinDebug\n*F\n+ 1 Caller.java\nCaller\n*L\n7#1:8,2\n*E\n";

fn with_source_map(mut class: Vec<u8>) -> Vec<u8> {
    const SOURCE_FILE_BYTES: usize = 8;
    let pool = crease_classfile::ClassFile::parse(&class, "Caller").unwrap().pool;
    let (name, _) = pool.iter().find(|&(index, _)| pool.utf8(index) == Ok("SourceDebugExtension")).unwrap();
    let count_of_attributes = class.len() - SOURCE_FILE_BYTES - 1;
    class[count_of_attributes] += 1;
    class.extend(name.to_be_bytes());
    class.extend((MAP.len() as u32).to_be_bytes());
    class.extend(MAP.bytes());
    class
}

#[test]
fn an_inline_function_has_its_own_file_and_lines() {
    let folder = Folder::new();
    folder.write("Caller.java", CALLER).write("out/Bits.kt", FUNCTION).jdk_tool("javac -g -d out Caller.java");
    folder.write("out/Caller.class", with_source_map(std::fs::read(folder.path("out/Caller.class")).unwrap()));
    let dump = |flags: &str| folder.crease(&format!("dump out run --main Caller {flags}")).exits(0);
    dump("").prints("// Bits.kt:4 in coarsen ← Caller.java:7\n").prints("\nBits.kt:5  ").prints("// Caller.java:10\n");
    dump("--stage inlining").prints("└ line 7  BitsKt.coarsen inlined by Kotlin's compiler\n");
    let source = "; Bits.kt:5 in coarsen ← Caller.java:7  return high shl 8\n";
    dump("--stage asm").prints(source);
    dump("--engines hotspot").prints(" in coarsen ← Caller.java:7  ");
}

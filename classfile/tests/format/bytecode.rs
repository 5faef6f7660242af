use crease_classfile::bytecode::{Instruction, Kind, disassemble};
use crease_classfile::{BasicType, ClassFile, Code, Result};

use crate::jdk;
use crate::malformed::class_with_code;

fn with_code<T>(bytes: &[u8], read: impl FnOnce(&Code<'static>, &ClassFile<'static>) -> T) -> T {
    let class = ClassFile::parse(class_with_code(bytes).leak(), "A").unwrap();
    read(&class.methods[0].code(&class.pool).unwrap().unwrap(), &class)
}

fn decode(bytes: &[u8]) -> Result<Vec<(u16, Instruction<'static>)>> {
    with_code(bytes, |code, _| code.instructions().collect())
}

/// The offset and mnemonic of each instruction in a listing, with the target of a branch.
fn outline(listing: &str) -> Vec<String> {
    let outline_line = |line: &str| {
        let (offset, rest) = line.trim().split_once(": ")?;
        let offset: u16 = offset.parse().ok()?;
        let words: Vec<_> = rest.split_whitespace().collect();
        match words[..] {
            ["wide", mnemonic, ..] => Some(format!("{offset} {mnemonic}_w")),
            [branch, target] if branch.starts_with("if") || branch == "goto" => {
                Some(format!("{offset} {branch} {target}"))
            }
            [first, ..] => first.starts_with(char::is_alphabetic).then(|| format!("{offset} {first}")),
            [] => None,
        }
    };
    listing.lines().filter_map(outline_line).collect()
}

#[test]
fn listings_agree_with_javap() {
    let names = ["java/lang/Math", "java/math/BigDecimal", "java/util/DualPivotQuicksort", "java/util/regex/Pattern"];
    let mut ours = String::new();
    for name in names {
        let bytes = jdk::image().find("java.base", &format!("{name}.class")).unwrap().unwrap();
        let class = ClassFile::parse(bytes, name).unwrap();
        for code in class.methods.iter().filter_map(|method| method.code(&class.pool).unwrap()) {
            ours += &disassemble(&code, &class.pool).unwrap();
        }
    }
    let (ours, javap) = (outline(&ours), outline(&jdk::run_tool("javap", &[&["-c", "-p"], &names[..]].concat())));
    assert!(ours.len() > 10_000);
    assert_eq!(ours.iter().zip(&javap).find(|(ours, javap)| ours != javap), None);
    assert_eq!(ours.len(), javap.len());
}

#[test]
fn a_listing_shows_names_lines_and_handlers() {
    let bytes = jdk::sample("Sample");
    let class = ClassFile::parse(&bytes, "Sample").unwrap();
    let method = class.methods.iter().find(|method| method.name == "pick").unwrap();
    let listing = disassemble(&method.code(&class.pool).unwrap().unwrap(), &class.pool).unwrap();
    for expected in [
        "line 38\n     0: iload_0\n     1: lookupswitch    default: 36\n",
        " -1: 28\n",
        "wide iinc       0, 300\n",
        "ldc             \"no value\"\n",
        "invokespecial   java/io/IOException.<init>:(Ljava/lang/String;)V\n",
        "catch java/lang/RuntimeException in 0..30 at 45\n",
    ] {
        assert!(listing.contains(expected), "{expected:?} is not in\n{listing}");
    }
}

/// Spells a one-byte instruction from its normal form alone.
fn spell(instruction: Instruction<'_>) -> Option<String> {
    use Instruction::*;
    let kind = |kind: Kind| if kind == Kind::Ref { "a".to_owned() } else { format!("{kind:?}")[..1].to_owned() };
    let element = |element: BasicType| if element == BasicType::Reference { "a" } else { &element.java_name()[..1] };
    let spelling = match instruction {
        ConstInt(value) => format!("iconst_{value}").replace('-', "m"),
        ConstLong(value) => format!("lconst_{value}"),
        ConstFloat(value) => format!("fconst_{value}"),
        ConstDouble(value) => format!("dconst_{value}"),
        Load(of, local) => format!("{}load_{local}", kind(of)),
        Store(of, local) => format!("{}store_{local}", kind(of)),
        ArrayLoad(of) => format!("{}aload", element(of)),
        ArrayStore(of) => format!("{}astore", element(of)),
        Pop(slots) => format!("pop{slots}").replace('1', ""),
        Dup { slots, under } => format!("dup{slots}_x{under}").replace("dup1", "dup").replace("_x0", ""),
        Arithmetic(operator, of) => format!("{}{operator:?}", kind(of)),
        Negate(of) => format!("{}neg", kind(of)),
        Convert(from, to) => format!("{}2{}", kind(from), element(to)),
        Compare(how) => format!("{how:?}").replace("Long", "lcmp").replace("Float", "fcmp").replace("Double", "dcmp"),
        Return(of) => format!("{}return", of.map(kind).unwrap_or_default()),
        _ => return None,
    };
    Some(spelling.to_lowercase())
}

#[test]
fn normal_forms_match_their_mnemonics() {
    let mut checked = 0;
    for opcode in 0..=u8::MAX {
        if let Some(spelling) = decode(&[opcode]).ok().and_then(|decoded| spell(decoded[0].1)) {
            let listing = with_code(&[opcode], |code, class| disassemble(code, &class.pool).unwrap());
            assert_eq!(listing.trim(), format!("0: {spelling}"));
            checked += 1;
        }
    }
    assert_eq!(checked, 140);
}

#[test]
fn forms_that_javac_rarely_writes_are_decoded() {
    let code = [196, 24, 1, 0, 196, 169, 1, 1, 168, 255, 248, 201, 255, 255, 255, 249, 200, 0, 0, 0, 5, 169, 3];
    use Instruction::*;
    let expected =
        [(0, Load(Kind::Double, 256)), (4, Ret(257)), (8, Jsr(0)), (11, Jsr(4)), (16, Goto(21)), (21, Ret(3))];
    assert_eq!(decode(&code).unwrap(), expected);
}

#[test]
fn a_table_switch_may_end_at_the_largest_key() {
    let words = [23, i32::MAX - 1, i32::MAX, -1, 0].map(i32::to_be_bytes);
    let decoded = decode(&[&[0, 170, 0, 0], words.as_flattened(), &[177]].concat()).unwrap();
    let Instruction::Switch(switch) = decoded[1].1 else { panic!("{decoded:?}") };
    assert!(switch.cases().eq([(i32::MAX - 1, 0), (i32::MAX, 1)]));
    assert!(decoded[1].1.targets().eq([0, 1, 24]));
}

#[test]
fn bad_instructions_are_errors() {
    let fault = |code: &[u8]| decode(code).unwrap_err().to_string();
    assert_eq!(fault(&[0, 203]), "class A: instruction at 1: unknown opcode 203");
    assert_eq!(fault(&[17, 0]), "class A: instruction at 0: Truncated class file");
    assert_eq!(fault(&[167, 255, 255]), "class A: instruction at 0: branch target -1 is outside the code");
    let every_key = [170 << 24, 0, i32::MIN, i32::MAX].map(i32::to_be_bytes);
    assert_eq!(fault(every_key.as_flattened()), "class A: instruction at 0: Truncated class file");
}

//! A listing in the manner of `javap -c`, with names in place of pool indices.

use super::Instruction;
use super::decode::WIDE;
use crate::{Code, Constant, ConstantPool, Result};

/// In the order of their opcodes.
const MNEMONICS: &str = "nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 \
    lconst_0 lconst_1 fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w \
    iload lload fload dload aload iload_0 iload_1 iload_2 iload_3 lload_0 lload_1 lload_2 lload_3 \
    fload_0 fload_1 fload_2 fload_3 dload_0 dload_1 dload_2 dload_3 aload_0 aload_1 aload_2 aload_3 \
    iaload laload faload daload aaload baload caload saload \
    istore lstore fstore dstore astore istore_0 istore_1 istore_2 istore_3 lstore_0 lstore_1 lstore_2 lstore_3 \
    fstore_0 fstore_1 fstore_2 fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 astore_0 astore_1 astore_2 astore_3 \
    iastore lastore fastore dastore aastore bastore castore sastore \
    pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap \
    iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv irem lrem frem drem \
    ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr iand land ior lor ixor lxor iinc \
    i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg \
    ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt if_icmple if_acmpeq if_acmpne \
    goto jsr ret tableswitch lookupswitch ireturn lreturn freturn dreturn areturn return \
    getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic invokeinterface invokedynamic \
    new newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit \
    wide multianewarray ifnull ifnonnull goto_w jsr_w";

/// One line for each instruction, switch case and exception handler. Source lines are marked where they start.
pub fn disassemble<'a>(code: &Code<'a>, pool: &ConstantPool<'a>) -> Result<String> {
    let mnemonics: Vec<_> = MNEMONICS.split(' ').collect();
    let source_lines = code.line_numbers(pool)?;
    let mut listing = String::new();
    let mut instructions = code.instructions();
    while let Some((offset, instruction)) = instructions.next().transpose()? {
        for entry in source_lines.iter().filter(|entry| entry.start == offset) {
            listing += &format!("line {}\n", entry.line);
        }
        let line = match code.bytes[offset.into()..instructions.offset().into()] {
            [opcode] => mnemonics[usize::from(opcode)].to_owned(),
            [WIDE, opcode, ..] => {
                format!("wide {:10} {}", mnemonics[usize::from(opcode)], operands(instruction, pool)?)
            }
            _ => format!(
                "{:15} {}",
                mnemonics[usize::from(code.bytes[usize::from(offset)])],
                operands(instruction, pool)?
            ),
        };
        listing += &format!("{offset:6}: {line}\n");
    }
    for handler in &code.handlers {
        let caught = handler.catch_type.map_or(Ok("any"), |class| pool.class_name(class))?;
        listing += &format!("catch {caught} in {}..{} at {}\n", handler.start, handler.end, handler.handler);
    }
    Ok(listing)
}

fn operands(instruction: Instruction<'_>, pool: &ConstantPool<'_>) -> Result<String> {
    use Instruction::*;
    Ok(match instruction {
        ConstInt(value) => value.to_string(),
        Load(_, local) | Store(_, local) | Ret(local) => local.to_string(),
        Increment { local, by } => format!("{local}, {by}"),
        Ldc(index) | Ldc2(index) | Invoke(_, index) => constant(pool, index)?,
        GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => constant(pool, index)?,
        New(index) | NewReferenceArray(index) | CheckCast(index) | InstanceOf(index) => constant(pool, index)?,
        NewArray(element) => element.java_name().to_owned(),
        NewMultiArray { class, dimensions } => format!("{}, {dimensions}", constant(pool, class)?),
        Switch(switch) => {
            let cases: String = switch.cases().map(|(key, target)| format!("\n{key:23}: {target}")).collect();
            format!("default: {}{cases}", switch.default)
        }
        branch => branch.targets().map(|target| target.to_string()).collect(),
    })
}

fn constant(pool: &ConstantPool<'_>, index: u16) -> Result<String> {
    use Constant::*;
    Ok(match pool.get(index).copied() {
        Some(Integer(value)) => value.to_string(),
        Some(Long(value)) => format!("{value}L"),
        Some(Float(value)) => format!("{value:?}f"),
        Some(Double(value)) => format!("{value:?}"),
        Some(String { text }) => {
            format!("{:?}", std::string::String::from_utf16_lossy(&pool.text(text)?.utf16().collect::<Vec<_>>()))
        }
        Some(Class { name } | MethodType { descriptor: name }) => pool.utf8(name)?.to_owned(),
        Some(FieldRef { .. } | MethodRef { .. } | InterfaceMethodRef { .. }) => {
            let member = pool.member_ref(index)?;
            format!("{}.{}:{}", member.class, member.name, member.descriptor)
        }
        Some(MethodHandle { kind, reference }) => format!("{kind:?} {}", constant(pool, reference)?),
        Some(Dynamic { .. } | InvokeDynamic { .. }) => {
            let site = pool.dynamic_ref(index)?;
            format!("{}:{} from bootstrap {}", site.name, site.descriptor, site.bootstrap)
        }
        _ => return Err(pool.expected(index, "an operand")),
    })
}

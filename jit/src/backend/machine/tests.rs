//! Runs the machine pass on small pieces of code, with no VM. Each step has code that it must change, and code that it
//! must leave alone, and must say which.

use iced_x86::code_asm::*;
use iced_x86::{BlockEncoderOptions, Decoder, DecoderOptions, Formatter, IntelFormatter};

use super::{Input, Note, Steps, finish};

const BLACKHOLE: u32 = 0x70;
const UNMAPPED: u32 = 0x1000;

const NONE: Steps = Steps { peephole: false, null_checks: false, frames: false, layout: false, jump_padding: false };
const PEEPHOLE: Steps = Steps { peephole: true, ..NONE };
const NULL_CHECKS: Steps = Steps { null_checks: true, ..NONE };
const FRAMES: Steps = Steps { frames: true, ..NONE };
const LAYOUT: Steps = Steps { layout: true, ..NONE };
const JUMP_PADDING: Steps = Steps { jump_padding: true, ..NONE };

type Written = Result<(), IcedError>;

/// Runs `steps` on what `write` assembles, where every conditional jump may be a null guard. Returns the instructions,
/// and the steps that say they changed them.
fn run(steps: Steps, write: impl Fn(&mut CodeAssembler) -> Written) -> anyhow::Result<(String, Steps)> {
    let mut code = CodeAssembler::new(64)?;
    write(&mut code)?;
    let bytes = code.assemble_options(0x100, BlockEncoderOptions::NONE)?.inner.code_buffer;
    let note = Note { is_null_guard: true, ..Note::default() };
    let input = Input {
        bytes: &bytes,
        notes: vec![(0..bytes.len() as u32, note)],
        templates: &[],
        returns_value: true,
        blackhole_offset: BLACKHOLE,
        unmapped_bytes: UNMAPPED,
    };
    let (assembled, fired) = finish(&input, steps)?;
    Ok((text(&assembled.bytes), fired))
}

fn text(bytes: &[u8]) -> String {
    let mut formatter = IntelFormatter::new();
    formatter.options_mut().set_show_branch_size(false);
    formatter.options_mut().set_branch_leading_zeros(false);
    let mut lines = Vec::new();
    for instruction in Decoder::new(64, bytes, DecoderOptions::NONE) {
        let mut line = String::new();
        formatter.format(&instruction, &mut line);
        lines.push(line);
    }
    lines.join("; ")
}

#[track_caller]
fn assert_becomes(step: Steps, write: impl Fn(&mut CodeAssembler) -> Written, expected: &str) {
    assert_eq!(run(step, write).unwrap(), (expected.to_owned(), step));
}

#[track_caller]
fn assert_left_alone(step: Steps, write: impl Fn(&mut CodeAssembler) -> Written) {
    assert_eq!(run(step, &write).unwrap(), run(NONE, &write).unwrap());
}

#[test]
fn a_load_joins_its_comparison_unless_its_value_lives_on() {
    let compare_loaded = |loaded: AsmRegister32| {
        move |code: &mut CodeAssembler| {
            code.mov(loaded, ptr(rsi + 8))?;
            code.cmp(loaded, edx)?;
            code.ret()
        }
    };
    assert_becomes(PEEPHOLE, compare_loaded(ecx), "cmp [rsi+8],edx; ret");
    assert_left_alone(PEEPHOLE, compare_loaded(eax));
}

#[test]
fn a_constant_is_added_after_the_load_unless_the_address_needs_it() {
    let add_loaded = |address: AsmMemoryOperand| {
        move |code: &mut CodeAssembler| {
            code.mov(eax, 1)?;
            code.add(eax, address)?;
            code.ret()
        }
    };
    assert_becomes(PEEPHOLE, add_loaded(ptr(rsi + 8)), "mov eax,[rsi+8]; add eax,1; ret");
    assert_left_alone(PEEPHOLE, add_loaded(ptr(rsi + rax * 4)));
}

#[test]
fn a_blackhole_loses_its_store_whatever_is_disabled() {
    let consume = |code: &mut CodeAssembler| {
        code.mov(edx, ptr(rsi + 8))?;
        code.mov(rcx, r15)?;
        code.mov(ptr(rcx + BLACKHOLE), edx)?;
        code.ret()
    };
    assert_eq!(run(NONE, consume).unwrap(), ("mov edx,[rsi+8]; mov rcx,r15; ret".to_owned(), NONE));
    assert_becomes(PEEPHOLE, consume, "mov edx,[rsi+8]; ret");
}

#[test]
fn the_peephole_step_is_not_credited_with_a_blackhole() {
    assert_left_alone(PEEPHOLE, |code| {
        code.mov(ptr(r15 + BLACKHOLE), edx)?;
        code.ret()
    });
}

#[test]
fn a_field_at_the_blackholes_offset_keeps_its_store() {
    let store_field = |code: &mut CodeAssembler| {
        code.mov(rcx, r15)?;
        code.mov(rcx, ptr(rcx + 8))?;
        code.mov(ptr(rcx + BLACKHOLE), edx)?;
        code.ret()
    };
    let (text, _) = run(NONE, store_field).unwrap();
    assert_eq!(text, "mov rcx,r15; mov rcx,[rcx+8]; mov [rcx+70h],edx; ret");
}

#[test]
fn a_null_guard_goes_only_if_the_access_would_fault() {
    let guarded_load = |offset: u32| {
        move |code: &mut CodeAssembler| {
            let mut exit = code.create_label();
            code.test(esi, esi)?;
            code.je(exit)?;
            code.mov(eax, ptr(rsi + offset))?;
            code.ret()?;
            code.set_label(&mut exit)?;
            code.ud2()
        }
    };
    assert_becomes(NULL_CHECKS, guarded_load(8), "mov eax,[rsi+8]; ret; ud2");
    assert_left_alone(NULL_CHECKS, guarded_load(UNMAPPED));
}

/// A method that returns at once or else calls, with `restore` to undo the saving of `rbx`.
fn framed(restore: fn(&mut CodeAssembler) -> Written) -> impl Fn(&mut CodeAssembler) -> Written {
    move |code| {
        let mut slow = code.create_label();
        code.push(rbp)?;
        code.mov(rbp, rsp)?;
        code.sub(rsp, 16)?;
        code.mov(ptr(rsp), rbx)?;
        code.test(esi, esi)?;
        code.je(slow)?;
        restore(code)?;
        code.mov(rsp, rbp)?;
        code.pop(rbp)?;
        code.ret()?;
        code.set_label(&mut slow)?;
        code.call(rax)?;
        code.ud2()
    }
}

#[test]
fn a_frame_is_made_only_on_the_path_that_calls() {
    let mirror = framed(|code| {
        code.mov(rbx, ptr(rsp))?;
        code.add(rsp, 16)
    });
    let expected = "test esi,esi; je 5; ret; push rbp; mov rbp,rsp; lea rsp,[rsp-10h]; mov [rsp],rbx; call rax; ud2";
    assert_becomes(FRAMES, mirror, expected);
}

#[test]
fn a_frame_stays_if_its_epilogue_has_another_shape() {
    let without_shrinking = framed(|code| {
        code.mov(eax, 1)?;
        code.mov(rbx, ptr(rsp))
    });
    assert_left_alone(FRAMES, without_shrinking);
    let from_another_slot = framed(|code| {
        code.mov(rbx, ptr(rsp + 8))?;
        code.add(rsp, 16)
    });
    assert_left_alone(FRAMES, from_another_slot);
}

#[test]
fn a_loop_is_tested_at_its_bottom() {
    let counting = |code: &mut CodeAssembler| {
        let mut head = code.create_label();
        let mut done = code.create_label();
        code.set_label(&mut head)?;
        code.cmp(eax, ecx)?;
        code.jge(done)?;
        code.inc(eax)?;
        code.jmp(head)?;
        code.set_label(&mut done)?;
        code.ret()
    };
    assert_becomes(LAYOUT, counting, "cmp eax,ecx; jge 0Ah; inc eax; cmp eax,ecx; jl 4; ret");
}

#[test]
fn skipping_a_block_that_has_no_bytes_is_no_change() {
    assert_left_alone(LAYOUT, |code| {
        let mut consume = code.create_label();
        let mut done = code.create_label();
        code.je(consume)?;
        code.jb(done)?;
        code.inc(edx)?;
        code.set_label(&mut consume)?;
        code.mov(ptr(r15 + BLACKHOLE), edx)?;
        code.set_label(&mut done)?;
        code.ret()
    });
}

#[test]
fn a_return_is_padded_only_at_a_boundary() {
    let return_after = |bytes: usize| {
        move |code: &mut CodeAssembler| {
            for _ in 0..bytes {
                code.cdq()?;
            }
            code.ret()
        }
    };
    assert_becomes(JUMP_PADDING, return_after(31), &format!("{}nop; ret", "cdq; ".repeat(31)));
    assert_left_alone(JUMP_PADDING, return_after(30));
}

#[test]
fn code_of_an_unknown_shape_is_refused() {
    let error = |write: fn(&mut CodeAssembler) -> Written| run(NONE, write).unwrap_err().to_string();
    assert_eq!(error(|code| code.jmp(rax)), "no table follows the indirect jump at 0x0");
    assert_eq!(error(|code| code.cdq()), "the code has no end");
    assert_eq!(error(|code| code.jrcxz(0x100)), "the jump at 0x0 is of an unknown kind");
}

//! Helpful messages for `NullPointerException`, in HotSpot's words: what failed, and which expression was null.

#![forbid(unsafe_code)]

use std::collections::BTreeMap;

use crease_classfile::bytecode::{Comparison, Instruction, InvokeKind, Kind, Operator};
use crease_classfile::{BasicType, Code, ConstantPool, MethodDescriptor};

use crate::runtime::class::Method;

/// How many fields and array loads of an expression are shown.
const DETAIL: u32 = 5;
/// How deeply indices within indices are followed.
const NESTING: u32 = 16;

/// What is known as an instruction starts.
#[derive(Clone, Default)]
struct State {
    /// For each slot of the operand stack, the offset of the instruction that made it, if all paths agree.
    sources: Vec<Option<u16>>,
    /// A bit for each of the first locals that has been stored to, and so may no longer hold its parameter.
    written: u64,
}

struct Analysis {
    method: &'static Method,
    pool: &'static ConstantPool<'static>,
    code: Code<'static>,
    instructions: BTreeMap<u16, Instruction<'static>>,
    states: BTreeMap<u16, State>,
}

/// `None` unless the instruction at `offset` can itself fail on null.
pub(super) fn message(method: &'static Method, offset: u16) -> Option<String> {
    let code = method.bytecode()?;
    let instructions = code.instructions().collect::<Result<_, _>>().ok()?;
    let mut analysis =
        Analysis { method, pool: method.class().constants(), code, instructions, states: BTreeMap::new() };
    let (action, depth) = analysis.action(offset)?;
    let cause = analysis.run_to(offset).and_then(|()| analysis.cause(offset, depth));
    Some(format!("Cannot {action}{}", cause.unwrap_or_default()))
}

impl Analysis {
    /// What the instruction does, and how deep in the stack is the reference that it needs.
    fn action(&self, offset: u16) -> Option<(String, usize)> {
        let instruction = *self.instructions.get(&offset)?;
        let name = |index| self.pool.member_ref(index).ok().map(|member| member.name);
        let action = match instruction {
            Instruction::ArrayLoad(element) => format!("load from {} array", element_name(element)),
            Instruction::ArrayStore(element) => format!("store to {} array", element_name(element)),
            Instruction::ArrayLength => "read the array length".to_owned(),
            Instruction::Throw => "throw exception".to_owned(),
            Instruction::MonitorEnter => "enter synchronized block".to_owned(),
            Instruction::MonitorExit => "exit synchronized block".to_owned(),
            Instruction::GetField(index) => format!("read field \"{}\"", name(index)?),
            Instruction::PutField(index) => format!("assign field \"{}\"", name(index)?),
            // At a constructor's call, the program has made the exception itself.
            Instruction::Invoke(InvokeKind::Virtual | InvokeKind::Special | InvokeKind::Interface, index)
                if name(index)? != "<init>" =>
            {
                format!("invoke \"{}\"", self.method_name(index)?)
            }
            _ => return None,
        };
        Some((action, self.effect(instruction)?.0 - 1))
    }

    /// Passes over the code in order until `target` is reached. Every forward path to it has then been merged.
    fn run_to(&mut self, target: u16) -> Option<()> {
        self.states.insert(0, State::default());
        for handler in &self.code.handlers {
            self.states.insert(handler.handler, State { sources: vec![None], written: 0 });
        }
        let offsets: Vec<u16> = self.instructions.keys().copied().collect();
        loop {
            let known = self.states.len();
            for (position, &offset) in offsets.iter().enumerate() {
                let Some(mut state) = self.states.get(&offset).cloned() else { continue };
                if offset == target {
                    return Some(());
                }
                let instruction = self.instructions[&offset];
                self.step(&mut state, offset, instruction)?;
                instruction.targets().for_each(|successor| self.merge(successor, &state));
                if let Instruction::Jsr(_) = instruction {
                    state.sources.pop();
                }
                if instruction.falls_through() {
                    self.merge(*offsets.get(position + 1)?, &state);
                }
            }
            if self.states.len() == known {
                return None;
            }
        }
    }

    fn merge(&mut self, offset: u16, incoming: &State) {
        let state = self.states.entry(offset).or_insert_with(|| incoming.clone());
        state.written |= incoming.written;
        for (source, other) in state.sources.iter_mut().zip(&incoming.sources) {
            source.take_if(|source| Some(*source) != *other);
        }
    }

    fn step(&self, state: &mut State, offset: u16, instruction: Instruction<'_>) -> Option<()> {
        let height = state.sources.len();
        let sources = &mut state.sources;
        match instruction {
            Instruction::Dup { slots, under } => {
                let place = height.checked_sub((slots + under).into())?;
                sources.extend_from_within(height - usize::from(slots)..);
                sources[place..].rotate_right(slots.into());
            }
            Instruction::Swap => sources[height.checked_sub(2)?..].reverse(),
            _ => {
                let (popped, pushed) = self.effect(instruction)?;
                sources.truncate(height.checked_sub(popped)?);
                sources.extend(std::iter::repeat_n(Some(offset), pushed));
            }
        }
        if let Instruction::Store(kind, local) = instruction {
            state.written |= ((1_u64 << kind.slots()) - 1).unbounded_shl(local.into());
        }
        Some(())
    }

    /// How many slots the instruction pops and pushes.
    fn effect(&self, instruction: Instruction<'_>) -> Option<(usize, usize)> {
        use Instruction::*;
        let field = |index| BasicType::of(self.pool.member_ref(index).ok()?.descriptor).map(slots);
        Some(match instruction {
            Nop | Increment { .. } | Goto(_) | Ret(_) | Return(_) | CheckCast(_) | Dup { .. } | Swap => (0, 0),
            ConstNull | ConstInt(_) | ConstFloat(_) | Ldc(_) | New(_) | Jsr(_) => (0, 1),
            ConstLong(_) | ConstDouble(_) | Ldc2(_) => (0, 2),
            Load(kind, _) => (0, kind.slots()),
            Store(kind, _) => (kind.slots(), 0),
            ArrayLoad(element) => (2, slots(element)),
            ArrayStore(element) => (2 + slots(element), 0),
            Pop(count) => (count.into(), 0),
            Arithmetic(Operator::Shl | Operator::Shr | Operator::Ushr, kind) => (kind.slots() + 1, kind.slots()),
            Arithmetic(_, kind) => (2 * kind.slots(), kind.slots()),
            Negate(kind) => (kind.slots(), kind.slots()),
            Convert(from, to) => (from.slots(), slots(to)),
            Compare(Comparison::FloatL | Comparison::FloatG) => (2, 1),
            Compare(_) => (4, 1),
            If(..) | IfNull(_) | IfNonNull(_) | Switch(_) | Throw | MonitorEnter | MonitorExit => (1, 0),
            IfCompare(..) => (2, 0),
            GetStatic(index) => (0, field(index)?),
            PutStatic(index) => (field(index)?, 0),
            GetField(index) => (1, field(index)?),
            PutField(index) => (1 + field(index)?, 0),
            NewArray(_) | NewReferenceArray(_) | ArrayLength | InstanceOf(_) => (1, 1),
            NewMultiArray { dimensions, .. } => (dimensions.into(), 1),
            Invoke(kind, index) => {
                let descriptor = match kind {
                    InvokeKind::Dynamic => self.pool.dynamic_ref(index).ok()?.descriptor,
                    _ => self.pool.member_ref(index).ok()?.descriptor,
                };
                let signature = MethodDescriptor::parse(descriptor).ok()?;
                let receiver = usize::from(!matches!(kind, InvokeKind::Static | InvokeKind::Dynamic));
                let parameters: usize = signature.parameters().map(|parameter| slots(parameter.basic_type())).sum();
                (receiver + parameters, slots(signature.return_type().basic_type()))
            }
        })
    }

    fn source(&self, offset: u16, depth: usize) -> Option<u16> {
        *self.states.get(&offset)?.sources.iter().nth_back(depth)?
    }

    fn cause(&self, offset: u16, depth: usize) -> Option<String> {
        let is_call = matches!(self.instructions[&self.source(offset, depth)?], Instruction::Invoke(..));
        let expression = self.expression(offset, depth, DETAIL, NESTING)?;
        Some(format!(" because {}\"{expression}\" is null", if is_call { "the return value of " } else { "" }))
    }

    /// The source text, as far as it can be told, of the operand at `depth` as the instruction at `offset` starts.
    fn expression(&self, offset: u16, depth: usize, detail: u32, nesting: u32) -> Option<String> {
        let source = self.source(offset, depth).filter(|_| detail > 0 && nesting > 0)?;
        Some(match self.instructions[&source] {
            Instruction::Load(Kind::Int | Kind::Ref, local) => self.local_name(local, source, offset),
            Instruction::ConstNull => "null".to_owned(),
            Instruction::ConstInt(value) => value.to_string(),
            Instruction::ArrayLoad(BasicType::Int | BasicType::Reference) => {
                let array = self.expression(source, 1, detail - 1, nesting);
                let index = self.expression(source, 0, detail, nesting - 1);
                format!("{}[{}]", array.as_deref().unwrap_or("<array>"), index.as_deref().unwrap_or("..."))
            }
            Instruction::GetStatic(index) => {
                let field = self.pool.member_ref(index).ok()?;
                format!("{}.{}", class_name(field.class), field.name)
            }
            Instruction::GetField(index) => {
                let holder = self.expression(source, 0, detail - 1, nesting).map(|holder| holder + ".");
                holder.unwrap_or_default() + self.pool.member_ref(index).ok()?.name
            }
            Instruction::Invoke(_, index) => self.method_name(index)?,
            _ => return None,
        })
    }

    fn local_name(&self, local: u16, loaded_at: u16, used_at: u16) -> String {
        let mut named = self.code.local_variables(self.pool).unwrap_or_default();
        named.retain(|known| known.index == local && (known.start..=known.start + known.length).contains(&loaded_at));
        let is_intact = self.states[&used_at].written.unbounded_shr(local.into()) & 1 == 0 && local < 64;
        // Counted from 1, so that the receiver is number 0.
        let numbered = self.method.parameters().iter().zip(u16::from(self.method.is_static())..);
        let mut by_slot =
            numbered.flat_map(|(kind, number)| std::iter::repeat_n(number, 1 + usize::from(kind.is_wide())));
        match (named.first(), by_slot.nth(local.into()).filter(|_| is_intact)) {
            (Some(variable), _) => variable.name.to_owned(),
            (None, Some(0)) => "this".to_owned(),
            (None, Some(number)) => format!("<parameter{number}>"),
            (None, None) => format!("<local{local}>"),
        }
    }

    fn method_name(&self, index: u16) -> Option<String> {
        let member = self.pool.member_ref(index).ok()?;
        // Among parameters, HotSpot shortens every name that merely starts like these.
        let shorten =
            |name: String| name.replacen("java.lang.Object", "Object", 1).replacen("java.lang.String", "String", 1);
        let parameters = MethodDescriptor::parse(member.descriptor).ok()?.parameters();
        let parameters: Vec<_> = parameters.map(|parameter| shorten(parameter.to_string())).collect();
        Some(format!("{}.{}({})", class_name(member.class), member.name, parameters.join(", ")))
    }
}

fn class_name(internal: &str) -> String {
    match internal {
        "java/lang/Object" | "java/lang/String" => internal.replace("java/lang/", ""),
        _ => internal.replace('/', "."),
    }
}

fn element_name(element: BasicType) -> &'static str {
    match element {
        BasicType::Byte => "byte/boolean",
        BasicType::Reference => "object",
        primitive => primitive.java_name(),
    }
}

fn slots(ty: BasicType) -> usize {
    Kind::of(ty).map_or(0, Kind::slots)
}

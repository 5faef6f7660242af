//! Emits the carrier that has the operands of some steps, and notes what is to take its place.

use cranelift_codegen::ir::types::{F32, F32X4, F64X2, I32, I32X4, I64, I64X2};
use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData};

use super::VECTOR;
use crate::backend::lower::{Lowering, MEMORY};
use crate::backend::vector::{Carrier, Operand, Step, Template};

/// The operands of some steps, by kind.
#[derive(Default)]
struct Needs {
    /// One that is updated comes first.
    vectors: Vec<clif::Value>,
    is_updated: bool,
    integer: Option<clif::Value>,
    float: Option<clif::Value>,
    memory: Option<(clif::Value, i32)>,
    gives_vector: bool,
    gives_integer: bool,
}

impl Needs {
    fn of(steps: &[Step<clif::Value>]) -> Needs {
        let mut needs = Needs::default();
        for operand in steps.iter().flat_map(|step| &step.operands) {
            match *operand {
                Operand::Result(_) => needs.gives_vector = true,
                Operand::IntegerResult(_) => needs.gives_integer = true,
                Operand::Vector(vector, _) => needs.vectors.push(vector),
                Operand::Updated(vector, _) => {
                    needs.vectors.insert(0, vector);
                    needs.is_updated = true;
                    needs.gives_vector = true;
                }
                Operand::Integer(integer, _) => needs.integer = Some(integer),
                Operand::Float(float) => needs.float = Some(float),
                Operand::Memory(base, offset) => needs.memory = Some((base, offset)),
                _ => {}
            }
        }
        needs
    }

    fn carrier(&self) -> Carrier {
        match self.vectors.len() {
            0 if self.gives_integer => Carrier::NewInteger,
            0 if self.integer.is_some() => Carrier::FromInteger,
            0 if self.float.is_some() => Carrier::FromFloat,
            0 => Carrier::Load,
            1 if self.gives_integer => Carrier::ToInteger,
            1 if !self.gives_vector => Carrier::Store,
            1 | 2 if !self.is_updated => Carrier::Pair,
            _ => Carrier::Triple,
        }
    }

    /// Names each value by the number of the carrier's operand that has it.
    fn numbered(&self, operand: Operand<clif::Value>) -> Operand<u32> {
        let first_vector = u32::from(self.carrier() != Carrier::Triple);
        // The register of a triple's first operand is overwritten, but not before the step has read it.
        let position = |vector| self.vectors.iter().position(|&other| other == vector).unwrap_or(0) as u32;
        match operand {
            Operand::Vector(vector, bytes) => Operand::Vector(first_vector + position(vector), bytes),
            Operand::Updated(_, bytes) => Operand::Updated(0, bytes),
            Operand::Integer(_, bytes) => Operand::Integer(1, bytes),
            Operand::Float(_) => Operand::Float(1),
            Operand::Memory(..) => Operand::Memory(0, 0),
            Operand::Result(bytes) => Operand::Result(bytes),
            Operand::IntegerResult(bytes) => Operand::IntegerResult(bytes),
            Operand::Constant(bytes) => Operand::Constant(bytes),
            Operand::Opmask(number) => Operand::Opmask(number),
            Operand::Immediate(byte) => Operand::Immediate(byte),
            Operand::Spare(bytes) => Operand::Spare(bytes),
            Operand::Scratch(number) => Operand::Scratch(number),
        }
    }
}

impl Lowering<'_> {
    /// Gives the steps' result, if they have one.
    pub(super) fn carry(&mut self, steps: Vec<Step<clif::Value>>) -> clif::Value {
        let needs = Needs::of(&steps);
        let carrier = needs.carrier();
        let number = |step: Step<clif::Value>| Step {
            mnemonic: step.mnemonic,
            operands: step.operands.into_iter().map(|operand| needs.numbered(operand)).collect(),
            masking: step.masking,
        };
        let steps = steps.into_iter().map(number).collect();
        let result = self.noting_template(carrier, steps, |this| this.emit_carrier(carrier, &needs));
        if !needs.gives_vector && !needs.gives_integer && carrier != Carrier::Store {
            // Cranelift would drop an instruction whose result nothing uses. This use is replaced by nothing.
            let user = Needs { vectors: vec![result], ..Needs::default() };
            self.noting_template(Carrier::Store, Vec::new(), |this| this.emit_carrier(Carrier::Store, &user));
        }
        result
    }

    /// The sequence points keep Cranelift from merging a load with its user, if either is the carrier.
    pub(super) fn noting_template<T>(
        &mut self,
        carrier: Carrier,
        steps: Vec<Step<u32>>,
        emit: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.builder.srcloc();
        let site = self.site().clone();
        self.builder.ins().sequence_point();
        self.set_site(site);
        self.site().note.template = Some(self.out.templates.len() as u32);
        self.out.templates.push(Template { carrier, steps, fusible_bytes: None });
        let result = emit(self);
        self.builder.set_srcloc(outer);
        self.builder.ins().sequence_point();
        result
    }

    fn emit_carrier(&mut self, carrier: Carrier, needs: &Needs) -> clif::Value {
        let vector = |position: usize| needs.vectors[position.min(needs.vectors.len() - 1)];
        match carrier {
            Carrier::Pair => self.builder.ins().fsub(vector(0), vector(1)),
            Carrier::Triple => self.builder.ins().fma(vector(0), vector(1), vector(2)),
            Carrier::Load => {
                let (base, offset) = self.carried_address(needs);
                self.builder.ins().load(VECTOR, MEMORY, base, offset)
            }
            Carrier::Store => {
                let (base, offset) = self.carried_address(needs);
                self.builder.ins().store(MEMORY, vector(0), base, offset);
                vector(0)
            }
            Carrier::FromInteger | Carrier::FromFloat => {
                let scalar = needs.integer.or(needs.float).expect("it takes a number");
                let carried = match self.builder.func.dfg.value_type(scalar) {
                    I32 => self.builder.ins().scalar_to_vector(I32X4, scalar),
                    I64 => self.builder.ins().scalar_to_vector(I64X2, scalar),
                    F32 => self.builder.ins().splat(F32X4, scalar),
                    _ => self.builder.ins().splat(F64X2, scalar),
                };
                self.builder.ins().bitcast(VECTOR, MemFlagsData::new().with_endianness(Endianness::Little), carried)
            }
            Carrier::ToInteger => self.builder.ins().vhigh_bits(I64, vector(0)),
            Carrier::NewInteger => {
                let (base, offset) = self.carried_address(needs);
                self.builder.ins().sload8(I64, MEMORY, base, offset)
            }
            Carrier::Call(..) => unreachable!("a call has no steps"),
        }
    }

    /// Where the steps have no address, any will do that takes no register.
    fn carried_address(&mut self, needs: &Needs) -> (clif::Value, i32) {
        needs.memory.unwrap_or_else(|| (self.slot_address(self.buffer, 0, 16), 0))
    }
}

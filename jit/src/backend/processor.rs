//! The one place that finds out what a processor has. It gives Cranelift's description of it, and the passes'.

use anyhow::{Context, Result, anyhow, bail};
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use raw_cpuid::CpuId;
use target_lexicon::{Architecture, CallingConvention, Triple};

use super::vector::InstructionSet;
use crate::target::{AccessOrder, Target, Vectors};

/// Skylake, Cascade Lake, and Kaby, Coffee, Whiskey, Amber and Comet Lake: their models in Intel's family 6.
const SKYLAKE_MODELS: [u8; 7] = [0x4e, 0x55, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6];

pub(crate) struct Processor {
    pub isa: OwnedTargetIsa,
    pub target: Target,
    pub instruction_set: InstructionSet,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    /// Have Cranelift verify its input.
    pub verify: bool,
    /// The most bits in a vector.
    pub vector_bits: Option<u32>,
}

/// What Cranelift has no flag for.
#[derive(Clone, Copy, Default)]
struct Extras {
    /// The parts BW and CD.
    has_avx512: bool,
    /// See [`InstructionSet::IceLake`].
    has_ice_lake_extensions: bool,
    /// See `machine/jump_padding.rs`.
    has_jump_erratum: bool,
}

impl Extras {
    fn of_host() -> Extras {
        let cpu = CpuId::new();
        let features = cpu.get_extended_feature_info();
        let is_intel = cpu.get_vendor_info().is_some_and(|vendor| vendor.as_str() == "GenuineIntel");
        let model = cpu.get_feature_info().filter(|info| info.family_id() == 6).map(|info| info.model_id());
        Extras {
            has_avx512: features.as_ref().is_some_and(|it| it.has_avx512bw() && it.has_avx512cd()),
            has_ice_lake_extensions: features.is_some_and(|it| {
                let counts_bits = it.has_avx512vpopcntdq() && it.has_avx512bitalg();
                it.has_avx512vbmi() && it.has_avx512vbmi2() && it.has_gfni() && counts_bits
            }),
            has_jump_erratum: is_intel && model.is_some_and(|model| SKYLAKE_MODELS.contains(&model)),
        }
    }
}

impl Processor {
    /// The one that this process runs on. Ask once: in a virtual machine each `cpuid` is a trap.
    pub fn host(options: Options) -> Result<Processor> {
        let mut features = isa_builder(Triple::host())?;
        cranelift_native::infer_native_flags(&mut features).map_err(|reason| anyhow!("{reason}"))?;
        Processor::new(&features, Extras::of_host(), options)
    }

    /// `x86-64`, `sse4`, `avx2`, `avx512` or `skylake`. Each is the same on every host, which may be unable to run its code.
    #[cfg(test)]
    pub fn named(name: &str, options: Options) -> Result<Processor> {
        let none = Extras::default();
        let ice_lake = Extras { has_avx512: true, has_ice_lake_extensions: true, ..none };
        let (preset, extras) = match name {
            "x86-64" => ("x86-64", none),
            "sse4" => ("nehalem", none),
            "avx2" => ("haswell", none),
            "avx512" => ("icelake-server", ice_lake),
            "skylake" => ("skylake-avx512", Extras { has_avx512: true, has_jump_erratum: true, ..none }),
            _ => bail!("no target is named `{name}`; there are x86-64, sse4, avx2, avx512 and skylake"),
        };
        let mut features = isa_builder(target_lexicon::triple!("x86_64-unknown-linux-gnu"))?;
        features.enable(preset)?;
        Processor::new(&features, extras, options)
    }

    fn new(features: &isa::Builder, extras: Extras, options: Options) -> Result<Processor> {
        let mut flags = settings::builder();
        flags.set("opt_level", "none")?;
        flags.set("enable_verifier", &options.verify.to_string())?;
        flags.set("unwind_info", "false")?;
        flags.enable("enable_pinned_reg")?;
        flags.enable("preserve_frame_pointers")?;
        let isa = features.finish(settings::Flags::new(flags))?;

        let isa_flags = isa.isa_flags();
        let has = |name: &str| isa_flags.iter().any(|flag| flag.name == name && flag.as_bool() == Some(true));
        let instruction_set = instruction_set(has, extras, options.vector_bits);
        let target = Target {
            vectors: has("has_sse42").then(|| vectors(instruction_set, options.vector_bits)),
            has_rounding: has("has_sse41"),
            has_fused_multiply_add: has("has_fma"),
            has_bit_moves: has("has_bmi1") && has("has_bmi2"),
            // Every processor with AVX2 has F16C, of which Cranelift knows nothing.
            has_half_floats: has("has_avx2"),
            needs_jump_padding: extras.has_jump_erratum,
            // x86 lets only a load pass an earlier store.
            free_orders: AccessOrder::ACQUIRE_RELEASE,
        };
        Ok(Processor { isa, target, instruction_set })
    }
}

fn isa_builder(triple: Triple) -> Result<isa::Builder> {
    let is_system_v = triple.default_calling_convention() == Ok(CallingConvention::SystemV);
    if triple.architecture != Architecture::X86_64 || !is_system_v {
        bail!("the JIT cannot compile for {triple}: it supports only x86-64 with the System V calling convention");
    }
    isa::lookup(triple).context("Cranelift was built without this architecture")
}

/// For vectors of at most `most_bits`.
fn instruction_set(has: impl Fn(&str) -> bool, extras: Extras, most_bits: Option<u32>) -> InstructionSet {
    let has_avx2 = has("has_avx2") && has("has_fma") && has("has_bmi2");
    let has_avx512 = has_avx2 && has("has_avx512dq") && has("has_avx512vl") && extras.has_avx512;
    match most_bits.unwrap_or(512) {
        512.. if has_avx512 && extras.has_ice_lake_extensions => InstructionSet::IceLake,
        512.. if has_avx512 => InstructionSet::Avx512,
        256.. if has_avx2 => InstructionSet::Avx2,
        _ => InstructionSet::Portable,
    }
}

/// The first processors with AVX-512 slow their clock for 512 bits, so a loop gets those only if they are asked for.
fn vectors(set: InstructionSet, most_bits: Option<u32>) -> Vectors {
    let (bytes, instructions) = match set {
        InstructionSet::Portable => (16, &InstructionSet::Portable),
        InstructionSet::Avx2 => (32, &InstructionSet::Avx2),
        InstructionSet::Avx512 => (64, &InstructionSet::Avx512),
        InstructionSet::IceLake => (64, &InstructionSet::IceLake),
    };
    let loop_bytes = if set == InstructionSet::Avx512 && most_bits.is_none() { 32 } else { bytes };
    Vectors { bytes, loop_bytes, has_cheap_masks: set.has_opmasks(), instructions }
}

#[cfg(test)]
mod tests {
    use target_lexicon::triple;

    use super::*;
    use crate::ir::Intrinsic;

    fn target(name: &str, vector_bits: Option<u32>) -> Target {
        Processor::named(name, Options { vector_bits, verify: true }).unwrap().target
    }

    #[test]
    fn vectors_are_the_widest_that_are_quick_or_asked_for() {
        let bits = |name, most| target(name, most).vectors.map(|vectors| vectors.loop_bytes * 8);
        assert_eq!(bits("x86-64", Some(512)), None);
        assert_eq!(bits("sse4", None), Some(128));
        assert_eq!(bits("avx2", None), Some(256));
        assert_eq!(bits("avx2", Some(512)), Some(256));
        assert_eq!(bits("skylake", None), Some(256));
        assert_eq!(bits("skylake", Some(512)), Some(512));
        assert_eq!(bits("avx512", None), Some(512));
        assert_eq!(bits("avx512", Some(128)), Some(128));
    }

    #[test]
    fn scalar_features_follow_the_flags() {
        for intrinsic in [Intrinsic::Floor, Intrinsic::Fma] {
            assert!(!target("x86-64", None).computes(intrinsic));
            assert!(target("avx2", None).computes(intrinsic));
        }
        assert!(target("x86-64", None).computes(Intrinsic::BitCount));
        assert!(target("skylake", None).needs_jump_padding);
        assert!(!target("avx512", None).needs_jump_padding);
    }

    #[test]
    fn only_a_full_fence_takes_an_instruction() {
        assert!(target("x86-64", None).needs_fence(AccessOrder::ALL));
        assert!(!target("x86-64", None).needs_fence(AccessOrder::ACQUIRE_RELEASE));
    }

    #[test]
    fn an_unsupported_triple_is_named_in_the_error() {
        for triple in [triple!("aarch64-unknown-linux-gnu"), triple!("x86_64-pc-windows-msvc")] {
            let error = isa_builder(triple.clone()).err().expect("it is not supported").to_string();
            assert!(error.starts_with(&format!("the JIT cannot compile for {triple}")), "{error}");
        }
    }
}

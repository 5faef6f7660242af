//! Which engines run, and which of them are compared. Later stages know an engine by its index in this line-up.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use crease_jit::PASSES;

use super::contrast::Contrast;
use super::engine::{Ablation, Engine};
use crate::bench::options::{ALL_PASSES, BenchOptions};
use crate::java::jdk::Jdk;
use crate::usage;

pub const JIT: &str = "jit";
const NAMES: [&str; 5] = ["interp", JIT, "hotspot", "hotspot-c1", "hotspot-int"];

/// Two engines whose times are divided.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub numerator: usize,
    pub denominator: usize,
}

/// The engines that the command line asks for, in its order. One that is given again is numbered.
pub fn chosen(options: &BenchOptions, contrast: Option<&Contrast>, jdk: &Jdk) -> Result<Vec<Engine>> {
    let mut hotspot_jdks: Vec<Jdk> =
        options.hotspot.iter().map(|home| Jdk::at(home, "--hotspot")).collect::<Result<_>>()?;
    if hotspot_jdks.is_empty() {
        hotspot_jdks.push(jdk.clone());
    }
    let mut names = options.engines();
    if !options.ablate.is_empty() && !names.contains(&JIT) {
        names.push(JIT);
    }
    let mut engines = Vec::new();
    for name in names {
        match name {
            "interp" => engines.push(Engine::crease(name, jdk, &options.vm, &["-Xint"])?),
            JIT => engines.push(Engine::crease(name, jdk, &options.vm, &[])?),
            "hotspot" => engines.extend(hotspots(name, &hotspot_jdks, &[])?),
            "hotspot-c1" => engines.extend(hotspots(name, &hotspot_jdks, &["-XX:TieredStopAtLevel=1"])?),
            "hotspot-int" => engines.extend(hotspots(name, &hotspot_jdks, &["-Xint"])?),
            _ => return Err(usage::unknown("engine", name, NAMES)),
        }
    }
    number_repeats(&mut engines);
    if let Some(contrast) = contrast {
        return Ok(engines.iter().flat_map(|engine| contrast.sides_of(engine)).collect());
    }
    for ablation in ablations(options) {
        engines.push(Engine::without(ablation, jdk, &options.vm)?);
    }
    Ok(engines)
}

/// Each pass or rule once: first those that `--ablate` names, and then those that `all` adds.
fn ablations(options: &BenchOptions) -> Vec<Ablation> {
    let mut ablations = Vec::new();
    let mut seen = BTreeSet::new();
    for name in &options.ablate {
        if name != ALL_PASSES && seen.insert(name.as_str()) {
            ablations.push(Ablation { name: name.clone(), is_swept: false });
        }
    }
    if options.ablates_all() {
        let others = PASSES.iter().map(|pass| pass.name).filter(|name| !seen.contains(name));
        ablations.extend(others.map(|name| Ablation { name: name.to_owned(), is_swept: true }));
    }
    ablations
}

/// One engine for each JDK. Where there are several, each name ends in its release, as in `hotspot-jdk25`.
fn hotspots(name: &str, jdks: &[Jdk], flags: &[&str]) -> Result<Vec<Engine>> {
    if let [jdk] = jdks {
        return Ok(vec![Engine::hotspot(name, jdk, flags)?]);
    }
    let engine = |jdk: &Jdk| Engine::hotspot(&format!("{name}-jdk{}", jdk.feature_release()), jdk, flags);
    jdks.iter().map(engine).collect()
}

fn number_repeats(engines: &mut [Engine]) {
    let mut counts = BTreeMap::<String, u32>::new();
    for engine in engines {
        let count = counts.entry(engine.name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            engine.name = format!("{}-{count}", engine.name);
        }
    }
}

/// The engine that the others are compared with: `jit`, or else the first.
pub fn reference(engines: &[Engine]) -> usize {
    engines.iter().position(|engine| engine.name == JIT).unwrap_or(0)
}

/// The engines that are timed together. That is all of them, but in a contrast only the sides of one.
pub fn heats(engines: &[Engine]) -> Vec<Vec<usize>> {
    let origin = |engine: usize| engines[engine].side.as_ref().map(|side| &side.of);
    let all: Vec<usize> = (0..engines.len()).collect();
    all.chunk_by(|&first, &second| origin(first) == origin(second)).map(<[usize]>::to_vec).collect()
}

/// Crease's other engines are divided by the reference, and the reference is divided by HotSpot's. In a contrast, each
/// engine's other sides are divided by its first.
pub fn comparisons(engines: &[Engine]) -> Vec<Comparison> {
    if engines.iter().any(|engine| engine.side.is_some()) {
        let mut comparisons = Vec::new();
        for sides in heats(engines) {
            comparisons.extend(sides[1..].iter().map(|&numerator| Comparison { numerator, denominator: sides[0] }));
        }
        return comparisons;
    }
    let reference = reference(engines);
    let comparison = |other: usize| {
        if engines[other].is_hotspot && !engines[reference].is_hotspot {
            Comparison { numerator: reference, denominator: other }
        } else {
            Comparison { numerator: other, denominator: reference }
        }
    };
    (0..engines.len()).filter(|&other| other != reference).map(comparison).collect()
}

//! The options that `java` would pass on to the VM: `-D`, `-X…`, `-ea` and their like. Each is one word.

use std::fs::File;

use anyhow::{Context, Result};
use crease_vm::{AssertionScope, AssertionSwitch, CompilePolicy, Options};

use super::arguments::{Arguments, DIRECT_MEMORY_PROPERTY};
use super::named_flags::{self, Outcome, bad_option, parse_size};
use super::{flags, modules};
use crate::{output, usage};

pub fn apply(option: &str, to: &mut Arguments) -> Result<Outcome> {
    if let Some(feature) = flags::missing_feature(option) {
        return Err(usage::wrong_call(format!("{option}: Crease does not support {feature}")));
    }
    // The program can ask for these again, as its input arguments.
    to.options.arguments.push(option.to_owned());
    match option {
        "--enable-preview" => to.options.enable_preview = true,
        "--finalization=enabled" => to.options.finalization = true,
        "--finalization=disabled" => to.options.finalization = false,
        "-verbose" | "-verbose:class" => to.options.verbose_class = true,
        "-verbose:gc" => to.options.verbose_gc = true,
        "-Xdiag" => to.set_property("sun.java.launcher.diag", true),
        "-Xnoclassgc" => to.options.unloads_classes = false,
        "-Xrs" => to.options.reduce_signals = true,
        "-Xint" => to.interpret_only = true,
        "-Xmixed" => to.set_compile_policy(CompilePolicy::Background),
        "-Xbatch" => to.set_background_compilation(false),
        "-Xeager" => to.set_compile_policy(CompilePolicy::Eager),
        "-Xcomp" => to.set_compile_policy(CompilePolicy::BeforeFirstCall),
        "-noverify" | "-Xverify:none" => set_verified(&mut to.options, Verified::None),
        "-Xverify:remote" | "-verifyremote" => set_verified(&mut to.options, Verified::AllButBoot),
        "-verify" | "-Xverify" | "-Xverify:all" | "-Xfuture" => set_verified(&mut to.options, Verified::All),
        "-Xstrict" => to.options.strict = true,
        _ => return apply_with_value(option, to),
    }
    Ok(Outcome::Applied)
}

fn apply_with_value(option: &str, to: &mut Arguments) -> Result<Outcome> {
    let after = |prefix| option.strip_prefix(prefix);
    let bad = |expected| bad_option(option, expected);
    let size = |text, least| {
        parse_size(text).filter(|size| *size >= least).ok_or_else(|| bad("a size such as 512k, 64m or 2g"))
    };
    if let Some(property) = after("-D") {
        let (name, value) = property.split_once('=').unwrap_or((property, ""));
        define(name, value, to);
    } else if let Some(text) = after("-Xmx") {
        to.options.heap.max = Some(size(text, 1)?);
    } else if let Some(text) = after("-Xms") {
        to.options.heap.initial = size(text, 0)?;
    } else if let Some(text) = after("-Xss") {
        to.set_stack_size(size(text, 0)?);
    } else if let Some(text) = after("-Xgcstress=") {
        let period = text.parse().ok().filter(|&period| period > 0);
        to.options.gc_stress = Some(period.ok_or_else(|| bad("a number of allocations, from 1"))?);
    } else if let Some(text) = after("-Xunloadstress=") {
        let period = text.parse().ok().filter(|&period| period > 0);
        to.options.unload_stress = Some(period.ok_or_else(|| bad("a number of classes and compilations, from 1"))?);
    } else if let Some(text) = after("-Xmaxjitcodesize") {
        to.code_space = Some(size(text.trim_start_matches('='), 1)? as usize);
    } else if let Some(path) = after("-Xjitlog=") {
        let log = File::create(path).with_context(|| format!("cannot write {path}"))?;
        to.options.jit_log = Some(log.into());
    } else if let Some(text) = after("-Xvector=") {
        let bits = text.parse().ok().filter(|bits| [128, 256, 512].contains(bits));
        to.options.vector_bits = Some(bits.ok_or_else(|| bad("128, 256 or 512"))?);
    } else if let Some(text) = after("-Xdeoptstress=") {
        to.deopt_stress = Some(text.parse().map_err(|_| bad("a number of checks, from 1"))?);
    } else if let Some(switch) = parse_assertion_switch(option) {
        to.options.assertions.push(switch);
    } else {
        return named_flags::apply(option, to);
    }
    Ok(Outcome::Applied)
}

/// `-Dname=value`. As on HotSpot, it cannot stand in for another option.
fn define(name: &str, value: &str, to: &mut Arguments) {
    if let Some(option) = modules::option_that_sets(name) {
        output::note(&format!("warning: -D{name} has no effect; use {option}"));
    } else if name != DIRECT_MEMORY_PROPERTY && name != "jdk.boot.class.path.append" {
        to.set_property(name, value);
    }
}

/// Which classes the verifier checks.
#[derive(PartialEq)]
enum Verified {
    None,
    AllButBoot,
    All,
}

fn set_verified(options: &mut Options, classes: Verified) {
    options.verify = classes != Verified::None;
    options.verify_boot = classes == Verified::All;
}

/// `-ea`, `-ea:a.Class`, `-ea:a.package...` or `-esa`, with their long spellings and their opposites.
fn parse_assertion_switch(option: &str) -> Option<AssertionSwitch> {
    let (name, subject) = option.split_once(':').unwrap_or((option, ""));
    let scope = match name {
        "-esa" | "-enablesystemassertions" | "-dsa" | "-disablesystemassertions" if subject.is_empty() => {
            AssertionScope::System
        }
        "-ea" | "-enableassertions" | "-da" | "-disableassertions" => match subject.strip_suffix("...") {
            Some(package) => AssertionScope::Package(package.to_owned()),
            None if subject.is_empty() => AssertionScope::Application,
            None => AssertionScope::Class(subject.to_owned()),
        },
        _ => return None,
    };
    Some(AssertionSwitch { enable: name.starts_with("-e"), scope })
}

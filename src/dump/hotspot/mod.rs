//! C2's code for a method, as a [`Compilation`]. HotSpot runs the warm-up and prints the code into its log.
//!
//! | module    | takes                  | gives                                        |
//! |-----------|------------------------|----------------------------------------------|
//! | `run`     | a program and a method | the log                                      |
//! | `log`     | that                   | the method's compilations, each with a print |
//! | `print`   | a print                | bytes, and HotSpot's comments on them        |
//! | `decode`  | those                  | instructions, each with its own comments     |
//! | `listing` | instructions           | lines, with names and source positions       |

mod cold;
mod decode;
mod listing;
mod log;
mod names;
mod plugin;
mod print;
mod run;
mod scopes;

use anyhow::{Context, Result};
use crease_jit::watch::{Compilation, History, Origin, Version};

use self::log::Log;
use self::print::Print;
use self::run::{Persuasion, Runner};
use self::scopes::{Classes, Scopes};
use super::methods::Method;
use super::params::Params;
use super::programs::{Program, Programs};
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;
use crate::output;

pub struct HotSpot<'a> {
    /// As `C2 25`.
    compiler: String,
    runner: Runner<'a>,
    classes: Classes<'a>,
    shows_cold_code: bool,
}

impl<'a> HotSpot<'a> {
    pub fn new(
        jdk: &'a Jdk,
        targets: &'a Targets,
        programs: &Programs<'a>,
        shows_cold_code: bool,
    ) -> Result<HotSpot<'a>> {
        Ok(HotSpot {
            compiler: format!("C2 {}", jdk.feature_release()),
            runner: Runner::new(jdk, targets, programs)?,
            classes: Classes::new(targets, jdk),
            shows_cold_code,
        })
    }

    /// The code under the first of the `programs` that makes the method hot, and that program. If there is none, a
    /// warning says why. `version` is an index among the method's compilations.
    pub fn compile<'p>(
        &self,
        method: &Method,
        programs: &[Program<'p>],
        params: &Params,
        version: Option<usize>,
    ) -> Result<Option<(Compilation, Program<'p>)>> {
        let lacking = |why: &str| {
            output::note(&format!("warning: {} has no code for {method}: {why}", self.compiler));
            Ok(None)
        };
        let Some((program, mut log)) = self.likeliest(method, programs, params)? else {
            return lacking("nothing ran it");
        };
        let is_incidental = log.last_use.is_some() && !log.is_hot_in_program();
        let hosts = std::mem::take(&mut log.hosts);
        let mut persuasion = None;
        if log.versions.is_empty() {
            let way = if log.is_trivial {
                Persuasion::WithoutTiers
            } else if hosts.is_empty() {
                Persuasion::Early
            } else {
                Persuasion::Apart
            };
            log = self.runner.run(program, method, params, Some(way))?;
            persuasion = Some(way.explanation().to_owned());
        }
        let Some(shown) = version.filter(|&index| index < log.versions.len()).or(log.best()) else {
            let why =
                if log.has_run { "it ran too little, or HotSpot keeps it from C2" } else { "it was not seen to run" };
            return lacking(&format!("in {}, {why}", program.name()));
        };
        let versions = log.versions.iter().map(|it| Version { origin: it.origin, ending: it.ending.clone() }).collect();
        let history = History { versions, shown, hosts, is_incidental, persuasion, program: None };
        let log::Version { origin, print, .. } = &log.versions[shown];
        let read = self.read(method, print, *origin, history);
        Ok(Some((read.with_context(|| format!("cannot read {}'s code for {method}", self.compiler))?, program)))
    }

    /// The first program that has C2 compile or inline the method, or else the first that comes nearest to that.
    fn likeliest<'p>(
        &self,
        method: &Method,
        programs: &[Program<'p>],
        params: &Params,
    ) -> Result<Option<(Program<'p>, Log)>> {
        let evidence = |log: &Log| (log.last_use.is_some(), log.has_run);
        let mut fallback: Option<(Program, Log)> = None;
        for &program in programs.iter().filter(|program| !matches!(program, Program::Load(_))) {
            let log = self.runner.run(program, method, params, None)?;
            if log.is_hot_in_program() {
                return Ok(Some((program, log)));
            }
            if fallback.as_ref().is_none_or(|(_, earlier)| evidence(&log) > evidence(earlier)) {
                fallback = Some((program, log));
            }
        }
        Ok(fallback)
    }

    fn read(&self, method: &Method, print: &str, origin: Origin, history: History) -> Result<Compilation> {
        let print = Print::parse(print)?;
        let mut scopes = Scopes::new(&self.classes, method);
        let listing = listing::of(&print, &mut scopes, self.shows_cold_code);
        let mut compilation = Compilation {
            compiler: self.compiler.clone(),
            origin,
            methods: scopes.methods,
            scopes: scopes.scopes,
            steps: Vec::new(),
            folded: 0,
            clif: Vec::new(),
            asm: listing.lines,
            remarks: Vec::new(),
            callees: listing.callees,
            profile: None,
            times: Vec::new(),
            dependencies: Vec::new(),
            history,
        };
        compilation.separate_inline_functions();
        Ok(compilation)
    }
}

//! Has each engine compile each method.

use anyhow::{Result, bail};
use crease_jit::watch::{Compilation, Origin};

use super::hotspot::HotSpot;
use super::methods::{self, Method};
use super::options::DumpOptions;
use super::params::{self, Params};
use super::programs::{Program, Programs};
use super::view::{Stage, View};
use super::warm_up::{WarmUp, Warmed};
use crate::java::jdk::Jdk;
use crate::java::targets::Targets;
use crate::{output, usage};

/// One method, as each engine compiled it.
pub struct Entry {
    /// With its class, its descriptor and the values of `-p`.
    pub name: String,
    /// Crease's comes first, if it was asked for.
    pub compilations: Vec<Compilation>,
}

pub struct Engines<'a> {
    options: &'a DumpOptions,
    targets: &'a Targets,
    programs: &'a Programs<'a>,
    jit: Option<WarmUp<'a>>,
    hotspots: Vec<HotSpot<'a>>,
}

impl<'a> Engines<'a> {
    pub fn new(
        options: &'a DumpOptions,
        targets: &'a Targets,
        programs: &'a Programs,
        jdks: &'a [Jdk],
    ) -> Result<Self> {
        let runs = &options.runs;
        let jit = runs.has_jit().then(|| WarmUp::new(targets, programs, &runs.vm, options.detail())).transpose()?;
        let hotspots = jdks.iter().map(|jdk| HotSpot::new(jdk, targets, programs, options.states));
        Ok(Engines { options, targets, programs, jit, hotspots: hotspots.collect::<Result<_>>()? })
    }

    pub fn gather(&mut self, methods: &[Method], combinations: &[Params]) -> Result<Vec<Entry>> {
        let mut entries: Vec<Entry> = Vec::new();
        for params in combinations {
            for entry in self.gather_with(methods.to_vec(), params)? {
                if entries.iter().all(|earlier| earlier.name != entry.name) {
                    entries.push(entry);
                }
            }
        }
        if entries.is_empty() {
            bail!("there is no code to show; name a program that makes the method hot with --main CLASS");
        }
        let is_cold = |entry: &Entry| entry.compilations[0].origin == Origin::Cold;
        if !self.options.runs.main.is_explicit() && entries.iter().all(is_cold) {
            output::note("note: compiled cold; to warm the code up, name a program that calls it with --main CLASS");
        }
        Ok(entries)
    }

    fn gather_with(&mut self, mut methods: Vec<Method>, params: &Params) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        let mut callees = Vec::new();
        let mut done = 0;
        while done < methods.len() {
            let waiting = methods[done..].to_vec();
            done = methods.len();
            let warmed = self.jit.as_mut().map(|jit| jit.warm(&waiting, params)).transpose()?;
            let mut warmed = warmed.unwrap_or_default().into_iter();
            for method in &waiting {
                let warmed = warmed.next();
                if let Some(warmed) = &warmed {
                    callees.extend(self.hot_callees(method, warmed, params)?);
                }
                let Some(entry) = self.entry(method, warmed, params)? else { continue };
                // A benchmark may leave all its work to a method that is not inlined.
                if self.options.method.is_none() {
                    methods.extend(methods::called(self.targets, &entry.compilations[..1], &methods));
                }
                entries.push(entry);
            }
        }
        entries.extend(callees);
        Ok(entries)
    }

    /// Adds C2's code, from the same program as Crease's.
    fn entry(&self, method: &Method, warmed: Option<Warmed<'a>>, params: &Params) -> Result<Option<Entry>> {
        let mut program = warmed.as_ref().map(|warmed| warmed.program);
        let mut compilations = Vec::from_iter(warmed.map(|warmed| warmed.compilation));
        for hotspot in &self.hotspots {
            let programs = program.map_or_else(|| self.programs.of(method), |program| vec![program]);
            let version = self.options.detail().version.filter(|_| compilations.is_empty());
            if let Some((compilation, chosen)) = hotspot.compile(method, &programs, params, version)? {
                compilations.push(compilation);
                program = Some(chosen);
            }
        }
        let Some(program) = program else { return Ok(None) };
        check_version(self.options, method, &compilations[0])?;
        if self.programs.is_foreign(method) && !matches!(program, Program::Load(_)) {
            compilations[0].history.program = Some(program.name());
        }
        Ok(Some(Entry { name: format!("{method}{}", params::label(params, program)), compilations }))
    }

    /// With a profile of the machine code: the callees that took the time.
    fn hot_callees(&mut self, method: &Method, warmed: &Warmed, params: &Params) -> Result<Vec<Entry>> {
        let shows_code = !self.options.diff && self.options.view().is_none_or(|view| view == View::Stage(Stage::Asm));
        let Some(jit) = self.jit.as_mut().filter(|_| shows_code) else { return Ok(Vec::new()) };
        let mut entries = Vec::new();
        for (callee, compilation) in jit.hot_callees(method, warmed, params)? {
            let class = callee.class.replace('/', ".");
            let name = format!("{class}.{}{}{}", callee.name, callee.descriptor, params::label(params, warmed.program));
            entries.push(Entry { name, compilations: vec![compilation] });
        }
        Ok(entries)
    }
}

/// An engine that has no compilation of the number asked for gives its usual one.
pub fn check_version(options: &DumpOptions, method: &Method, compilation: &Compilation) -> Result<()> {
    let count = compilation.history.versions.len();
    let Some(number) = options.compilation.filter(|number| number.get() > count) else { return Ok(()) };
    let times = if count == 1 { "once".to_owned() } else { format!("{count} times") };
    Err(usage::wrong_call(format!("--compilation {number}: {method} was compiled only {times}")))
}

//! Which passes, and which of their rules, are switched on.

use anyhow::{Context, Result};

use super::{PASSES, PassId};

/// The default has everything on.
#[derive(Clone, Default)]
pub(crate) struct Switches {
    /// A bit for each pass.
    passes_off: u64,
    rules_off: Vec<(PassId, &'static str)>,
}

const _: () = assert!(PASSES.len() <= u64::BITS as usize);

impl Switches {
    /// Each name is a pass's, alone or as `pass:rule`.
    pub fn without(names: &[String]) -> Result<Switches> {
        let mut switches = Switches::default();
        for name in names {
            switches.switch_off_named(name).with_context(|| format!("no pass or rule is named `{name}`"))?;
        }
        Ok(switches)
    }

    fn switch_off_named(&mut self, name: &str) -> Option<()> {
        let find = |name| PASSES.iter().find(|pass| pass.name == name);
        match name.split_once(':') {
            None => self.switch_off(find(name)?.id),
            Some((pass, rule)) => {
                let pass = find(pass)?;
                let (rule, _) = pass.rules().find(|&(known, _)| known == rule)?;
                self.rules_off.push((pass.id, rule));
            }
        }
        Some(())
    }

    pub fn switch_off(&mut self, pass: PassId) {
        self.passes_off |= 1 << pass as u32;
    }

    /// A step is off if the pass that it is part of is.
    pub fn is_enabled(&self, pass: PassId) -> bool {
        self.passes_off & (1 << pass as u32 | 1 << pass.host() as u32) == 0
    }

    pub fn allows(&self, pass: PassId, rule: &str) -> bool {
        !self.rules_off.contains(&(pass, rule))
    }
}

//! `crease passes`: the JIT's passes, and the rules of one.

use anyhow::Result;
use clap::Args;
use crease_jit::PASSES;

use crate::cli::{self, VmOptions};
use crate::output;

const LEGEND: &str = "
In an identity, W is 32 or 64. x, y and z are any values, a and b are constant shift counts from 1 to W - 1, and other
letters are any constants. >>? is either right shift. low and high bound a value; maybe and sure are its bits that may
be 1 and that are. Each identity is proved for int and for long.
";

#[derive(Args)]
pub struct PassesOptions {
    /// List this pass's rules, each of which --disable takes as PASS:RULE
    pass: Option<String>,
    #[command(flatten)]
    vm: VmOptions,
}

pub fn run(options: &PassesOptions) -> Result<()> {
    let Some(name) = &options.pass else {
        return output::print(&table(PASSES.iter().map(|pass| (pass.name, pass.description))));
    };
    let pass = cli::find_pass(name)?;
    let rules = table(pass.rules());
    let gap = if rules.is_empty() { "" } else { "\n" };
    let legend = if pass.has_identities() { LEGEND } else { "" };
    output::print(&format!("{name}: {}\n{gap}{rules}{legend}", pass.description))
}

fn table<'a>(rows: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> String {
    let width = rows.clone().map(|(name, _)| name.len()).max().unwrap_or(0);
    rows.map(|(name, text)| format!("{name:width$}  {text}\n")).collect()
}

//! `crease passes`: the JIT's passes, the rules of one, and the intrinsics.

use anyhow::Result;
use clap::Args;
use crease_jit::{PASSES, PassId, intrinsic_rows};

use crate::cli::{self, VmOptions};
use crate::output;

const LEGEND: &str = "
In an identity, W is 32 or 64. x, y and z are any values, a and b are constant shift counts from 1 to W - 1, and other
letters are any constants. >>? is either right shift. low and high bound a value; maybe and sure are its bits that may
be 1 and that are. Each identity is proved for int and for long.
";

#[derive(Args)]
pub struct PassesOptions {
    /// List this pass's rules, each of which --disable takes as PASS:RULE; for `intrinsics`, the methods
    pass: Option<String>,
    #[command(flatten)]
    vm: VmOptions,
}

pub fn run(options: &PassesOptions) -> Result<()> {
    let Some(name) = &options.pass else {
        return output::print(&table(PASSES.iter().map(|pass| (pass.name, pass.description))));
    };
    let pass = cli::find_pass(name)?;
    let rules = if pass.id == PassId::Intrinsics { intrinsics() } else { table(pass.rules()) };
    let gap = if rules.is_empty() { "" } else { "\n" };
    let legend = if pass.has_identities() { LEGEND } else { "" };
    output::print(&format!("{name}: {}\n{gap}{rules}{legend}", pass.description))
}

/// Under each class, a line for each method: its name and descriptor, what it does to memory, and what a call becomes.
fn intrinsics() -> String {
    let mut sections = Vec::new();
    let mut all = intrinsic_rows();
    all.sort_by_key(|row| row.class);
    for rows in all.chunk_by(|a, b| a.class == b.class) {
        let width = rows.iter().map(|row| row.name.len() + row.descriptor.len()).max().unwrap_or(0);
        let effect_width = rows.iter().map(|row| row.effect.len()).max().unwrap_or(0);
        let mut section = rows[0].class.replace('/', ".") + "\n";
        for row in rows {
            let method = format!("{}{}", row.name, row.descriptor);
            section += &format!("  {method:width$}  {:effect_width$}  {}\n", row.effect, row.becomes);
        }
        sections.push(section);
    }
    sections.join("\n")
}

fn table<'a>(rows: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> String {
    let width = rows.clone().map(|(name, _)| name.len()).max().unwrap_or(0);
    rows.map(|(name, text)| format!("{name:width$}  {text}\n")).collect()
}

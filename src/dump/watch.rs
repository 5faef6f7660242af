//! How a dump gets out of the child that compiles it. The request and the reply are files, so that nothing the program
//! prints can mix with them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crease_jit::{Compilation, Dump, Origin, Watch, WatchedMethod};
use serde::{Deserialize, Serialize};

use super::Stage;
use crate::bench::benchmark::MethodName;
use crate::output;

/// The launcher's hidden option, whose value is the request's path.
pub const FLAG: &str = "--dump-request";

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub method: MethodName,
    pub stage: Option<Stage>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Reply {
    /// Whether the program ran the method.
    pub ran: bool,
    /// The dump, or why there is none.
    pub text: Result<String, String>,
}

pub(super) fn reply_path(request: &Path) -> PathBuf {
    request.with_extension("reply")
}

/// In the child: has the JIT watch the requested method, and reply as the VM exits.
pub fn from_request(path: &Path) -> Result<Watch> {
    let request = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let Request { method: MethodName { class, name, descriptor }, stage } = serde_json::from_slice(&request)?;
    let reply_path = reply_path(path);
    let report = move |dumps: Vec<Dump>| {
        for Dump { compilation, .. } in dumps {
            let ran = compilation.as_ref().is_ok_and(|compilation| compilation.origin != Origin::Cold);
            let reply = Reply { ran, text: compilation.map(|compilation| render(compilation, stage)) };
            if let Err(error) = serde_json::to_string(&reply)
                .map_err(Into::into)
                .and_then(|reply| output::write_file(&reply_path, &reply))
            {
                output::note(&format!("{error:#}"));
            }
        }
    };
    Ok(Watch { methods: vec![WatchedMethod { class, name, descriptor: Some(descriptor) }], report: Box::new(report) })
}

fn render(compilation: Compilation, stage: Option<Stage>) -> String {
    let origin = match compilation.origin {
        Origin::Hot => "compiled when it grew hot",
        Origin::Osr => "compiled for entry at a hot loop",
        Origin::Warm => "compiled from its profile, after the warm-up",
        Origin::Cold => "compiled cold: nothing ran it, so there is no profile",
    };
    let Compilation { ir, folded, final_ir, clif, asm, remarks, .. } = compilation;
    let body = match stage {
        Some(Stage::Bytecode) => unreachable!("bytecode is read from the class file, with no child"),
        Some(Stage::Ir) => ir,
        Some(Stage::Folded) => folded,
        Some(Stage::Final) => final_ir,
        Some(Stage::Clif) => clif,
        Some(Stage::Asm) => asm,
        None => {
            let remarks: String = remarks.iter().map(|remark| format!("{remark}\n")).collect();
            let remarks = if remarks.is_empty() { "nothing was rewritten\n" } else { &remarks };
            format!("-- ir\n{ir}\n-- folded\n{folded}\n-- remarks\n{remarks}")
        }
    };
    format!("{origin}\n\n{body}")
}

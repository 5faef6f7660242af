//! How dumps get out of the child that compiles them. The request and the reply are files, so that nothing the program
//! prints can mix with them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crease_jit::watch::{Detail, Dump, Watch, WatchedMethod};
use serde::{Deserialize, Serialize};

use crate::output;

/// The launcher's hidden option, whose value is the request's path.
pub const FLAG: &str = "--dump-request";

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub methods: Vec<WatchedMethod>,
    pub detail: Detail,
}

/// It holds a [`Dump`] for each method.
pub(super) fn reply_path(request: &Path) -> PathBuf {
    request.with_extension("reply")
}

/// In the child: has the JIT watch the requested methods, and reply as the VM exits.
pub fn from_request(path: &Path) -> Result<Watch> {
    let request = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let Request { methods, detail } = serde_json::from_slice(&request)?;
    let reply_path = reply_path(path);
    let report = move |dumps: Vec<Dump>| {
        let reply = serde_json::to_string(&dumps).expect("a dump is plain data");
        output::write_file(&reply_path, &reply).unwrap_or_else(|error| output::note(&format!("{error:#}")));
    };
    Ok(Watch { methods, detail, report: Box::new(report) })
}

//! How dumps get out of the child that compiles them. The request and the reply are files, so that nothing the program
//! prints can mix with them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crease_jit::watch::{Detail, Dump, Watch, WatchedMethod};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::output;

/// The launcher's hidden option, whose value is the request's path.
pub const FLAG: &str = "--dump-request";

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub methods: Vec<WatchedMethod>,
    pub roots: Vec<WatchedMethod>,
    pub detail: Detail,
}

/// The folder through which one child is asked for dumps, and gives them.
pub(super) struct Exchange {
    folder: TempDir,
}

impl Exchange {
    const REQUEST: &str = "request";

    pub fn new(request: &Request) -> Result<Exchange> {
        let folder = output::private_folder()?;
        fs::write(folder.path().join(Exchange::REQUEST), serde_json::to_vec(request)?)?;
        Ok(Exchange { folder })
    }

    pub fn flag(&self) -> String {
        format!("{}={}", FLAG, self.folder.path().join(Exchange::REQUEST).display())
    }

    pub fn reply(self) -> Result<Vec<Dump>> {
        let reply = fs::read(reply_path(&self.folder.path().join(Exchange::REQUEST)));
        Ok(serde_json::from_slice(&reply.ok().context("the VM ended without reporting on the methods")?)?)
    }
}

/// It holds a [`Dump`] for each method.
fn reply_path(request: &Path) -> PathBuf {
    request.with_extension("reply")
}

/// In the child: has the JIT watch the requested methods, and reply as the VM exits.
pub fn from_request(path: &Path) -> Result<Watch> {
    let request = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let Request { methods, roots, detail } = serde_json::from_slice(&request)?;
    let reply_path = reply_path(path);
    let report = move |dumps: Vec<Dump>| {
        let reply = serde_json::to_string(&dumps).expect("a dump is plain data");
        output::write_file(&reply_path, &reply).unwrap_or_else(|error| output::note(&format!("{error:#}")));
    };
    Ok(Watch { methods, roots, detail, report: Box::new(report) })
}

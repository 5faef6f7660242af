//! What code may use beyond the standard API, of which javac and the JVM must both be told, and how it is encoded.

use std::collections::BTreeSet;

use clap::Args;

use super::jdk::Jdk;

const PREVIEW: &str = "--enable-preview";

#[derive(Args, Clone, Default)]
pub struct Access {
    /// Let the targets use a package that its module does not export
    #[arg(long, value_name = "MODULE/PACKAGE", value_parser = parse_package)]
    add_exports: Vec<String>,
    /// Let them reflect on such a package's private members
    #[arg(long, value_name = "MODULE/PACKAGE", value_parser = parse_package)]
    add_opens: Vec<String>,
    /// Add modules that are not there by default, such as jdk.incubator.vector
    #[arg(long, value_name = "MODULE,...")]
    add_modules: Vec<String>,
    /// Allow the preview features of the JDK
    #[arg(long)]
    enable_preview: bool,
    /// The encoding of the targets' sources [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The flags that javac needs because some benchmark's JVM gets them.
    #[arg(skip)]
    admitted: BTreeSet<String>,
}

impl Access {
    pub fn add_module(&mut self, name: &str) {
        if !self.add_modules.iter().any(|known| known == name) {
            self.add_modules.push(name.to_owned());
        }
    }

    /// Lets sources use what these flags of a JVM allow. Other JVMs do not get them.
    pub fn admit(&mut self, jvm_flags: &[String], jdk: &Jdk) {
        for (index, flag) in jvm_flags.iter().enumerate() {
            let next = jvm_flags.get(index + 1).map_or("", String::as_str);
            match flag.split_once('=').unwrap_or((flag, next)) {
                ("--add-modules", modules) => {
                    // One that this JDK lacks would stop every source, and not only those that use it.
                    let known = modules.split(',').filter(|module| jdk.has_module(module));
                    self.admitted.extend(known.map(|module| format!("--add-modules={module}")));
                }
                ("--add-exports", package) => {
                    self.admitted.extend(parse_package(package).map(|package| format!("--add-exports={package}")));
                }
                (PREVIEW, _) => _ = self.admitted.insert(PREVIEW.to_owned()),
                _ => {}
            }
        }
    }

    /// For the sources that Crease writes itself.
    pub fn in_utf8(&self) -> Access {
        Access { encoding: None, ..self.clone() }
    }

    pub fn javac_flags(&self, jdk: &Jdk) -> Vec<String> {
        let mut flags = self.shared_flags();
        flags.extend(self.admitted.iter().cloned());
        if flags.iter().any(|flag| flag == PREVIEW) {
            flags.extend(["-source".to_owned(), jdk.feature_release()]);
        }
        flags.extend(["-encoding", self.encoding.as_deref().unwrap_or("UTF-8")].map(str::to_owned));
        flags
    }

    pub fn jvm_flags(&self) -> Vec<String> {
        let mut flags = self.shared_flags();
        flags.extend(self.add_opens.iter().map(|package| format!("--add-opens={package}")));
        flags
    }

    fn shared_flags(&self) -> Vec<String> {
        let exports = self.add_exports.iter().map(|package| format!("--add-exports={package}"));
        let modules = self.add_modules.iter().map(|modules| format!("--add-modules={modules}"));
        exports.chain(modules).chain(self.enable_preview.then(|| PREVIEW.to_owned())).collect()
    }
}

/// As `java` takes it. The targets are on the class path, so that is whom it is for unless it says otherwise.
fn parse_package(text: &str) -> Result<String, &'static str> {
    let (package, reader) = text.split_once('=').unwrap_or((text, "ALL-UNNAMED"));
    let is_whole = package.split_once('/').is_some_and(|(module, name)| !module.is_empty() && !name.is_empty());
    is_whole
        .then(|| format!("{package}={reader}"))
        .ok_or("expected MODULE/PACKAGE, such as java.base/jdk.internal.misc")
}

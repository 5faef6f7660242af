//! What code may use beyond the standard API. javac and the JVM must both be told.

use clap::Args;

use super::jdk::Jdk;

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
}

impl Access {
    pub fn javac_flags(&self, jdk: &Jdk) -> Vec<String> {
        let mut flags = self.shared_flags();
        if self.enable_preview {
            flags.extend(["-source".to_owned(), jdk.feature_release()]);
        }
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
        exports.chain(modules).chain(self.enable_preview.then(|| "--enable-preview".to_owned())).collect()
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

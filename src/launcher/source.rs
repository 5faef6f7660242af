//! Running a source file.
//!
//! `java` runs the JDK's source launcher, which compiles anew each time. To spare that, javac compiles the file into
//! the cache, and its classes go on the class path. Wherever that could differ, the JDK's launcher runs after all, so
//! it is also the one that reports errors.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crease_vm::{Main, Release};

use crate::java::bundled;
use crate::java::class::Class;
use crate::java::class_path::{ClassPath, classes_under};
use crate::java::javac::{self, BYTE_ORDER_MARK, CompilationFailed, Source};
use crate::java::jdk::Jdk;

/// A program that uses this can ask for its own file.
const ASKS_FOR_ORIGIN: &str = "getProtectionDomain";
/// From JDK 25 on, a program that uses one of these can load the sources and resources around it.
const LOADS_BY_NAME: [&str; 6] =
    ["Class.forName", "findClass", "ClassLoader", "getResource", "ResourceBundle", "ServiceLoader"];

pub struct Program<'a> {
    jdk: &'a Jdk,
    source: Source,
    has_byte_order_mark: bool,
    /// What `-cp` or `CLASSPATH` gives.
    libraries: Option<&'a ClassPath>,
    /// The benchmark API, if the file uses it.
    api: ClassPath,
}

pub struct Compiled {
    pub main_class: String,
    pub folder: PathBuf,
}

/// The JDK's source launcher, which takes the file as its first argument.
pub fn launcher(jdk: &Jdk) -> Main {
    let class = if jdk.library() < Some(Release::Java25) { "Main" } else { "SourceLauncher" };
    Main::Module(format!("jdk.compiler/com.sun.tools.javac.launcher.{class}"))
}

impl<'a> Program<'a> {
    pub fn read(jdk: &'a Jdk, file: &Path, libraries: Option<&'a ClassPath>) -> Result<Program<'a>> {
        jdk.javac()?;
        let text = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        let has_byte_order_mark = text.starts_with(BYTE_ORDER_MARK);
        let mut program = Program {
            jdk,
            source: Source::new(file, &text),
            has_byte_order_mark,
            libraries,
            api: ClassPath::default(),
        };
        if program.mentions("org.openjdk.jmh") {
            program.api = bundled::Api::compile(jdk)?.around(&[]);
        }
        Ok(program)
    }

    pub fn api(&self) -> Vec<PathBuf> {
        self.api.entries().to_vec()
    }

    /// `None` if the program needs the JDK's launcher.
    pub fn compile(&self) -> Result<Option<Compiled>> {
        // The JDK's launcher refuses a byte order mark, so such a file gets what the cache can do for it.
        let has_choice = !self.has_byte_order_mark;
        // The default class path is left out, or the cache's key would cover every folder below this one.
        let libraries = self.libraries.into_iter().flat_map(ClassPath::entries).cloned().chain(self.api()).collect();
        if has_choice && self.could_tell_its_loader() {
            return Ok(None);
        }
        let folder = match javac::compile_program(self.jdk, &self.source, &libraries) {
            Err(error) if has_choice && error.is::<CompilationFailed>() => return Ok(None),
            compiled => compiled?,
        };
        let classes = classes_under(&folder)?;
        let mut with_main = classes.iter().filter(|class| is_top_level(class) && class.main_method().is_some());
        // Among several, the choice depends on their order in the file, which class files do not keep.
        let (Some(main), None) = (with_main.next(), with_main.next()) else { return Ok(None) };
        if has_choice && self.depends_on_neighbours(main.package(), &classes)? {
            return Ok(None);
        }
        Ok(Some(Compiled { main_class: main.binary_name(), folder }))
    }

    fn may_have_several_files(&self) -> bool {
        self.jdk.library() >= Some(Release::Java25)
    }

    fn mentions(&self, word: &str) -> bool {
        self.source.text.windows(word.len()).any(|text| text == word.as_bytes())
    }

    fn could_tell_its_loader(&self) -> bool {
        let loads_by_name = || LOADS_BY_NAME.iter().any(|word| self.mentions(word));
        self.mentions(ASKS_FOR_ORIGIN) || (self.may_have_several_files() && loads_by_name())
    }

    /// Whether files that javac was not shown would have changed the classes, as a `List.java` hides `java.util.*`'s.
    fn depends_on_neighbours(&self, package: &str, classes: &[&Class]) -> Result<bool> {
        let mut places = Vec::new();
        if self.libraries.is_none() {
            places.push((PathBuf::from("."), "class"));
        }
        if self.may_have_several_files() {
            match source_root(&self.source.path, package)? {
                Some(root) if !root.join("module-info.java").exists() => places.push((root, "java")),
                _ => return Ok(true),
            }
        }
        let is_own = |name: &str| classes.iter().any(|class| class.name() == name);
        for used in classes.iter().flat_map(|class| used_classes(class)).filter(|name| !is_own(name)) {
            let outermost = used.split_once('$').map_or(used, |(outermost, _)| outermost);
            let simple_name = used.rsplit(['/', '$']).next().unwrap_or(used);
            let rivals = [PathBuf::from(outermost), Path::new(package).join(simple_name)];
            let exists = |rival: &PathBuf| {
                places.iter().any(|(root, extension)| root.join(rival).with_extension(extension).exists())
            };
            if rivals.iter().any(|rival| !is_own(&rival.to_string_lossy()) && exists(rival)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_top_level(class: &Class) -> bool {
    class.source_name().is_ok_and(|name| name == Some(class.binary_name()))
}

fn used_classes(class: &Class) -> impl Iterator<Item = &'static str> {
    let pool = &class.file.pool;
    let names = pool.iter().filter_map(|(index, _)| pool.class_name(index).ok());
    names.filter(|name| !name.starts_with('['))
}

/// The folder that the package's folders are in. `None` if the file is not in those.
fn source_root(file: &Path, package: &str) -> Result<Option<PathBuf>> {
    let file = std::path::absolute(file)?;
    let folder = file.parent().filter(|folder| folder.ends_with(package));
    let depth = Path::new(package).components().count();
    Ok(folder.and_then(|folder| folder.ancestors().nth(depth)).map(Path::to_owned))
}

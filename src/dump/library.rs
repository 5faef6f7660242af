//! Finding a class that is not the target's, on the class path or in the JDK, by the name that a user would write.

use anyhow::Result;

use crate::java::class::Class;
use crate::java::modules::Modules;
use crate::java::targets::Targets;

pub struct Library<'a> {
    targets: &'a Targets,
    modules: Modules,
}

impl<'a> Library<'a> {
    pub fn of(targets: &'a Targets) -> Result<Library<'a>> {
        Ok(Library { targets, modules: Modules::of(&targets.jdk)? })
    }

    /// The class of this full name; or else those in jars and in the JDK whose names end so, as in `Map.Entry`.
    pub fn classes_called(&self, written: &str) -> Result<Vec<&'static Class>> {
        // A path would lead out of the class path's folders.
        if written.contains('/') || written.split('.').any(str::is_empty) {
            return Ok(Vec::new());
        }
        let mut name = written.replace('.', "/");
        loop {
            if let Some(class) = self.class(&name)? {
                return Ok(vec![class]);
            }
            let Some(slash) = name.rfind('/') else { break };
            name.replace_range(slash..=slash, "$");
        }
        let dotted = |name: &str| format!(".{}", name.replace(['/', '$'], "."));
        let ending = dotted(written);
        let mut names = self.modules.class_names()?;
        names.extend(self.targets.names_in_jars().map(str::to_owned));
        names.retain(|name| dotted(name).ends_with(&ending));
        names.sort();
        names.dedup();
        // `ArrayList` is not `Arrays.ArrayList`, nor is `String` the one in an XML library.
        let is_from_top_level = |name: &str| dotted(name.rsplit('/').next().unwrap_or(name)).len() <= ending.len();
        let rank = |name: &str| (is_from_top_level(name), name.starts_with("java/"));
        let best = names.iter().map(|name| rank(name)).max();
        names.retain(|name| Some(rank(name)) == best);
        names.iter().filter_map(|name| self.class(name).transpose()).collect()
    }

    /// The class, or else its nearest superclass, that has a method of this name.
    pub fn declarer(&self, class: &'static Class, method: &str) -> Result<Option<&'static Class>> {
        // In damaged files, superclasses can form a cycle.
        let mut seen = Vec::new();
        let mut next = Some(class);
        while let Some(class) = next.filter(|class| !seen.contains(&class.name())) {
            if class.file.methods.iter().any(|member| member.name == method) {
                return Ok(Some(class));
            }
            seen.push(class.name());
            next = class.file.super_name().map(|name| self.class(name)).transpose()?.flatten();
        }
        Ok(None)
    }

    fn class(&self, name: &str) -> Result<Option<&'static Class>> {
        self.modules.class(name).transpose().or_else(|| self.targets.find(name).transpose()).transpose()
    }
}

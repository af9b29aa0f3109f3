//! Which macro calls are irjit's, through renamed dependencies, imports and re-exports.
//!
//! This is coarser than rustc: a name that the package imports anywhere counts everywhere, except
//! in a file that gives it another meaning.

use super::files::RustFile;
use crate::package::Package;
use irjit_ir::embedded::Macro;
use std::collections::{HashMap, HashSet};

const MACROS: [(&str, Macro); 2] =
    [("kernels", Macro::Inline), ("include_kernels", Macro::Include)];

pub(super) struct Names<'f> {
    /// What `irjit` is called.
    irjit: HashSet<&'f str>,
    /// How a path within the package may begin.
    local: HashSet<&'f str>,
    /// What the macros are imported as.
    macros: HashMap<&'f str, Macro>,
}

impl<'f> Names<'f> {
    pub(super) fn of(package: &'f Package, files: &'f [RustFile]) -> Self {
        let modules = files.iter().flat_map(|file| &file.modules);
        let local = package.crate_names.iter().chain(modules).map(String::as_str);
        let mut names = Self {
            irjit: package.irjit_names.iter().map(String::as_str).chain(["irjit"]).collect(),
            local: local.chain(["crate", "self", "super"]).collect(),
            macros: HashMap::new(),
        };
        // An import may rest on one that comes later.
        let mut known = 0;
        while known < names.irjit.len() + names.macros.len() {
            known = names.irjit.len() + names.macros.len();
            for import in files.iter().flat_map(|file| &file.imports) {
                names.learn(&import.path, import.name.as_deref());
            }
        }
        names
    }

    fn learn(&mut self, path: &[String], name: Option<&'f str>) {
        match (name, self.is_irjit(path)) {
            (Some(name), true) => _ = self.irjit.insert(name),
            (None, true) => self.macros.extend(MACROS),
            (Some(name), false) => self.macros.extend(self.by_path(path).map(|it| (name, it))),
            (None, false) => {}
        }
    }

    fn is_local(&self, path: &[String]) -> bool {
        path.first().is_none_or(|first| self.local.contains(first.as_str()))
    }

    fn is_irjit(&self, path: &[String]) -> bool {
        path.split_last().is_some_and(|(last, parent)| {
            self.irjit.contains(last.as_str()) && self.is_local(parent)
        })
    }

    fn by_path(&self, path: &[String]) -> Option<Macro> {
        let (last, parent) = path.split_last()?;
        if self.is_irjit(parent) {
            return MACROS.iter().find(|(name, _)| name == last).map(|&(_, which)| which);
        }
        self.macros.get(last.as_str()).copied().filter(|_| self.is_local(parent))
    }

    /// The macro that `path` names in `file`, if it is one of irjit's.
    pub(super) fn resolve(&self, file: &RustFile, path: &[String]) -> Option<Macro> {
        let [name] = path else { return self.by_path(path) };
        let mut imports =
            file.imports.iter().filter(|it| it.name.as_ref() == Some(name)).peekable();
        if imports.peek().is_some() {
            return imports.find_map(|import| self.by_path(&import.path));
        }
        self.by_path(path).filter(|_| !file.macros.contains(name))
    }
}

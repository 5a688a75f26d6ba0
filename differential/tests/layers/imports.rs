//! Which source file of a crate names which other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};
use walkdir::WalkDir;

/// The path of a module or an item, from the root of its crate.
pub type Segments = Vec<String>;

/// What one file names, with `crate`, `self` and `super` resolved.
#[derive(Default)]
pub struct Mentions {
    module: Segments,
    pub paths: Vec<Segments>,
    /// Its `pub use` items, by the name that they export.
    exports: BTreeMap<String, Segments>,
}

impl Mentions {
    /// A path that starts with neither keyword may be a child module's, or another crate's.
    fn absolute(&self, path: &[String]) -> Segments {
        let mut whole = self.module.clone();
        for segment in path {
            match segment.as_str() {
                "crate" => whole.clear(),
                "super" => drop(whole.pop()),
                "self" => {}
                _ => whole.push(segment.clone()),
            }
        }
        whole
    }
}

/// Each path in a `use`, with the name that it binds.
fn leaves(tree: &UseTree, prefix: &[String]) -> Vec<(String, Segments)> {
    let with = |ident: &syn::Ident| [prefix, &[ident.to_string()]].concat();
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &with(&path.ident)),
        UseTree::Name(name) => vec![(name.ident.to_string(), with(&name.ident))],
        UseTree::Rename(rename) => vec![(rename.rename.to_string(), with(&rename.ident))],
        UseTree::Glob(_) => vec![("*".to_owned(), prefix.to_vec())],
        UseTree::Group(group) => group.items.iter().flat_map(|item| leaves(item, prefix)).collect(),
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_use(&mut self, item: &ItemUse) {
        for (name, path) in leaves(&item.tree, &[]) {
            let path = self.absolute(&path);
            match item.vis {
                Visibility::Inherited => self.paths.push(path),
                _ => drop(self.exports.insert(name, path)),
            }
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Segments = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        if segments.len() > 1 {
            self.paths.push(self.absolute(&segments));
        }
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    /// The only modules without a file are unit tests, which may use any layer.
    fn visit_item_mod(&mut self, _: &ItemMod) {}
}

pub struct Crate {
    pub files: BTreeMap<Segments, Mentions>,
}

impl Crate {
    pub fn read(folder: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder).join("src");
        let entries = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
        let sources = entries.filter(|path| path.is_file() && !path.ends_with("main.rs"));
        Self::of(sources.map(|path| {
            let relative = path.strip_prefix(&root).unwrap().with_extension("");
            let parts = relative.iter().map(|part| part.to_str().unwrap().to_owned());
            (parts.filter(|part| part != "mod" && part != "lib").collect(), fs::read_to_string(path).unwrap())
        }))
    }

    pub fn of(sources: impl IntoIterator<Item = (Segments, String)>) -> Self {
        let files = sources.into_iter().map(|(module, text)| {
            let mut mentions = Mentions { module: module.clone(), ..Mentions::default() };
            mentions.visit_file(&syn::parse_file(&text).unwrap());
            (module, mentions)
        });
        Self { files: files.collect() }
    }

    /// The last file on a path, and the rest of the path.
    pub fn split<'p>(&self, path: &'p [String]) -> (&'p [String], &'p [String]) {
        let length = (0..=path.len()).rev().find(|&length| self.files.contains_key(&path[..length])).unwrap();
        path.split_at(length)
    }

    /// The file that defines an item, past any re-exports.
    fn home(&self, path: &[String]) -> Segments {
        let (module, rest) = self.split(path);
        match rest.first().and_then(|name| self.files[module].exports.get(name)) {
            Some(origin) if self.split(origin).0 != module => self.home(origin),
            _ => module.to_vec(),
        }
    }

    /// The other files that a file uses.
    pub fn imports(&self, module: &[String]) -> BTreeSet<Segments> {
        self.files[module].paths.iter().map(|path| self.home(path)).filter(|home| home != module).collect()
    }
}

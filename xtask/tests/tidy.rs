//! Rules for the sources of the whole workspace.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The segments of a path, such as `crate::query::Atom`. A module's own starts at its crate's root.
type Segments = Vec<String>;

/// What a file declares and names, outside its tests.
#[derive(Default)]
struct Module {
    children: Vec<String>,
    defined: BTreeSet<String>,
    imported: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    named: BTreeSet<Segments>,
    hides: bool,
}

/// The words and signs of a source, without its comments and literals.
///
/// `syn` as a dependency of a test would make cargo build every macro crate a second time.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let past = |from: usize, end: &str| from + text[from..].find(end).unwrap() + end.len();
        let word = text.find(|c| !is_in_word(c)).unwrap_or(text.len());
        let hashes = text[word..].bytes().take_while(|&b| b == b'#').count();
        let is_raw = matches!(&text[..word], "r" | "br") && text[word + hashes..].starts_with('"');
        let (len, is_token) = match first {
            '/' if text.starts_with("//") => (past(2, "\n"), false),
            '/' if text.starts_with("/*") => (past(2, "*/"), false),
            '\'' if text.starts_with("'\\") => (past(3, "'"), false),
            '\'' if text.chars().nth(2) == Some('\'') => (past(1, "'"), false),
            '"' => {
                let (bytes, mut at) = (text.as_bytes(), 1);
                while bytes[at] != b'"' {
                    at += 1 + usize::from(bytes[at] == b'\\');
                }
                (at + 1, false)
            }
            ':' if text.starts_with("::") => (2, true),
            _ if is_raw => (
                past(word + hashes + 1, &format!("\"{}", "#".repeat(hashes))),
                false,
            ),
            _ => (word.max(first.len_utf8()), !first.is_whitespace()),
        };
        tokens.extend(is_token.then_some(&text[..len]));
        text = &text[len..];
    }
    tokens
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn nesting(token: &str) -> i32 {
    i32::from(matches!(token, "{" | "[" | "(")) - i32::from(matches!(token, "}" | "]" | ")"))
}

impl Module {
    fn parse(text: &str) -> Self {
        let (mut module, tokens, mut depth) = (Self::default(), tokens(text), 0);
        let mut rest = &tokens[..];
        while let [first, tail @ ..] = rest {
            depth += nesting(first);
            rest = match rest {
                ["#", "[", "cfg", "(", "test", ")", "]", item @ ..] => {
                    let mut inside = 0;
                    let end = item.iter().position(|&token| {
                        inside += nesting(token);
                        inside == 0 && matches!(token, ";" | "}")
                    });
                    &item[end.unwrap() + 1..]
                }
                ["doc", "(", "hidden", ..] => {
                    module.hides = true;
                    tail
                }
                ["mod", name, ";", tail @ ..] => {
                    module.children.push(name.to_string());
                    tail
                }
                [
                    "const" | "enum" | "fn" | "static" | "struct" | "trait" | "type",
                    name,
                    ..,
                ] if depth == 0 => {
                    module.defined.insert(name.to_string());
                    tail
                }
                // `use<'a>` is no import, but says what an `impl Trait` captures.
                ["use", next, ..] if *next != "<" => module.path(Vec::new(), tail, true),
                _ if first.starts_with(is_in_word) => module.path(Vec::new(), rest, false),
                _ => tail,
            };
        }
        module
    }

    /// Notes a path or a tree of imports that follows `path`, and returns the tokens after it.
    fn path<'a>(
        &mut self,
        mut path: Segments,
        tokens: &'a [&'a str],
        is_use: bool,
    ) -> &'a [&'a str] {
        match tokens {
            ["*", rest @ ..] => {
                self.globs.push(path);
                rest
            }
            ["{", ..] => {
                let mut rest = tokens;
                while rest[0] != "}" {
                    rest = match &rest[1..] {
                        end @ ["}", ..] => end,
                        tree => self.path(path.clone(), tree, true),
                    };
                }
                &rest[1..]
            }
            [name, "::", rest @ ..] if rest[0] != "<" => {
                self.path(child(&path, name), rest, is_use)
            }
            _ => {
                path.extend((tokens[0] != "self" || path.is_empty()).then(|| tokens[0].into()));
                let (alias, rest) = match &tokens[1..] {
                    ["as", alias, rest @ ..] if is_use => (*alias, rest),
                    rest => (&*path[path.len() - 1], rest),
                };
                self.imported
                    .extend(is_use.then(|| (alias.into(), path.clone())));
                self.named.insert(path);
                rest
            }
        }
    }
}

#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

/// What a path stands for: a module, or an item that this module defines.
enum Target {
    Module(Segments),
    Item(Segments),
}

impl Crate {
    fn read(source: &dyn Fn(&[String]) -> String) -> Self {
        let (mut modules, mut pending) = (BTreeMap::new(), vec![Segments::new()]);
        while let Some(at) = pending.pop() {
            let module = Module::parse(&source(&at));
            pending.extend(module.children.iter().map(|name| child(&at, name)));
            modules.insert(at, module);
        }
        Self(modules)
    }

    /// Follows re-exports to their end. Other crates and local variables lead nowhere.
    fn resolve(&self, at: &[String], path: &[String], depth: usize) -> Option<Target> {
        let Some((name, rest)) = path.split_first() else {
            return Some(Target::Module(at.to_vec()));
        };
        // `use log::log` and globs of each other would be followed for ever.
        let (module, depth) = (&self.0[at], depth.checked_sub(1)?);
        let is_child = module.children.contains(name);
        let target = match name.as_str() {
            "crate" => Target::Module(Vec::new()),
            "self" => Target::Module(at.to_vec()),
            "super" => Target::Module(at.split_last()?.1.to_vec()),
            // A function may share the name of its module.
            _ if is_child && !rest.is_empty() => Target::Module(child(at, name)),
            _ if module.defined.contains(name) => Target::Item(at.to_vec()),
            _ if module.imported.contains_key(name) => {
                self.resolve(at, &module.imported[name], depth)?
            }
            _ if is_child => Target::Module(child(at, name)),
            _ => (module.globs.iter()).find_map(|glob| {
                match self.resolve(at, glob, depth / 2)? {
                    Target::Module(other) => self.resolve(&other, &path[..1], depth / 2),
                    Target::Item(_) => None,
                }
            })?,
        };
        match target {
            Target::Module(next) => self.resolve(&next, rest, depth),
            item => Some(item),
        }
    }

    /// The imports that lie on a circle, as `a -> b: names`.
    fn circular_imports(&self) -> Vec<String> {
        let mut imports: BTreeMap<_, BTreeMap<Segments, BTreeSet<&str>>> = BTreeMap::new();
        for (at, module) in &self.0 {
            let from = imports.entry(at).or_default();
            for path in module.named.iter().chain(&module.globs) {
                match self.resolve(at, path, 32) {
                    Some(Target::Item(to)) if to != *at => {
                        from.entry(to).or_default().insert(&path[path.len() - 1]);
                    }
                    _ => {}
                }
            }
        }
        let reaches = |from: &Segments, to: &Segments| {
            let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
            while let Some(at) = pending.pop() {
                pending.extend(imports[at].keys().filter(|&next| seen.insert(next)));
            }
            seen.contains(to)
        };
        let mut found = Vec::new();
        for (from, targets) in &imports {
            for (to, names) in targets.iter().filter(|(to, _)| reaches(to, from)) {
                let names = Vec::from_iter(names.iter().copied()).join(", ");
                found.push(format!("{} -> {}: {names}", from.join("/"), to.join("/")));
            }
        }
        found
    }
}

fn child(parent: &[String], name: &str) -> Segments {
    [parent, &[name.to_owned()]].concat()
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Every library and binary, by its root file.
static CRATES: LazyLock<Vec<(PathBuf, Crate)>> = LazyLock::new(|| {
    let folders = fs::read_dir(workspace().join("crates")).unwrap();
    let folders = folders.map(|entry| entry.unwrap().path());
    (folders.chain([workspace().join("xtask")]))
        .flat_map(|folder| ["src/lib.rs", "src/main.rs"].map(|root| folder.join(root)))
        .filter(|root| root.exists())
        .map(|root| {
            let source = |at: &[String]| {
                let stem = root.with_file_name(at.join("/"));
                match at {
                    [] => fs::read_to_string(&root),
                    _ => fs::read_to_string(stem.with_extension("rs"))
                        .or_else(|_| fs::read_to_string(stem.join("mod.rs"))),
                }
                .unwrap()
            };
            let name = root.strip_prefix(workspace()).unwrap();
            (name.to_owned(), Crate::read(&source))
        })
        .collect()
});

#[test]
fn no_files_import_each_other() {
    let mut report = String::new();
    for (root, modules) in &*CRATES {
        for import in modules.circular_imports() {
            report += &format!("{}: {import}\n", root.display());
        }
    }
    assert!(report.is_empty(), "these imports lie on circles:\n{report}");
}

#[test]
fn circles_are_found_through_re_exports_globs_and_macros() {
    let source = |at: &[String]| {
        String::from(match at.join("/").as_str() {
            "" => "mod a; mod b; mod c; mod d; pub use a::A as First;",
            "a" => "use super::b::{self}; pub struct A(b::B);",
            "b" => "pub struct B; fn f() { dbg!('\"', crate::c::make(), \"crate::d::D\"); }",
            "c" => "use crate::*; pub fn make() -> First {} #[cfg(test)] use crate::d::D;",
            _ => "pub struct D(crate::First);",
        })
    };
    let found = Crate::read(&source).circular_imports();
    assert_eq!(found, ["a -> b: B", "b -> c: make", "c -> a: First"]);
}

#[test]
fn no_item_is_hidden_from_the_docs() {
    let mut hiding = Vec::new();
    for (root, modules) in &*CRATES {
        let found = modules.0.iter().filter(|(_, module)| module.hides);
        hiding.extend(found.map(|(at, _)| format!("{}: {}", root.display(), at.join("/"))));
    }
    assert!(hiding.is_empty(), "{hiding:#?}");
}

#[test]
fn the_algorithms_need_no_c_compiler_solver_or_reader() {
    for name in ["core", "cq-enum", "cover-game", "focn-learner"] {
        let tree = Command::new(env!("CARGO"))
            .args(["tree", "--offline", "--all-features", "--prefix", "none"])
            .args(["--edges", "no-dev", "--package", &format!("relsep-{name}")])
            .current_dir(workspace())
            .output()
            .unwrap();
        let listed = String::from_utf8_lossy(&tree.stdout);
        let packages: Vec<_> = listed.lines().flat_map(|it| it.split(' ').next()).collect();
        assert!(packages.contains(&"relsep-core"), "{tree:?}");
        for heavy in ["cc", "clarabel", "relsep-io", "csv"] {
            assert!(!packages.contains(&heavy), "{name} needs {heavy}");
        }
    }
}

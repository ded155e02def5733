//! The code has the shape that docs/architecture.md gives it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A module's path from the crate's root, such as `["read", "sheet"]`. Each file is one module.
type Module = Vec<String>;

/// The text of every source file.
fn sources() -> BTreeMap<Module, String> {
    let mut sources = BTreeMap::new();
    let root = Path::new(ROOT).join("src");
    let mut paths = vec![root.clone()];
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        let parts = name.iter().map(|part| part.to_str().unwrap().to_owned());
        let module = parts.filter(|part| part != "mod" && part != "lib").collect();
        sources.insert(module, std::fs::read_to_string(&path).unwrap());
    }
    sources
}

/// Words, `::` and single marks, without the comments.
fn tokens(code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
        let mut rest = line.trim();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
            let len = if rest.starts_with("::") { 2 } else { word.max(first.len_utf8()) };
            tokens.push(&rest[..len]);
            rest = rest[len..].trim_start();
        }
    }
    tokens
}

/// Adds every path of the tree that `tokens` begin with, such as `a::{b, c::{d, e as f}}`. Returns
/// the tokens that follow it.
fn expand<'t, 'a>(
    mut path: Vec<&'a str>,
    mut tokens: &'t [&'a str],
    paths: &mut Vec<Vec<&'a str>>,
) -> &'t [&'a str] {
    while let [name, "::", rest @ ..] = tokens {
        path.push(name);
        tokens = rest;
    }
    if tokens[0] != "{" {
        path.push(tokens[0]);
        paths.push(path);
        return if tokens.get(1) == Some(&"as") { &tokens[3..] } else { &tokens[1..] };
    }
    while tokens[0] != "}" {
        // This steps over the opening brace, or a comma.
        tokens = &tokens[1..];
        if tokens[0] != "}" {
            tokens = expand(path.clone(), tokens, paths);
        }
    }
    &tokens[1..]
}

/// The other files that a file names in a path, whether in a `use` or anywhere else.
fn imports(module: &Module, code: &str, is_file: &dyn Fn(&Module) -> bool) -> BTreeSet<Module> {
    let tokens = tokens(code);
    let mut imports = BTreeSet::new();
    let mut current = module.clone();
    for start in 0..tokens.len() {
        // A file's unit tests are a module at its end, in which `super` is the file itself.
        if tokens[start..].starts_with(&["mod", "tests", "{"]) {
            current.push("tests".into());
        }
        if tokens.get(start + 1) != Some(&"::") || (start > 0 && tokens[start - 1] == "::") {
            continue;
        }
        // A name inside the braces of a longer path is no path of its own.
        let statement = tokens[..start].rsplit(|&token| token == ";").next().unwrap_or_default();
        if statement.contains(&"use") && statement.last() != Some(&"use") {
            continue;
        }
        let mut paths = Vec::new();
        expand(Vec::new(), &tokens[start..], &mut paths);
        for path in paths {
            let mut target = current.clone();
            for name in path {
                match name {
                    "crate" => target.clear(),
                    "super" => drop(target.pop()),
                    "self" => {}
                    _ => target.push(name.into()),
                }
            }
            while !is_file(&target) {
                target.pop();
            }
            imports.insert(target);
        }
    }
    imports.remove(module);
    imports
}

fn import_graph() -> BTreeMap<Module, BTreeSet<Module>> {
    let sources = sources();
    let is_file = |module: &Module| sources.contains_key(module);
    sources.iter().map(|(module, code)| (module.clone(), imports(module, code, &is_file))).collect()
}

#[test]
fn every_way_to_write_an_import_is_seen() {
    let files = ["", "data", "job", "job::entry", "job::stage", "read", "read::sheet", "text"];
    let is_file = |module: &Module| files.contains(&&*module.join("::"));
    let seen = |code: &str| -> Vec<String> {
        let imports = imports(&vec!["job".into(), "entry".into()], code, &is_file);
        imports.iter().map(|module| module.join("::")).collect()
    };
    assert_eq!(seen("use crate::data;"), ["data"]);
    assert_eq!(seen("use crate::{\n data as d, read::{self, sheet::Row},\n};").len(), 3);
    assert_eq!(seen("use super::{Job, stage::Stage};"), ["job", "job::stage"]);
    assert_eq!(seen("use super::super::data::*;"), ["data"]);
    assert_eq!(seen("fn f() { crate::text::quoted(\"\"); }"), ["text"]);
    assert!(seen("// use crate::data;\nuse std::fmt;\nmod tests { use super::*; }").is_empty());
}

/// The shortest chain of imports that leads from `start` back to it, if there is one.
fn cycle(start: &Module, graph: &BTreeMap<Module, BTreeSet<Module>>) -> Option<String> {
    let mut seen = BTreeSet::new();
    let mut chains = VecDeque::from([(start, start.join("::"))]);
    while let Some((last, chain)) = chains.pop_front() {
        for next in &graph[last] {
            let chain = format!("{chain} -> {}", next.join("::"));
            if next == start {
                return Some(chain);
            }
            if seen.insert(next) {
                chains.push_back((next, chain));
            }
        }
    }
    None
}

#[test]
fn no_files_import_each_other_even_by_way_of_others() {
    let graph = import_graph();
    let cycles: Vec<_> = graph.keys().filter_map(|module| cycle(module, &graph)).collect();
    assert!(cycles.is_empty(), "\n{}", cycles.join("\n"));
}

#[test]
fn a_module_uses_only_those_above_it_and_no_search_can_see_labels() {
    const SEARCHES: [&str; 4] = ["prepare", "neighbours", "judge", "methods"];
    const HOLD_LABELS_OR_THE_TRUTH: [&str; 4] = ["synthetic", "read", "pipeline", "data"];
    const UNLISTED: [&str; 3] = ["main", "internals", "manual"];
    let page = std::fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let modules = page.lines().skip_while(|line| !line.starts_with("| Module |"));
    let order: Vec<_> = modules
        .take_while(|line| line.starts_with('|'))
        .flat_map(|line| line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2))
        .collect();
    let rank = |name: &str| order.iter().position(|listed| *listed == name);

    let graph = import_graph();
    for listed in &order {
        assert!(graph.contains_key(&vec![listed.to_string()]), "{listed} does not exist");
    }
    for (file, imports) in &graph {
        let Some(module) = file.first().filter(|name| !UNLISTED.contains(&name.as_str())) else {
            continue;
        };
        let own_rank = rank(module).unwrap_or_else(|| panic!("{module} is not in the table"));
        for import in imports.iter().filter(|import| **import != ["manual"]) {
            let other = import.first().map_or("the crate's root", String::as_str);
            assert!(rank(other).is_some_and(|rank| rank <= own_rank), "{file:?} uses {other}");
            let sees_labels =
                SEARCHES.contains(&module.as_str()) && HOLD_LABELS_OR_THE_TRUTH.contains(&other);
            assert!(!sees_labels, "{file:?} uses {other}");
        }
    }
}

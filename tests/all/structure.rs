//! The code has the shape that docs/architecture.md gives it.

use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn sources(path: &Path) -> Vec<String> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![std::fs::read_to_string(path.with_extension("rs")).unwrap()],
    }
}

#[test]
fn a_module_uses_only_those_above_it_and_no_search_can_see_labels() {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let cells = page.lines().filter(|line| line.starts_with("| `"));
    let order: Vec<_> = cells
        .flat_map(|line| line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2))
        .collect();
    let mut unlisted = Path::new(ROOT).join("src").read_dir().unwrap().count();
    for (place, module) in order.iter().enumerate() {
        let code = sources(&Path::new(ROOT).join("src").join(module)).concat();
        let uses = |other: &str| code.contains(&format!("crate::{other}::"));
        let below: Vec<_> = order[place + 1..].iter().filter(|other| uses(other)).collect();
        assert!(below.is_empty(), "{module} uses {below:?}");
        assert!(!(["prepare", "judge", "methods"].contains(module) && uses("data")), "{module}");
        unlisted -= 1;
    }
    assert_eq!(unlisted, ["lib", "main", "internals", "manual"].len());
}

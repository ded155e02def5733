//! Keeps the generated tables of the manual true.
//! `UPDATE_DOCS=1 cargo test --release` rewrites them.

/// Compares the part of `docs/<page>` between its markers with `table`.
pub fn check(page: &str, table: &str) {
    const BEGIN: &str = "<!-- generated: UPDATE_DOCS=1 cargo test --release -->\n";
    const END: &str = "<!-- end -->";
    let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = text.split_once(BEGIN).unwrap();
    let (old, after) = rest.split_once(END).unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, [before, BEGIN, table, END, after].concat()).unwrap();
    } else {
        assert!(old == table, "docs/{page} is out of date; run UPDATE_DOCS=1 cargo test --release");
    }
}

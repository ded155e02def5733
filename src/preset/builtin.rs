//! The presets in `presets/`, built into the binary.

/// What opens when neither data nor a preset is given.
pub const DEMO: &str = "imbalanced";

const ALL: [(&str, &str); 13] = [
    ("imbalanced", include_str!("../../presets/imbalanced.toml")),
    ("sparse", include_str!("../../presets/sparse.toml")),
    ("paper", include_str!("../../presets/paper.toml")),
    ("noise", include_str!("../../presets/noise.toml")),
    ("compare", include_str!("../../presets/compare.toml")),
    ("balanced", include_str!("../../presets/balanced.toml")),
    ("stretched", include_str!("../../presets/stretched.toml")),
    ("fashion-600", include_str!("../../presets/fashion-600.toml")),
    ("fashion-60000", include_str!("../../presets/fashion-60000.toml")),
    ("cure-fashion", include_str!("../../presets/cure-fashion.toml")),
    ("cure-fashion-imbalanced", include_str!("../../presets/cure-fashion-imbalanced.toml")),
    ("cure-fashion-4", include_str!("../../presets/cure-fashion-4.toml")),
    ("cure-fashion-10", include_str!("../../presets/cure-fashion-10.toml")),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.into_iter().map(|(name, _)| name)
}

pub fn text(name: &str) -> Option<&'static str> {
    ALL.into_iter().find(|(known, _)| *known == name).map(|(_, text)| text)
}

/// Each name with its first line, a comment that says what it shows.
pub fn summaries() -> impl Iterator<Item = (&'static str, &'static str)> {
    ALL.into_iter().map(|(name, text)| {
        (name, text.lines().next().unwrap_or_default().trim_start_matches("# "))
    })
}

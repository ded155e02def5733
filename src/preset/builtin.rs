//! The presets in `presets/`, built into the binary.

/// What opens when neither data nor a preset is given.
pub const DEMO: &str = "imbalanced";

const ALL: [(&str, &str); 25] = [
    ("imbalanced", include_str!("../../presets/imbalanced.toml")),
    ("sparse", include_str!("../../presets/sparse.toml")),
    ("few-columns", include_str!("../../presets/few-columns.toml")),
    ("paper", include_str!("../../presets/paper.toml")),
    ("noise", include_str!("../../presets/noise.toml")),
    ("compare", include_str!("../../presets/compare.toml")),
    ("balanced", include_str!("../../presets/balanced.toml")),
    ("stretched", include_str!("../../presets/stretched.toml")),
    ("counts", include_str!("../../presets/counts.toml")),
    ("cytometry", include_str!("../../presets/cytometry.toml")),
    ("embeddings", include_str!("../../presets/embeddings.toml")),
    ("fashion-600", include_str!("../../presets/fashion-600.toml")),
    ("fashion-60000", include_str!("../../presets/fashion-60000.toml")),
    ("cure-fashion", include_str!("../../presets/cure-fashion.toml")),
    ("cure-fashion-imbalanced", include_str!("../../presets/cure-fashion-imbalanced.toml")),
    ("cure-fashion-4", include_str!("../../presets/cure-fashion-4.toml")),
    ("cure-fashion-10", include_str!("../../presets/cure-fashion-10.toml")),
    ("fig1a", include_str!("../../presets/fig1a.toml")),
    ("fig1b", include_str!("../../presets/fig1b.toml")),
    ("fig2a", include_str!("../../presets/fig2a.toml")),
    ("fig2b", include_str!("../../presets/fig2b.toml")),
    ("fig3", include_str!("../../presets/fig3.toml")),
    ("fig4", include_str!("../../presets/fig4.toml")),
    ("cure-rate", include_str!("../../presets/cure-rate.toml")),
    ("sample-size", include_str!("../../presets/sample-size.toml")),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.into_iter().map(|(name, _)| name)
}

pub fn text(name: &str) -> Option<&'static str> {
    ALL.into_iter().find(|(known, _)| *known == name).map(|(_, text)| text)
}

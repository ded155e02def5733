//! The list of all methods, by name. `dispatch.rs` starts them.

use super::index::BuiltinIndex::{self, Abs, AbsMax, Kurtosis, Relu2, Skewness};

/// A method that a preset can name.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    pub family: Family,
}

/// The algorithm behind a method.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Auto,
    /// The two-step gradient ascent. By default it climbs `phi`, and selects by `psi`.
    Ascent {
        phi: BuiltinIndex,
        psi: BuiltinIndex,
    },
    /// The ascent that keeps only a few columns.
    Truncated,
    Spectral(SpectralVariant),
    Cure,
    /// General CURE, for any number of clusters.
    General,
    /// Splits the rows again and again, for as long as there is evidence.
    Tree,
    Pca,
    /// k-means on these features.
    Clusters(Features),
    FastIca,
    Ics,
}

/// The spectral methods that the paper compares with the ascent.
#[derive(Clone, Copy, PartialEq)]
pub enum SpectralVariant {
    MaxSkew,
    MaoWein,
    DavisDiazWang,
}

/// What k-means is run on.
#[derive(Clone, Copy, PartialEq)]
pub enum Features {
    /// The prepared rows themselves.
    Rows,
    /// The top K principal scores.
    Principal,
    /// The spectral embedding of a Gaussian kernel.
    Kernel,
}

const fn kind(name: &'static str, family: Family) -> Kind {
    Kind { name, family }
}

/// Every method, in the order in which the help lists them.
pub const KINDS: [Kind; 19] = [
    kind("auto", Family::Auto),
    kind("relu2", Family::Ascent { phi: Relu2, psi: Relu2 }),
    kind("kurtosis", Family::Ascent { phi: Kurtosis, psi: Abs }),
    kind("abs", Family::Ascent { phi: Abs, psi: Abs }),
    kind("absmax", Family::Ascent { phi: AbsMax, psi: AbsMax }),
    kind("skewness", Family::Ascent { phi: Skewness, psi: Skewness }),
    kind("truncated", Family::Truncated),
    kind("maxskew", Family::Spectral(SpectralVariant::MaxSkew)),
    kind("mao-wein", Family::Spectral(SpectralVariant::MaoWein)),
    kind("davis-diaz-wang", Family::Spectral(SpectralVariant::DavisDiazWang)),
    kind("cure", Family::Cure),
    kind("cure-general", Family::General),
    kind("tree", Family::Tree),
    kind("pca", Family::Pca),
    kind("kmeans", Family::Clusters(Features::Rows)),
    kind("pca-kmeans", Family::Clusters(Features::Principal)),
    kind("spectral-kernel", Family::Clusters(Features::Kernel)),
    kind("fastica", Family::FastIca),
    kind("ics", Family::Ics),
];

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        KINDS.into_iter().find(|kind| kind.name == name)
    }

    /// Whether the method must be told how many clusters to make.
    pub fn takes_cluster_count(self) -> bool {
        matches!(self.family, Family::Cure | Family::General | Family::Clusters(_))
    }

    /// Whether the method searches for directions. The others' findings, if any, only illustrate
    /// clusters.
    pub fn finds_directions(self) -> bool {
        !matches!(self.family, Family::General | Family::Tree | Family::Clusters(_))
    }

    /// Whether the method can use the examples that `--like` names.
    pub fn takes_examples(self) -> bool {
        matches!(self.family, Family::Auto | Family::Ascent { .. })
    }
}

//! Every method by name: how its rows are prepared, and how it starts.

use super::ascent::{Ascent, Batches};
use super::auto::{Auto, Guided};
use super::baselines::{Axes, Clusters, FastIca, Features};
use super::cure::Cure;
use super::general::General;
use super::spectral::{Rival, Spectral};
use super::{Context, Method, MethodSettings};
use crate::error::Result;
use crate::prepare::{PrepareSettings, Rank, Scale};

#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    pub family: Family,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Auto,
    /// Climbs `phi`, and selects by `psi`.
    Ascent {
        phi: &'static str,
        psi: &'static str,
    },
    Spectral(Rival),
    Cure,
    General,
    Pca,
    Clusters(Features),
    FastIca,
    Ics,
}

const fn kind(name: &'static str, family: Family) -> Kind {
    Kind { name, family }
}

pub const KINDS: [Kind; 17] = [
    kind("auto", Family::Auto),
    kind("relu2", Family::Ascent { phi: "relu2", psi: "relu2" }),
    kind("kurtosis", Family::Ascent { phi: "kurtosis", psi: "abs" }),
    kind("abs", Family::Ascent { phi: "abs", psi: "abs" }),
    kind("absmax", Family::Ascent { phi: "absmax", psi: "absmax" }),
    kind("skewness", Family::Ascent { phi: "skewness", psi: "skewness" }),
    kind("maxskew", Family::Spectral(Rival::MaxSkew)),
    kind("mao-wein", Family::Spectral(Rival::MaoWein)),
    kind("davis-diaz-wang", Family::Spectral(Rival::DavisDiazWang)),
    kind("cure", Family::Cure),
    kind("cure-general", Family::General),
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

    /// Whether it puts every row in a cluster.
    pub fn clusters(self) -> bool {
        self.family == Family::Cure || !self.finds_directions()
    }

    /// Whether its findings are directions in their own right, and not pictures of clusters.
    pub fn finds_directions(self) -> bool {
        !matches!(self.family, Family::General | Family::Clusters(_))
    }

    /// How the rows are prepared for this method.
    pub fn preparation(self, settings: &MethodSettings) -> PrepareSettings {
        let asked = settings.prepare;
        let whitened = PrepareSettings { center: true, whiten: true, ..asked };
        match self.family {
            // Whitening is fitted to all rows, after which none would be unseen.
            Family::Ascent { .. } if settings.ascent.batches == Batches::Fresh => {
                PrepareSettings { whiten: false, ..asked }
            }
            Family::Ascent { .. } => {
                PrepareSettings { any_basis: settings.ascent.takes_shortcuts(), ..asked }
            }
            Family::Cure => PrepareSettings {
                center: asked.center || asked.whiten || !settings.cure.intercept,
                ..asked
            },
            // Whitening undoes a common unit, and the outlier score needs one.
            Family::Auto if asked.scale == Scale::None => {
                PrepareSettings { scale: Scale::Common, ..whitened }
            }
            // As their users run them.
            Family::Pca | Family::Clusters(_) if !settings.baselines.whiten => {
                PrepareSettings { whiten: false, rank: Rank::Full, ..whitened }
            }
            _ => whitened,
        }
    }

    pub fn takes_examples(self) -> bool {
        matches!(self.family, Family::Auto | Family::Ascent { .. })
    }

    pub fn start(self, context: &Context<'_>) -> Result<Box<dyn Method>> {
        let blind = self.start_blind(context)?;
        match self.takes_examples() && !context.examples.is_empty() {
            true => Ok(Box::new(Guided::start(blind, context)?)),
            false => Ok(blind),
        }
    }

    fn start_blind(self, context: &Context<'_>) -> Result<Box<dyn Method>> {
        Ok(match self.family {
            Family::Auto => Box::new(Auto::start(context)?),
            Family::Ascent { phi, psi } => Box::new(Ascent::start(phi, psi, context)?),
            Family::Spectral(rival) => Box::new(Spectral::start(rival, context)),
            Family::Cure => Box::new(Cure::start(context)?),
            Family::General => Box::new(General::start(context)?),
            Family::Pca => Box::new(Axes::principal(context)?),
            Family::Clusters(features) => Box::new(Clusters::start(features, context)?),
            Family::FastIca => Box::new(FastIca::start(context)?),
            Family::Ics => Box::new(Axes::invariant(context)?),
        })
    }
}

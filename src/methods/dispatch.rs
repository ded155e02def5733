//! For each kind of method: how its rows are prepared, and which type runs it.

use super::ascent::{Ascent, Batches};
use super::auto::Auto;
use super::baselines::{Eigenvectors, FastIca, KMeans};
use super::context::Context;
use super::cure::Cure;
use super::general::GeneralCure;
use super::kinds::{Family, Kind};
use super::like::WithExamples;
use super::method::Method;
use super::settings::MethodSettings;
use super::spectral::Spectral;
use super::tree::TreeSearch;
use super::truncated::Truncated;
use crate::error::Result;
use crate::prepare::{PrepareSettings, Rank, Scale};

impl Kind {
    /// The preset's `[prepare]`, adjusted to what this method needs.
    pub fn preparation(self, settings: &MethodSettings) -> PrepareSettings {
        let requested = settings.prepare;
        let whitened = PrepareSettings { center: true, whiten: true, ..requested };
        match self.family {
            // Whitening is fitted to all rows, so no batch would be fresh after it.
            Family::Ascent { .. } if settings.ascent.batches == Batches::Fresh => {
                PrepareSettings { whiten: false, ..requested }
            }
            Family::Ascent { .. } => {
                PrepareSettings { any_basis: settings.ascent.takes_shortcuts(), ..requested }
            }
            Family::Truncated => PrepareSettings {
                whiten: false,
                scale: Scale::Columns,
                rank: Rank::Full,
                ..whitened
            },
            Family::Cure => PrepareSettings {
                center: requested.center || requested.whiten || !settings.cure.intercept,
                ..requested
            },
            // The outlier score and a tree's boundaries need a unit. A common one changes nothing else.
            Family::Auto | Family::Tree if requested.scale == Scale::None => {
                PrepareSettings { scale: Scale::Common, ..whitened }
            }
            // These baselines are usually run on all columns, without whitening.
            Family::Pca | Family::Clusters(_) if !settings.baselines.whiten => {
                PrepareSettings { whiten: false, rank: Rank::Full, ..whitened }
            }
            _ => whitened,
        }
    }

    /// Sets the method up, ready for its first step.
    pub fn start(self, context: &Context<'_>) -> Result<Box<dyn Method>> {
        let method: Box<dyn Method> = match self.family {
            Family::Auto => Box::new(Auto::start(context)?),
            Family::Ascent { phi, psi } => Box::new(Ascent::start(phi, psi, context)?),
            Family::Spectral(variant) => Box::new(Spectral::start(variant, context)?),
            Family::Truncated => Box::new(Truncated::start(context)?),
            Family::Cure => Box::new(Cure::start(context)?),
            Family::General => Box::new(GeneralCure::start(context)?),
            Family::Tree => Box::new(TreeSearch::start(context)),
            Family::Pca => Box::new(Eigenvectors::pca(context)?),
            Family::Clusters(features) => Box::new(KMeans::start(features, context)?),
            Family::FastIca => Box::new(FastIca::start(context)?),
            Family::Ics => Box::new(Eigenvectors::ics(context)?),
        };
        if self.takes_examples() && !context.examples.is_empty() {
            return Ok(Box::new(WithExamples::start(method, context)?));
        }
        Ok(method)
    }
}

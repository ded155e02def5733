//! Conditions under which a key has an effect. The dashboard lists, and a saved preset writes out,
//! the keys whose condition holds.

use super::settings::Settings;
use crate::methods::{Family, Features, Kind, MethodSettings};
use crate::pipeline::{Channels, TransformKind};
use crate::synthetic::ModelKind;

pub fn always(_: &Settings) -> bool {
    true
}

/// For keys that are not listed, and are saved only if they have been set.
pub fn unlisted(_: &Settings) -> bool {
    false
}

pub fn reads_file(settings: &Settings) -> bool {
    !is_synthetic(settings)
}

pub fn may_read_counts(settings: &Settings) -> bool {
    reads_file(settings) && settings.data.counts.or(true)
}

pub fn is_synthetic(settings: &Settings) -> bool {
    settings.data.path.is_empty()
}

/// Whether the run takes any step of the `cytometry` preset.
pub fn is_cytometry(settings: &Settings) -> bool {
    let data = &settings.data;
    data.reading.compensate
        || data.channels == Channels::Markers
        || data.transform == TransformKind::Asinh
}

pub fn is_model(settings: &Settings, model: ModelKind) -> bool {
    is_synthetic(settings) && settings.data.synthetic.model == model
}

/// Whether the rows come from a model whose signal lies along a random direction.
pub fn has_dense_signal(settings: &Settings) -> bool {
    is_synthetic(settings) && !is_model(settings, ModelKind::FewColumns)
}

/// Whether `condition` holds for any of the run's methods.
pub fn any_method(settings: &Settings, condition: fn(Kind, &MethodSettings) -> bool) -> bool {
    let mut methods = settings.methods.iter().flat_map(|name| settings.method(name));
    methods.any(|(kind, method)| condition(kind, &method))
}

pub fn has_ascent(settings: &Settings) -> bool {
    any_method(settings, |kind, _| matches!(kind.family, Family::Ascent { .. }))
}

pub fn has_truncated(settings: &Settings) -> bool {
    any_method(settings, |kind, _| kind.family == Family::Truncated)
}

pub fn has_tree(settings: &Settings) -> bool {
    any_method(settings, |kind, _| kind.family == Family::Tree)
}

pub fn has_cure(settings: &Settings) -> bool {
    any_method(settings, |kind, _| kind.family == Family::Cure)
}

pub fn has_general_cure(settings: &Settings) -> bool {
    any_method(settings, |kind, _| kind.family == Family::General)
}

pub fn has_spectral(settings: &Settings) -> bool {
    any_method(settings, |kind, _| matches!(kind.family, Family::Spectral(_)))
}

pub fn has_iterative_baseline(settings: &Settings) -> bool {
    any_method(settings, |kind, _| matches!(kind.family, Family::Clusters(_) | Family::FastIca))
}

pub fn has_kernel(settings: &Settings) -> bool {
    any_method(settings, |kind, _| kind.family == Family::Clusters(Features::Kernel))
}

/// Only the ascent and CURE leave centring and whitening to the user. The other methods fix both.
pub fn has_optional_whitening(settings: &Settings) -> bool {
    has_ascent(settings) || has_cure(settings)
}

/// Whether any method works on principal components, whose number `prepare.rank` sets.
pub fn uses_components(settings: &Settings) -> bool {
    any_method(settings, |kind, method| match kind.family {
        Family::Pca | Family::Clusters(_) => method.baselines.whiten,
        family => family != Family::Truncated,
    })
}

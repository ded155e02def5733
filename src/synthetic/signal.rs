//! The distribution of the signal ν along the planted direction. It is a mixture of Gaussians, one
//! for each class. A Gaussian with no spread is a single value.

use super::settings::{ModelKind, SyntheticSettings, Tails};

/// One class of rows, before noise is added.
pub struct MixtureComponent {
    /// The label of the class's rows.
    pub name: String,
    pub probability: f64,
    pub mean: f64,
    pub sd: f64,
}

/// One class of rows, with the noise included.
pub struct SignalClass {
    pub probability: f64,
    pub mean: f64,
    pub variance: f64,
}

/// The distribution of ν with its noise. Returns `None` unless the rows are standard Gaussian across
/// the planted direction, up to a linear map.
pub fn signal_law(settings: &SyntheticSettings) -> Option<Vec<SignalClass>> {
    if settings.effective_tails() == Tails::Mixture || settings.model == ModelKind::FewColumns {
        return None;
    }
    let noise_variance = settings.noise.powi(2);
    let with_noise = |class: MixtureComponent| SignalClass {
        probability: class.probability,
        mean: class.mean * (1.0 - noise_variance).sqrt(),
        variance: (1.0 - noise_variance) * class.sd * class.sd + noise_variance,
    };
    Some(standardised_classes(settings).into_iter().map(with_noise).collect())
}

/// The model's classes, shifted and scaled so that ν has mean 0 and variance 1.
pub fn standardised_classes(settings: &SyntheticSettings) -> Vec<MixtureComponent> {
    let mut classes = classes(settings);
    let mean: f64 = classes.iter().map(|class| class.probability * class.mean).sum();
    let variance: f64 = classes
        .iter()
        .map(|class| class.probability * ((class.mean - mean).powi(2) + class.sd.powi(2)))
        .sum();
    for class in &mut classes {
        class.mean = (class.mean - mean) / variance.sqrt();
        class.sd /= variance.sqrt();
    }
    classes
}

fn classes(settings: &SyntheticSettings) -> Vec<MixtureComponent> {
    let gaussian = |name: &str, probability, mean| MixtureComponent {
        name: name.into(),
        probability,
        mean,
        sd: 1.0,
    };
    let point = |name: &str, probability, value| MixtureComponent {
        sd: 0.0,
        ..gaussian(name, probability, value)
    };
    let p = settings.p;
    match settings.model {
        ModelKind::Imbalanced | ModelKind::FewColumns => {
            vec![point("rest", 1.0 - p, 0.0), point("cluster", p, 1.0)]
        }
        ModelKind::BernoulliRademacher => vec![
            point("zero", 1.0 - p, 0.0),
            point("plus", p / 2.0, 1.0),
            point("minus", p / 2.0, -1.0),
        ],
        ModelKind::BernoulliGaussian => {
            vec![point("zero", 1.0 - p, 0.0), gaussian("signal", p, 0.0)]
        }
        ModelKind::Gaussian => vec![gaussian("all", 1.0, 0.0)],
        ModelKind::Stretched => vec![
            gaussian("minus", 1.0 - p, -settings.separation),
            gaussian("plus", p, settings.separation),
        ],
        ModelKind::Discrete => {
            let total: f64 = settings.probabilities.iter().sum();
            let outcomes = settings.values.iter().zip(&settings.probabilities);
            outcomes
                .map(|(value, weight)| point(&value.to_string(), weight / total, *value))
                .collect()
        }
    }
}

//! The settings that one method runs with.

use serde::{Deserialize, Serialize};

use super::ascent::settings::AscentSettings;
use super::auto::settings::AutoSettings;
use super::baselines::settings::BaselineSettings;
use super::cure::settings::CureSettings;
use super::spectral::settings::SpectralSettings;
use super::tree::settings::TreeSettings;
use super::truncated::settings::TruncatedSettings;
use super::typed::Constants;
use crate::judge::FindingSettings;
use crate::prepare::PrepareSettings;

/// The tables of a preset that can differ from one method to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MethodSettings {
    pub prepare: PrepareSettings,
    pub auto: AutoSettings,
    pub ascent: AscentSettings,
    #[serde(default)]
    pub truncated: TruncatedSettings,
    pub spectral: SpectralSettings,
    pub cure: CureSettings,
    #[serde(default)]
    pub tree: TreeSettings,
    pub baselines: BaselineSettings,
    pub findings: FindingSettings,
    /// The values of the constants in the formulas `ascent.phi` and `ascent.psi`.
    #[serde(default)]
    pub constants: Constants,
}

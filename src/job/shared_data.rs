//! What the methods of a job share: the data, and each way it has been prepared.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::label_groups::LabelGroups;
use super::plain_groups::PlainGroups;
use crate::data::{Dataset, serial_warning};
use crate::error::Result;
use crate::exec::Exec;
use crate::judge::{Candidate, Classifier, ScoreDistribution, SignificanceTest, TableFacts};
use crate::linalg::products::add_scaled;
use crate::model::{ColumnRange, LinearScore};
use crate::prepare::{PrepareInput, PrepareSettings, Prepared, Rank};
use crate::preset::Settings;
use crate::warning::Warning;

/// Principal components serve every method. Another basis saves an eigendecomposition but may cost
/// a second copy of the rows, so it is only used with this many columns and no more cells than this.
const OTHER_BASIS_MIN_COLUMNS: usize = 100;
const OTHER_BASIS_MAX_CELLS: usize = 2_000_000;
/// Where only leading components are tested, they are whitened this many at a time, so that a
/// growing list of findings seldom needs more.
const WHITENED_RANK_STEP: usize = 64;

/// The data of a job, with a cache of its prepared forms.
pub struct SharedData {
    pub data: Arc<Dataset>,
    pub label_groups: Arc<LabelGroups>,
    pub seed: u64,
    /// `data.p`: the share of the rows that the group is expected to have.
    pub group_share: f64,
    /// Whether someone will look at the histograms and the race of the starts.
    pub watched: bool,
    /// The rows as the methods search them.
    prepared: Vec<Arc<Prepared>>,
    /// Whitened rows for the significance test, where a method's are not whitened.
    whitened_for_tests: Mutex<Vec<Arc<Prepared>>>,
    pub facts: TableFacts,
    plain: OnceLock<PlainGroups>,
    /// Where each column's values lie, by which `apply` notices drift in a file's further rows.
    pub ranges: Arc<[ColumnRange]>,
    serial_warning: OnceLock<Option<Warning>>,
}

impl SharedData {
    pub fn new(
        data: Arc<Dataset>,
        prepared: Vec<Arc<Prepared>>,
        settings: &Settings,
        watched: bool,
        exec: &Exec,
    ) -> Result<Self> {
        let mut ranges = Vec::new();
        if data.model.is_none() && !data.column_kind().is_noisy() {
            ranges = ColumnRange::of_each_column(data.before_transforms(), &exec.silent())?;
        }
        Ok(Self {
            label_groups: Arc::new(LabelGroups::new(data.labels.as_ref())),
            facts: TableFacts::new(data.column_kind(), &data.table),
            data,
            seed: settings.seed,
            group_share: settings.data.synthetic.p,
            watched,
            prepared,
            whitened_for_tests: Mutex::default(),
            plain: OnceLock::new(),
            ranges: ranges.into(),
            serial_warning: OnceLock::new(),
        })
    }

    pub fn prepared(&self) -> &[Arc<Prepared>] {
        &self.prepared
    }

    pub fn plain(&self) -> &PlainGroups {
        self.plain.get_or_init(|| PlainGroups::new(&self.data, &self.facts))
    }

    /// A warning, if neighbouring rows are correlated. Synthetic rows are known to be independent.
    pub fn serial_warning(&self) -> Option<Warning> {
        let check = || if self.data.model.is_none() { serial_warning(&self.data) } else { None };
        self.serial_warning.get_or_init(check).clone()
    }

    /// Frees the prepared rows that none of these settings would use.
    pub fn keep_prepared(&mut self, wanted: &[PrepareSettings]) {
        let wanted: Vec<_> = wanted.iter().map(|&settings| self.choose_basis(settings)).collect();
        self.prepared.retain(|prepared| wanted.contains(&prepared.settings));
    }

    /// The warnings from reading and preparing the rows, each once.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.data.warnings.clone();
        for warning in self.prepared.iter().flat_map(|prepared| &prepared.warnings) {
            if !warnings.contains(warning) {
                warnings.push(warning.clone());
            }
        }
        warnings
    }

    /// Insists on principal components unless another basis pays. A search with examples always
    /// needs them, because the examples' mean is shrunk along them.
    fn choose_basis(&self, mut settings: PrepareSettings) -> PrepareSettings {
        let Dataset { table, examples, .. } = &*self.data;
        let other_basis_pays = table.dims() >= OTHER_BASIS_MIN_COLUMNS
            && table.len() * table.dims() <= OTHER_BASIS_MAX_CELLS;
        settings.any_basis &= other_basis_pays && examples.is_empty();
        settings
    }

    /// The rows prepared with these settings, from the cache if they are there.
    pub fn prepare(&mut self, settings: PrepareSettings, exec: &Exec) -> Result<Arc<Prepared>> {
        let settings = self.choose_basis(settings);
        cached_or_fitted(&mut self.prepared, &self.data, settings, exec)
    }

    /// Rows that span the same scores as `prepared`, or at least those of `candidates`, but centred
    /// and whitened as the test needs. Scores on few columns are whitened one by one, in the test.
    pub fn whitened(
        &self,
        prepared: &Arc<Prepared>,
        candidates: &[Candidate],
        exec: &Exec,
    ) -> Result<Arc<Prepared>> {
        let on_components = candidates.iter().filter(|candidate| candidate.few.is_none());
        let Some(rank) = on_components.map(|own| own.rank.unwrap_or(prepared.rank())).max() else {
            return Ok(Arc::clone(prepared));
        };
        let mut settings = prepared.settings.whitened();
        // One more component is kept, by which the test knows that the rank was a choice.
        let enough = (rank + 1).next_multiple_of(WHITENED_RANK_STEP);
        if !prepared.settings.whiten && enough < prepared.rank().min(prepared.degrees_of_freedom) {
            settings.rank = Rank::Top(enough);
        }
        if prepared.settings == settings {
            return Ok(Arc::clone(prepared));
        }
        let mut cache = self.whitened_for_tests.lock().unwrap_or_else(PoisonError::into_inner);
        cached_or_fitted(&mut cache, &self.data, settings, exec)
    }

    /// Each whitened component's correlation with the planted score of synthetic rows. A
    /// direction's correlation is then one dot product, while its exact overlap would cost a third
    /// of a step.
    pub fn planted_correlations(&self, prepared: &Prepared) -> Option<Vec<f32>> {
        if !(prepared.settings.center && prepared.settings.whiten) {
            return None;
        }
        let planted = LinearScore { weights: self.data.model.as_ref()?.direction(), offset: 0.0 };
        let table = &self.data.table;
        let mut scores = Vec::new();
        table.store.for_each_row(0..table.len(), |_, row| scores.push(planted.of(row)));

        let distribution = ScoreDistribution::of(&scores);
        let mut correlations = vec![0.0; prepared.rank()];
        for (row, score) in prepared.rows.iter().zip(scores) {
            add_scaled(
                &mut correlations,
                (distribution.z_score(score) / distribution.len()) as f32,
                row,
            );
        }
        Some(correlations)
    }

    pub fn significance_test<'a>(
        &'a self,
        whitened: &'a Prepared,
        thorough: bool,
    ) -> SignificanceTest<'a> {
        let classifier = Classifier { table: &self.data.table, whitened, facts: &self.facts };
        SignificanceTest { classifier, columns: self.data.columns(), seed: self.seed, thorough }
    }
}

fn cached_or_fitted(
    cache: &mut Vec<Arc<Prepared>>,
    data: &Dataset,
    settings: PrepareSettings,
    exec: &Exec,
) -> Result<Arc<Prepared>> {
    if let Some(known) = cache.iter().find(|known| known.settings == settings) {
        return Ok(Arc::clone(known));
    }
    let input = PrepareInput {
        table: &data.table,
        columns: data.columns(),
        kind: data.column_kind(),
        unclipped_sds: &data.unclipped_sds(),
        degrees_of_freedom: data.degrees_of_freedom(),
    };
    let prepared = Arc::new(Prepared::fit(input, settings, exec)?);
    cache.push(Arc::clone(&prepared));
    Ok(prepared)
}

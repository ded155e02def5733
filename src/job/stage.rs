//! What the methods of a job share: the data, and each way it has been prepared.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::label_groups::LabelGroups;
use crate::data::Dataset;
use crate::error::Result;
use crate::exec::Exec;
use crate::judge::{Profile, Repeats, SignificanceTest};
use crate::linalg::products::add_scaled;
use crate::model::LinearScore;
use crate::prepare::{Input, PrepareSettings, Prepared};
use crate::preset::Settings;

pub struct Stage {
    pub data: Arc<Dataset>,
    pub label_groups: Arc<LabelGroups>,
    pub prepared: Vec<Arc<Prepared>>,
    /// These two are made when a finding is first tested.
    for_tests: Mutex<Vec<Arc<Prepared>>>,
    repeats: OnceLock<Repeats>,
    pub seed: u64,
    pub p: f64,
    /// Whether someone will look at the histograms and the race of the starts.
    pub watched: bool,
}

impl Stage {
    pub fn new(
        data: Arc<Dataset>,
        prepared: Vec<Arc<Prepared>>,
        settings: &Settings,
        watched: bool,
    ) -> Self {
        Self {
            label_groups: Arc::new(LabelGroups::new(data.labels.as_ref())),
            data,
            prepared,
            for_tests: Mutex::default(),
            repeats: OnceLock::new(),
            seed: settings.seed,
            p: settings.data.synthetic.p,
            watched,
        }
    }

    /// Principal components serve every method, so another basis is worth a copy of its own only
    /// in a small table of many columns. The examples' mean is shrunk along them.
    pub fn shared(&self, settings: PrepareSettings) -> PrepareSettings {
        let Dataset { table, examples, .. } = &*self.data;
        let pays = table.dims() >= 100 && table.len() * table.dims() <= 2_000_000;
        PrepareSettings { any_basis: settings.any_basis && pays && examples.is_empty(), ..settings }
    }

    pub fn prepared(&mut self, settings: PrepareSettings, exec: &Exec) -> Result<Arc<Prepared>> {
        let settings = self.shared(settings);
        if let Some(known) = self.prepared.iter().find(|known| known.settings == settings) {
            return Ok(Arc::clone(known));
        }
        let prepared = self.prepare(settings, exec)?;
        self.prepared.push(Arc::clone(&prepared));
        Ok(prepared)
    }

    fn prepare(&self, settings: PrepareSettings, exec: &Exec) -> Result<Arc<Prepared>> {
        let data = &self.data;
        Ok(Arc::new(Prepared::fit(
            Input {
                table: &data.table,
                columns: data.columns(),
                images: data.summary.image.is_some(),
            },
            settings,
            exec,
        )?))
    }

    /// The same span of scores as `prepared` has, centred and whitened, as the tests need it.
    pub fn whitened(&self, prepared: &Arc<Prepared>, exec: &Exec) -> Result<Arc<Prepared>> {
        let settings = prepared.settings.whitened();
        if prepared.settings == settings {
            return Ok(Arc::clone(prepared));
        }
        let mut known = self.for_tests.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = known.iter().find(|known| known.settings == settings) {
            return Ok(Arc::clone(known));
        }
        let whitened = self.prepare(settings, exec)?;
        known.push(Arc::clone(&whitened));
        Ok(whitened)
    }

    /// Each whitened component's correlation with a model's planted score, among the rows. A
    /// direction's is then one dot product, while its exact overlap would cost a third of a step.
    pub fn planted(&self, prepared: &Prepared) -> Option<Vec<f32>> {
        let is_white = prepared.settings.center && prepared.settings.whiten;
        let (table, weights) =
            (&self.data.table, self.data.model.as_ref().filter(|_| is_white)?.direction());
        let (planted, mut scores) = (LinearScore { weights, offset: 0.0 }, Vec::new());
        table.store.for_each_row(0..table.len(), |_, row| scores.push(planted.of(row)));
        let (profile, mut sums) = (Profile::of(&scores), vec![0.0; prepared.rank()]);
        for (z, score) in prepared.rows.iter().zip(scores) {
            add_scaled(&mut sums, (profile.position(score) / profile.len()) as f32, z);
        }
        Some(sums)
    }

    pub fn trial<'a>(&'a self, whitened: &'a Prepared, thorough: bool) -> SignificanceTest<'a> {
        let (table, columns) = (&self.data.table, self.data.columns());
        let repeats = self.repeats.get_or_init(|| Repeats::new(table));
        SignificanceTest { table, columns, whitened, repeats, seed: self.seed, thorough }
    }
}

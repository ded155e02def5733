//! What the user has selected on a sweep's screen.

use std::sync::Arc;

use crate::choice::OrAuto;
use crate::error::Result;
use crate::job::JobSpec;
use crate::preset::Measure;
use crate::store::sweep::SweepFolder;
use crate::sweep::TrialId;
use crate::sweep::figure::Panel;

/// The results are not copied here. They are read from the folder whenever a frame is drawn.
#[derive(Clone)]
pub struct SweepState {
    pub title: String,
    pub folder: Arc<SweepFolder>,
    pub wanted_measure: OrAuto<Measure>,
    /// An index into the folder's panels.
    pub panel: usize,
    /// The cursor's column within the panel, from the left.
    pub column: usize,
    /// The cursor's row, from the bottom. Among curves, each method is a row, and the first is on top.
    pub row: usize,
    /// The trial of the selected cell that `enter` opens, from 0.
    pub trial: usize,
    pub notice: Option<String>,
    /// How many inputs have come. A frame that answers a new one is drawn without delay.
    pub inputs_seen: usize,
}

impl SweepState {
    pub fn new(title: &str, folder: &Arc<SweepFolder>) -> Self {
        let shows_curves = folder.panels[0].method().is_none();
        Self {
            title: title.into(),
            folder: Arc::clone(folder),
            wanted_measure: folder.plan.preset.settings.figure.measure,
            panel: 0,
            column: 0,
            row: if shows_curves { folder.plan.methods.len() - 1 } else { 0 },
            trial: 0,
            notice: None,
            inputs_seen: 0,
        }
    }

    pub fn selected_panel(&self) -> &Panel {
        &self.folder.panels[self.panel]
    }

    /// The measure that is shown.
    pub fn measure(&self) -> Measure {
        self.folder.with_summary(|summary| summary.measure_or_first(self.wanted_measure))
    }

    /// How many rows the cursor can be in.
    pub fn row_count(&self) -> usize {
        let panel = self.selected_panel();
        if panel.method().is_some() { panel.height() } else { self.folder.plan.methods.len() }
    }

    pub fn selected_cell(&self) -> usize {
        let panel = self.selected_panel();
        let row = if panel.method().is_some() { self.row } else { 0 };
        panel.cells[row * panel.width() + self.column]
    }

    /// An index into the plan's methods.
    pub fn selected_method(&self) -> usize {
        self.selected_panel().method().unwrap_or_else(|| self.row_count() - 1 - self.row)
    }

    /// The job that repeats the selected trial.
    pub fn selected_trial(&self) -> Result<JobSpec> {
        let id = TrialId { cell: self.selected_cell(), trial: self.trial };
        let title = format!("trial {} of {}", self.trial + 1, self.title);
        Ok(JobSpec::new(title, self.folder.plan.trial_preset(id)?))
    }
}

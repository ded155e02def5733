//! All that a run found, with what is needed to score other rows in the same way.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::model::{
    ColumnRange, Finding, MethodResult, MethodState, NumberedFinding, OutlierScorer, PlainGroup,
    Stop,
};
use crate::pipeline::{ColumnRole, InputSummary, Pipeline};
use crate::text::counted;
use crate::warning::{Warning, WarningKind};

/// The version of this program, as results and saved runs record it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// `schema::Report` is the stored and public view of this.
#[derive(Clone, Debug, PartialEq)]
pub struct RunResult {
    /// The version of `pursuit` that found it.
    pub version: String,
    pub seed: u64,
    pub data_hash: String,
    pub input: InputSummary,
    /// The preset's keys on how the file is written, where they are not the defaults.
    pub reading_keys: BTreeMap<String, serde_json::Value>,
    pub pipeline: Arc<Pipeline>,
    /// How many rows came out of the pipeline. The sizes of findings and clusters are among these.
    pub rows: usize,
    /// How many of them were searched, if the memory had no room for all.
    pub rows_searched: Option<usize>,
    pub warnings: Vec<Warning>,
    /// What single columns show by their nature.
    pub plain: Arc<[PlainGroup]>,
    /// In the order of the preset.
    pub methods: Vec<MethodResult>,
    /// What gives `outlier_score`, if `auto` ran.
    pub outlier_scorer: Option<OutlierScorer>,
    /// One for each searched column of a file. Images have none, nor do the results of earlier versions.
    pub ranges: Arc<[ColumnRange]>,
}

impl RunResult {
    /// The columns searched, in the order of each finding's weights.
    pub fn columns(&self) -> &[String] {
        self.pipeline.outputs()
    }

    /// The findings of all methods.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.methods.iter().flat_map(|method| &method.findings)
    }

    pub fn numbered_findings(&self) -> impl Iterator<Item = NumberedFinding<'_>> {
        self.methods.iter().flat_map(MethodResult::numbered_findings)
    }

    /// The names of the methods whose clusters have no rule to place other rows.
    pub fn methods_without_a_rule(&self) -> impl Iterator<Item = &str> {
        let lacks_rule = |method: &&MethodResult| {
            method.clusters.as_ref().is_some_and(|clusters| clusters.rule.is_none())
        };
        self.methods.iter().filter(lacks_rule).map(|method| &*method.name)
    }

    /// Whether it has a scorer that flags rows as suspects.
    pub fn flags_suspects(&self) -> bool {
        self.outlier_scorer.as_ref().is_some_and(|scorer| scorer.threshold.is_some())
    }

    pub fn ensure_a_method_ran(&self) -> Result<()> {
        let failures: Option<Vec<_>> =
            self.methods.iter().map(|method| method.state.failure()).collect();
        match failures.as_deref() {
            Some([first, ..]) => Err(Error::failure(format!("no method could run: {first}"))),
            _ => Ok(()),
        }
    }

    /// All of the file's columns in its own order, each with its role.
    pub fn column_roles(&self) -> impl Iterator<Item = (&str, ColumnRole)> {
        let mut unsearched = self.input.unsearched.iter().peekable();
        let inputs = self.pipeline.read_inputs().iter().enumerate();
        // A given column of numbers is among the carried ones too.
        let is_given = |name: &String| self.pipeline.given_inputs().any(|given| given == name);
        let mut inputs = inputs.filter(move |(_, name)| !is_given(name)).peekable();
        let mut outputs = self.columns().iter().peekable();
        std::iter::from_fn(move || {
            let inputs_done = inputs.peek().map_or(usize::MAX, |&(index, _)| index);
            if let Some(column) = unsearched.next_if(|column| column.inputs_before <= inputs_done) {
                return Some((&*column.name, column.role));
            }
            let (_, name) = inputs.next()?;
            let is_searched = outputs.next_if_eq(&name).is_some();
            Some((&**name, if is_searched { ColumnRole::Searched } else { ColumnRole::Dropped }))
        })
    }

    /// Whether every method has ended, and every finding that was tested is noise. There may be
    /// none, if all that was found is plain.
    pub fn has_only_noise(&self) -> bool {
        let mut tested = self.findings().filter(|finding| finding.test.is_some()).peekable();
        let is_empty = |method: &MethodResult| {
            method.findings.is_empty() && method.state == MethodState::Stopped(Stop::StepLimit)
        };
        let is_all_plain = !self.plain.is_empty() && self.methods.iter().all(is_empty);
        self.methods.iter().all(|method| method.state != MethodState::Running)
            && (tested.peek().is_some() || is_all_plain)
            && tested.all(Finding::is_noise)
    }

    /// A warning, if nothing was found and the rows are too few for that to mean much.
    pub fn too_few_rows(&self) -> Option<Warning> {
        // This is about where `auto` finds and proves a clean group of a tenth of the rows.
        let enough = (8 * self.columns().len()).max(50);
        (self.rows < enough && self.has_only_noise()).then(|| {
            let message = format!(
                "too few rows to tell: in {}, a group can hide among fewer than about {}",
                counted(self.columns().len(), "column"),
                counted(enough, "row"),
            );
            Warning::new(WarningKind::TooFewRows, message)
        })
    }
}

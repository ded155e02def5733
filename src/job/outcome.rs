//! A job's results at its current step, ready to be printed or saved.

use std::sync::{Arc, OnceLock};

use super::assess::{Assessment, FindingsRequest};
use super::driver::Job;
use super::full_pass;
use super::history::TracePoint;
use super::label_groups::LabelGroups;
use super::method_run::MethodRun;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::explain::Suspects;
use crate::model::MethodResult;
use crate::preset::Preset;
use crate::result::RunResult;

/// All that a result folder is written from.
#[derive(Clone)]
pub struct Outcome {
    pub result: RunResult,
    /// The preset that replays to this result.
    pub preset: Preset,
    /// One for each of the result's methods.
    records: Arc<[MethodRecord]>,
    pub data: Arc<Dataset>,
    pub label_groups: Arc<LabelGroups>,
    /// Whether cells that a spreadsheet would run as formulas are escaped.
    pub escape: bool,
    /// The threads that do the work of saving it.
    pub exec: Exec,
    /// The suspects among the rows of the table, once they have been asked for.
    suspects: Arc<OnceLock<Suspects>>,
    /// The suspects among all rows of a streamed file, once a pass has scored those.
    pub(super) streamed_suspects: Arc<OnceLock<Suspects>>,
}

/// What is known of a method beyond its result.
pub struct MethodRecord {
    pub trace: Vec<TracePoint>,
    pub assessment: Assessment,
}

impl Outcome {
    /// The same outcome, whose further work is done on these threads.
    pub fn on(&self, exec: &Exec) -> Self {
        Self { exec: exec.clone(), ..self.clone() }
    }

    pub fn methods(&self) -> impl Iterator<Item = (&MethodResult, &MethodRecord)> {
        self.result.methods.iter().zip(&*self.records)
    }

    /// The suspects, if the result flags any: among all rows if they have been scored, and else among
    /// those of the table.
    pub fn suspects(&self) -> Result<Option<&Suspects>> {
        let scorer = self.result.outlier_scorer.as_ref();
        let Some(scorer) = scorer.filter(|_| self.result.flags_suspects()) else { return Ok(None) };
        if let Some(known) = self.streamed_suspects.get().or(self.suspects.get()) {
            return Ok(Some(known));
        }
        let suspects = Suspects::of_table(scorer, &self.data, &self.exec)?;
        Ok(Some(self.suspects.get_or_init(|| suspects)))
    }
}

impl Job {
    /// Finishes any interrupted round, and assesses every finding in full. A streamed file is read
    /// once more, to count the members among all of its rows.
    pub fn outcome(&mut self, exec: &Exec) -> Result<Outcome> {
        self.finish_interrupted_round(exec)?;
        let names = self.settings().methods.clone();
        for name in &names {
            self.assess(name, FindingsRequest::ALL, exec)?;
        }
        let mut methods = Vec::new();
        let mut records = Vec::new();
        for name in &names {
            let missing = || Error::failure(format!("{name} is not in the table"));
            let method = self.method(name).ok_or_else(missing)?;
            let trace = method.trace().to_vec();
            records.push(MethodRecord { trace, assessment: method.assessment().clone() });
            methods.push(method);
        }

        let mut result = self.result_of(&methods);
        if let Some(file) = &self.data().streamed {
            let settings = &self.settings().data;
            result = full_pass::with_sizes_of_all_rows(
                &result,
                self.plain_groups(),
                settings,
                &file.stamp,
                exec,
            )
            .map_err(|error| error.at(settings.source_name()))?;
        }
        Ok(Outcome {
            result,
            preset: self.replayable(),
            records: records.into(),
            data: Arc::clone(self.data()),
            label_groups: Arc::clone(self.label_groups()),
            escape: self.settings().export.escape,
            exec: exec.clone(),
            suspects: Arc::default(),
            streamed_suspects: Arc::default(),
        })
    }

    /// Every finding with its verdict and metrics, but without stability, notes or explanation.
    pub fn brief_result(&mut self, exec: &Exec) -> Result<RunResult> {
        let request = FindingsRequest { thorough: false, ..FindingsRequest::ALL };
        for name in self.settings().methods.clone() {
            self.assess(&name, request, exec)?;
        }
        Ok(self.result_of(&self.methods_on()))
    }

    /// The methods that are turned on.
    pub fn methods_on(&self) -> Vec<&MethodRun> {
        self.methods().iter().filter(|method| method.is_on()).collect()
    }
}

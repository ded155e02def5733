//! The state of a truncated ascent, from the first step to its groups. `truncated` and `auto` both
//! run it.

use std::sync::Arc;

use super::cleaned::Cleaned;
use super::climb::{Lane, Start, first_step, next_step};
use super::fit::{FittedGroup, fit};
use super::group::Group;
use super::settings::TruncatedSettings;
use crate::error::Result;
use crate::exec::Exec;
use crate::methods::column_sample::ColumnSample;
use crate::methods::method::converged_or_step_limit;
use crate::model::Stop;
use crate::tuning::SURVIVORS;

#[derive(Clone)]
pub struct ColumnSearch {
    cleaned: Arc<Cleaned>,
    /// One for each number of columns. It is empty before the first step.
    lanes: Vec<Lane>,
    steps: usize,
    /// How many steps had been taken when the numbers of columns last changed.
    steps_before_sizes: usize,
}

impl ColumnSearch {
    pub fn new(sample: Arc<ColumnSample>, exec: &Exec) -> Result<Self> {
        let cleaned = Cleaned::new(sample, exec)?.into();
        Ok(Self { cleaned, lanes: Vec::new(), steps: 0, steps_before_sizes: 0 })
    }

    /// Takes a step. If the number of columns has been changed, the starts go on from where they are.
    pub fn step(&mut self, settings: TruncatedSettings, exec: &Exec) -> Result<()> {
        let columns = &self.cleaned.clipped;
        let (len, dims) = columns.shape();
        let sizes = settings.sizes(dims);
        if self.lanes.is_empty() {
            let exec = exec.doing("starting from each column");
            self.lanes = first_step(&sizes, settings.starts(len, dims), columns, &exec)?;
        } else if self.has_sizes(settings) {
            let step = |lane: &Lane| next_step(&lane.starts, lane.size, self.steps, columns, exec);
            self.lanes = self.lanes.iter().map(step).collect::<Result<_>>()?;
        } else {
            let starts: Vec<_> = self.starts().cloned().collect();
            let step = |size| next_step(&starts, size, self.steps, columns, exec);
            self.lanes = sizes.into_iter().map(step).collect::<Result<_>>()?;
            self.steps_before_sizes = self.steps;
        }
        self.steps += 1;
        Ok(())
    }

    fn has_sizes(&self, settings: TruncatedSettings) -> bool {
        self.lanes.iter().map(|lane| lane.size).eq(settings.sizes(self.cleaned.sample.dims()))
    }

    /// The most steps that it still takes.
    pub fn remaining(&self, settings: TruncatedSettings) -> usize {
        if self.has_sizes(settings) {
            settings.steps.saturating_sub(self.steps - self.steps_before_sizes)
        } else {
            settings.steps
        }
    }

    pub fn stop(&self, settings: TruncatedSettings) -> Option<Stop> {
        let has_converged = self.has_sizes(settings) && self.lanes.iter().all(Lane::has_arrived);
        (has_converged || self.remaining(settings) == 0)
            .then(|| converged_or_step_limit(has_converged))
    }

    pub fn starts(&self) -> impl Iterator<Item = &Start> {
        self.lanes.iter().flat_map(|lane| &lane.starts)
    }

    /// The start to watch. A start leads if it stands furthest above the others of its size. This is
    /// the nearest to it that has the most columns, so that it shows all of a group's.
    pub fn leader(&self) -> Option<&Start> {
        let leading =
            self.lanes.iter().max_by(|a, b| a.lead().total_cmp(&b.lead()))?.starts.first()?;
        self.lanes.last()?.starts.iter().rev().max_by_key(|start| start.shared_with(leading))
    }

    /// Up to `count` different groups that the best starts lead to, the least likely by chance first.
    pub fn groups(
        &self,
        count: usize,
        settings: TruncatedSettings,
        exec: &Exec,
    ) -> Result<Vec<FittedGroup>> {
        let best = self
            .lanes
            .iter()
            .flat_map(|lane| lane.starts.iter().take(SURVIVORS[SURVIVORS.len() - 1]));
        let most_columns = settings.most_group_columns();
        let groups = exec.map(best, |start| Ok(Group::from(start, most_columns, &self.cleaned)))?;
        let mut groups: Vec<_> = groups.into_iter().flatten().collect();
        groups.sort_by(|a, b| b.nats.total_cmp(&a.nats));

        let mut different: Vec<Group> = Vec::new();
        for group in groups {
            if !different.iter().any(|better| group.repeats(better)) {
                different.push(group);
            }
        }
        exec.map(&mut different, |group| {
            group.test_normal_scores(&self.cleaned);
            Ok(())
        })?;
        different.sort_by(|a, b| b.choice.margin().total_cmp(&a.choice.margin()));
        different.truncate(count);
        let fitted =
            exec.map(&different, |group| Ok(fit(group, settings.most_weights(), &self.cleaned)))?;
        Ok(fitted.into_iter().flatten().collect())
    }
}

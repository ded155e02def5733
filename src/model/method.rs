//! What one method found, and how it ended.

use serde::{Deserialize, Serialize};

use super::clusters::{ClusterRule, Clusters};
use super::finding::Finding;
use super::tree::Tree;
use crate::error::Error;
use crate::names::name_of;

#[derive(Clone, Debug, PartialEq)]
pub struct MethodResult {
    /// Its name in the preset's `methods`.
    pub name: String,
    /// Time in its own steps. Reading and preparing the rows is not counted.
    pub seconds: f64,
    pub steps: usize,
    pub state: MethodState,
    /// Best first.
    pub findings: Vec<Finding>,
    /// How many more strong findings there are than `findings.count` allows. Only `auto` knows.
    pub more_findings: usize,
    /// For a method that puts every row in a cluster.
    pub clusters: Option<Clusters>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MethodState {
    Running,
    Stopped(Stop),
    Failed(Error),
}

/// Why a method takes no further step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// Its test of convergence was met.
    Converged,
    /// It took all the steps that its settings allow.
    StepLimit,
    /// Every start became infinite or NaN.
    Diverged,
    /// Every fit became constant.
    Collapsed,
    /// It needs fresh rows for each step, and the table has no more.
    OutOfRows,
}

impl MethodState {
    /// Its name in `result.json` and in a sweep's tables.
    pub fn name(&self) -> String {
        match self {
            Self::Running => "unfinished".into(),
            Self::Stopped(stop) => name_of(stop),
            Self::Failed(_) => "failed".into(),
        }
    }

    pub fn failure(&self) -> Option<&Error> {
        if let Self::Failed(error) = self { Some(error) } else { None }
    }
}

impl MethodResult {
    pub fn numbered_findings(&self) -> impl Iterator<Item = NumberedFinding<'_>> {
        let numbered = |(number, finding)| NumberedFinding { method: &self.name, number, finding };
        (1..).zip(&self.findings).map(numbered)
    }

    pub fn tree(&self) -> Option<&Tree> {
        self.clusters.as_ref()?.tree()
    }

    /// Whether it has clusters whose borders are not flat, so that its findings only sketch them.
    pub fn has_curved_clusters(&self) -> bool {
        let is_flat = |clusters: &Clusters| {
            matches!(clusters.rule, Some(ClusterRule::Highest(_) | ClusterRule::Tree(_)))
        };
        self.clusters.as_ref().is_some_and(|clusters| !is_flat(clusters))
    }

    /// The error of its clusters or, if it has none, of the split that its first finding makes.
    pub fn clustering_error(&self) -> Option<f64> {
        match &self.clusters {
            Some(clusters) => Some(clusters.agreement?.error),
            None => self.findings.first()?.metrics.error,
        }
    }
}

/// A finding, with its method's name and its number among that method's findings.
#[derive(Clone, Copy)]
pub struct NumberedFinding<'a> {
    pub method: &'a str,
    /// From 1.
    pub number: usize,
    pub finding: &'a Finding,
}

impl NumberedFinding<'_> {
    /// How the names of its columns and files begin, such as `mao_wein_2`.
    pub fn stem(self) -> String {
        format!("{}_{}", stem(self.method), self.number)
    }

    /// Such as `mao-wein #2`.
    pub fn title(self) -> String {
        format!("{} #{}", self.method, self.number)
    }
}

/// A method's name as it stands in the names of columns and files.
pub fn stem(method: &str) -> String {
    method.replace('-', "_")
}

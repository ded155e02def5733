//! A plane at which the tour stops: a finding across, and another finding or a column up.

use std::sync::Arc;

use super::plane::{Plane, direction_of};
use crate::job::AssessedFinding;
use crate::linalg::products::dot;
use crate::measures::ranking;
use crate::model::Finding;
use crate::text::printable;
use crate::view::sample::RowSample;

/// How many of its leading columns a finding gives as axes. More would crowd the dial.
const AXES_OF_FINDING: usize = 4;
const AXES_OF_SECOND_FINDING: usize = 2;

pub struct TourStop {
    pub findings: Arc<[AssessedFinding]>,
    /// The index of the finding that lies across.
    pub index: usize,
    /// How many times the tour had been through the findings. Each lap has another vertical axis.
    pub lap: usize,
    pub plane: Plane,
    /// What lies up.
    pub up_title: String,
    /// The leading columns, as indices into the table's.
    pub columns: Vec<usize>,
    /// Whether each row of the sample is a member of the finding.
    pub is_member: Vec<bool>,
}

impl TourStop {
    /// There is none if the finding's scores are constant, or if no column differs from them.
    pub fn new(
        sample: &RowSample,
        names: &[String],
        findings: &Arc<[AssessedFinding]>,
        index: usize,
        lap: usize,
    ) -> Option<Self> {
        let finding = &findings.get(index)?.finding;
        let scores = sample.scores(&finding.direction.score);
        let across = direction_of(&scores)?;
        let mut columns = leading_columns(finding, &across, sample, names);
        columns.truncate(AXES_OF_FINDING);

        // Each choice has its plane, its title and the axes that it adds.
        let mut choices = Vec::new();
        if let Some(next) = Self::next_finding(findings, index)
            && let other = &findings[next].finding
            && let Some(up) = direction_of(&sample.scores(&other.direction.score))
            && let Some(plane) = Plane::spanned(&across, &up)
        {
            let mut axes = leading_columns(other, &up, sample, names);
            axes.truncate(AXES_OF_SECOND_FINDING);
            choices.push((plane, format!("#{}", next + 1), axes));
        }
        let with_column = |column: usize| {
            let plane = Plane::spanned(&across, &direction_of(&sample.column(column))?)?;
            Some((plane, printable(names.get(column)?), vec![column]))
        };
        choices.extend(columns.iter().filter_map(|&column| with_column(column)));
        if choices.is_empty() {
            choices.push((0..sample.dims()).find_map(with_column)?);
        }
        let (plane, up_title, axes) = choices.swap_remove(lap % choices.len());
        for axis in axes {
            if !columns.contains(&axis) {
                columns.push(axis);
            }
        }
        let is_member = scores.iter().map(|&score| finding.is_member(score)).collect();
        Some(Self {
            findings: Arc::clone(findings),
            index,
            lap,
            plane,
            up_title,
            columns,
            is_member,
        })
    }

    /// The first finding after the one at `index` that is not noise.
    pub fn next_finding(findings: &[AssessedFinding], index: usize) -> Option<usize> {
        (index + 1..findings.len()).find(|&next| !findings[next].finding.is_noise())
    }
}

/// The columns that explain the finding or, until it is explained, those that go most with it.
fn leading_columns(
    finding: &Finding,
    direction: &[f32],
    sample: &RowSample,
    names: &[String],
) -> Vec<usize> {
    let explained = finding.leading_columns(names);
    if !explained.is_empty() {
        return explained;
    }
    let strength = |column: usize| {
        direction_of(&sample.column(column)).map_or(f64::NAN, |own| dot(&own, direction).abs())
    };
    ranking(&(0..sample.dims()).map(strength).collect::<Vec<_>>())
}

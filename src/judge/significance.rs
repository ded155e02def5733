//! Tests findings, and looks for reasons to doubt those that pass.

use std::collections::btree_map::{BTreeMap, Entry};

use faer::Mat;
use rand::RngExt;
use rand_distr::Poisson;

use super::Judged;
use super::bound::split;
use super::evidence::{Evidence, Searched};
use super::profile::Profile;
use super::repeats::{Kind, Repeats};
use super::verdict::Fit;
use crate::error::Result;
use crate::exec::{Exec, blocks, stream};
use crate::linalg::products::{add_product, narrowed, product};
use crate::linalg::{block_len, sum_blocks};
use crate::model::{Bounds, TestResult, Verdict};
use crate::prepare::Prepared;
use crate::table::Table;
use crate::text::{counted, quoted};
use crate::warning::{Warning, WarningKind};

/// What findings are tested against.
#[derive(Clone, Copy)]
pub struct SignificanceTest<'a> {
    pub table: &'a Table,
    pub columns: &'a [String],
    /// The rows searched, centred and whitened.
    pub whitened: &'a Prepared,
    pub repeats: &'a Repeats,
    pub seed: u64,
    /// Whether to add stability and notes, which cost several passes over the rows.
    pub thorough: bool,
}

impl SignificanceTest<'_> {
    /// Gives each a verdict and a p-value. A bound may move into a gap, unless the method set it.
    pub fn test(self, judged: &mut [Judged], exec: &Exec) -> Result<()> {
        let all = self.whitened.rank();
        judged.iter_mut().for_each(|judged| judged.finding.rank = judged.finding.rank.min(all));
        let mut leverages = BTreeMap::new();
        for rank in judged.iter().map(|judged| judged.finding.rank) {
            if let Entry::Vacant(entry) = leverages.entry(rank) {
                entry.insert(self.whitened.leverages(rank, exec)?);
            }
        }
        exec.map(judged, |judged| self.test_one(judged, &leverages[&judged.finding.rank], exec))
            .map(drop)
    }

    fn test_one(self, judged: &mut Judged, leverages: &[f32], exec: &Exec) -> Result<()> {
        let rows = judged.scores.iter().zip(leverages).map(|(&y, &h)| (y, f64::from(h)));
        let profile = Profile::new(self.repeats.counted(judged.scores.iter().copied()));
        let searched = Searched { rank: judged.finding.rank, all: self.whitened.rank() };
        let fit = Fit { profile: &profile, bounds: judged.bounds(&profile), searched };
        let ruling = fit.rule(self.repeats.counted(rows));
        if !judged.has_own_cut {
            judged.cut_at(ruling.bounds, &profile);
        }
        judged.finding.test = Some(TestResult {
            verdict: ruling.verdict,
            p_value: ruling.evidence.p_value(),
            kind: ruling.evidence.test(),
        });
        if self.thorough && ruling.verdict != Verdict::Noise {
            let fit = Fit { bounds: judged.bounds(&profile), ..fit };
            judged.finding.stability = Some(self.stability(judged, fit, leverages, exec)?);
            let notes =
                [self.one_column(judged, fit, exec)?, self.block(judged, fit, ruling.evidence)];
            judged.finding.notes = notes.into_iter().flatten().collect();
        }
        judged.put_rare_side_up();
        Ok(())
    }

    /// The mean Jaccard likeness of the members to those of the direction refitted on resampled
    /// rows. A refit is one step of weighted least squares from the direction found.
    fn stability(
        self,
        judged: &Judged,
        fit: Fit<'_>,
        leverages: &[f32],
        exec: &Exec,
    ) -> Result<f64> {
        const RESAMPLES: usize = 16;
        let (rows, rank, residual) = (&self.whitened.rows, fit.searched.rank, fit.residual());
        let position = |row: usize| fit.profile.position(judged.scores[row]);
        let draws = Poisson::new(1f32).expect("the rate is positive");
        let moves = sum_blocks(rows, (rank, RESAMPLES), exec, |range, z, sum| {
            let mut random = stream(self.seed, "stability", range.start);
            let residuals: Vec<_> =
                range.map(|row| residual(position(row), leverages[row].into()) as f32).collect();
            let pulls = Mat::from_fn(residuals.len(), RESAMPLES, |i, _| {
                (random.sample(draws) - 1.0) * residuals[i]
            });
            add_product(sum.as_mut(), z.get(.., ..rank).transpose(), pulls.as_ref());
        })?;
        let moves = narrowed((moves / rows.len() as f64).as_ref());
        let is_member = |position| fit.bounds.is_member(position);
        let tallies = exec.map(blocks(0..rows.len(), block_len(rank)), |range| {
            let shifts = product(rows.view().get(range.clone(), ..rank), moves.as_ref());
            let mut tally = [[0.0; 2]; RESAMPLES];
            for (before, shifts) in range.map(position).zip(shifts.row_iter()) {
                for ([both, either], &shift) in tally.iter_mut().zip(shifts.iter()) {
                    let (was, is) = (is_member(before), is_member(before + f64::from(shift)));
                    (*both, *either) = (*both + f64::from(was & is), *either + f64::from(was | is));
                }
            }
            Ok(tally)
        })?;
        let total = |k: usize, which: usize| tallies.iter().map(|t| t[k][which]).sum::<f64>();
        Ok((0..RESAMPLES).map(|k| total(k, 0) / total(k, 1).max(1.0)).sum::<f64>()
            / RESAMPLES as f64)
    }

    /// A column explains a finding if it nearly is the score, or picks nearly the same members.
    fn one_column(self, judged: &Judged, fit: Fit<'_>, exec: &Exec) -> Result<Option<Warning>> {
        const NEARLY: f64 = 0.9;
        let correlations = self.table.correlations(&judged.scores, exec)?;
        let by_size =
            |a: &usize, b: &usize| correlations[*a].abs().total_cmp(&correlations[*b].abs());
        let Some(best) = (0..correlations.len()).max_by(by_size).filter(|_| self.table.dims() > 1)
        else {
            return Ok(None);
        };
        let sign = correlations[best].signum();
        let mut values = self.table.store.column(best);
        values.iter_mut().for_each(|value| *value *= sign as f32);
        let column = Profile::of(&values);
        let [lower, _, upper] =
            fit.bounds.parts(fit.profile).map(|part| part.count / fit.profile.len());
        let edge = |share: f64| column.bins[column.place_of_rank(share * column.len())].at;
        let slack = Profile::BIN_WIDTH;
        let alone = Bounds {
            lower: if lower > 0.0 { edge(lower) - slack } else { f64::NEG_INFINITY },
            upper: if upper > 0.0 {
                edge(1.0 - upper - 0.5 / column.len()) + slack
            } else {
                f64::INFINITY
            },
        };
        let picked = |&(value, &score): &(f64, &f64)| {
            judged.finding.is_member(score) && alone.is_member(column.position(value))
        };
        let agreed =
            values.into_iter().map(f64::from).zip(&judged.scores).filter(picked).count() as f64;
        let explains =
            correlations[best].abs() >= NEARLY || agreed >= NEARLY * judged.finding.size as f64;
        let message = format!("column {} alone shows nearly the same", quoted(&self.columns[best]));
        Ok(explains.then(|| Warning::new(WarningKind::OneColumn, message)))
    }

    /// Blocks of repeated rows explain a finding if they are most of its members, or of its evidence.
    fn block(self, judged: &Judged, fit: Fit<'_>, evidence: Evidence) -> Option<Warning> {
        let size = self.repeats.largest_block?;
        let of_kind = |wanted| {
            let rows = judged.scores.iter().zip(&self.repeats.of_row);
            rows.filter(move |(_, kind)| **kind == wanted).map(|(&score, _)| score)
        };
        let members = of_kind(Kind::OfBlock).filter(|&y| judged.finding.is_member(y)).count();
        let firsts = Profile::new(of_kind(Kind::First));
        let without = Evidence::new(&firsts, split(&firsts), fit.searched);
        let explains = 2 * members >= judged.finding.size
            || without.nats() / firsts.len() < 0.5 * evidence.nats() / fit.profile.len();
        let message = format!("repeated rows explain it: {} are identical", counted(size, "row"));
        explains.then(|| Warning::new(WarningKind::RepeatedRows, message))
    }
}

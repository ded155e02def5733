//! `scores.csv`, for the rows searched and for new ones alike.

use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use faer::Mat;

use super::tables::escaped;
use crate::data::{Block, Cells, Stream};
use crate::error::{Error, Result};
use crate::exec::{Exec, blocks};
use crate::job::Outcome;
use crate::job::census::rows_of;
use crate::report::{Clustering, Finding, Report, Scorer, stem};
use crate::rows::{Table, block_len};
use crate::warning::Warning;

pub struct ScoreTable<'a> {
    report: &'a Report,
    findings: Vec<&'a Finding>,
    clusterings: Vec<(&'a str, Clusters<'a>)>,
    escape: bool,
    exec: &'a Exec,
    /// How many rows have been scored, and how many of them are members of each finding.
    counts: Mutex<(usize, Vec<usize>)>,
}

enum Clusters<'a> {
    ByRule(&'a Clustering),
    /// Of the rows searched.
    Listed(&'a [u32]),
}

/// Some lines of the table.
struct Lines<'a> {
    /// How many came before them.
    before: usize,
    table: &'a Table,
    is_scored: &'a [bool],
    carried: Vec<&'a Cells>,
}

pub fn of_the_run(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let Outcome { data, report, exec, .. } = outcome;
    if data.is_streamed() {
        let rows =
            rows_of(report, &outcome.preset.settings.data, &exec.doing("writing the scores"));
        let (rows, silent) = (rows.map_err(io::Error::other)?, exec.silent());
        let read = ScoreTable::new(report, &[], outcome.escape, &silent).stream(&rows, out)?;
        return read.map(drop).map_err(io::Error::other);
    }
    let listed: Vec<_> = outcome.methods().map(|(_, record)| &*record.assessed.clusters).collect();
    let scores = ScoreTable::new(report, &listed, outcome.escape, exec);
    let mut is_scored = vec![false; data.rows_read];
    data.origins.iter().for_each(|&row| is_scored[row] = true);
    let (names, carried): (Vec<_>, _) =
        data.carried.iter().map(|column| (&*column.name, &column.cells)).unzip();
    scores.header(&names, out)?;
    scores.write(&Lines { before: 0, table: &data.table, is_scored: &is_scored, carried }, out)
}

impl<'a> ScoreTable<'a> {
    /// `listed` has each method's clusters of the rows searched, if those are the rows to score.
    pub fn new(report: &'a Report, listed: &[&'a [u32]], escape: bool, exec: &'a Exec) -> Self {
        let clusterings = report.methods.iter().enumerate().filter_map(|(place, method)| {
            let clusters = match (method.clustering.as_ref()?, listed.get(place)) {
                (_, Some(of_row)) => Clusters::Listed(of_row),
                (clustering, None) => {
                    clustering.extends().then_some(Clusters::ByRule(clustering))?
                }
            };
            Some((&*method.name, clusters))
        });
        let findings: Vec<_> = report.methods.iter().flat_map(|method| &method.findings).collect();
        let counts = Mutex::new((0, vec![0; findings.len()]));
        Self { report, findings, clusterings: clusterings.collect(), escape, exec, counts }
    }

    pub fn into_counts(self) -> (usize, Vec<usize>) {
        self.counts.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// `scores` has a column for each finding.
    fn count(&self, scores: &Mat<f64>) {
        let (rows, members) = &mut *self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        *rows += scores.nrows();
        for (k, (finding, members)) in self.findings.iter().zip(members).enumerate() {
            *members += scores.col_as_slice(k).iter().filter(|&&y| finding.is_member(y)).count();
        }
    }

    fn header(&self, carried: &[&str], out: &mut dyn Write) -> io::Result<()> {
        let own: Vec<String> = (self.report.numbered_findings().map(|numbered| numbered.stem()))
            .flat_map(|stem| [format!("{stem}_score"), format!("{stem}_member")])
            .chain(self.clusterings.iter().map(|(name, _)| format!("{}_cluster", stem(name))))
            .chain(self.report.outlier_scorer.iter().map(|_| "outlier_score".into()))
            .collect();
        let names = ["row".into()]
            .into_iter()
            .chain(carried_names(carried.iter().copied(), &own))
            .chain(own.clone());
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(names.map(|name| escaped(&name, self.escape).into_owned()))?;
        csv.flush()
    }

    /// The outer error is the writer's, and the inner one the input's.
    pub fn stream(
        &self,
        rows: &Stream<'_>,
        out: &mut dyn Write,
    ) -> io::Result<Result<Option<Warning>>> {
        let (mut before, mut written) = (0, Ok(()));
        let read = rows.each(&mut |Block { table, is_scored, carried }| {
            let header = if before == 0 { self.header(&rows.carried_names(), out) } else { Ok(()) };
            let lines = Lines {
                before,
                table: &table,
                is_scored: &is_scored,
                carried: carried.iter().collect(),
            };
            written = header.and_then(|()| self.write(&lines, out));
            before += is_scored.len();
            if written.is_ok() { Ok(()) } else { Err(Error::cancelled()) }
        });
        written.map(|()| read)
    }

    fn write(&self, lines: &Lines<'_>, out: &mut dyn Write) -> io::Result<()> {
        let mut scored = 0..0;
        let parts: Vec<_> = blocks(0..lines.is_scored.len(), block_len(lines.table.dims()))
            .map(|range| {
                scored = scored.end
                    ..scored.end + lines.is_scored[range.clone()].iter().filter(|&&is| is).count();
                (range, scored.clone())
            })
            .collect();
        for some in parts.chunks(16) {
            let texts = self
                .exec
                .map(some, |(range, scored)| Ok(self.text(lines, range.clone(), scored.clone())));
            texts
                .map_err(io::Error::other)?
                .into_iter()
                .try_for_each(|text| out.write_all(&text?))?;
        }
        Ok(())
    }

    /// The lines in `range`, of which those with scores are the table's rows `scored`.
    fn text(
        &self,
        lines: &Lines<'_>,
        range: Range<usize>,
        scored: Range<usize>,
    ) -> io::Result<Vec<u8>> {
        let scores = Scorer::new(self.findings.iter().copied(), lines.table).block(scored.clone());
        self.count(&scores);
        let clusters = |(_, clusters): &(_, Clusters<'_>)| match clusters {
            Clusters::ByRule(clustering) => {
                clustering.of_rows(lines.table, scored.clone()).unwrap_or_default()
            }
            Clusters::Listed(of_row) => of_row[scored.clone()].to_vec(),
        };
        let clusters: Vec<_> = self.clusterings.iter().map(clusters).collect();
        let outlying = self.report.outlier_scorer.as_ref().map(|scorer| {
            let (table, mut all) = (lines.table, Vec::new());
            table
                .stored
                .each(scored.clone(), |_, row| all.push(scorer.score(&table.frame.widen(row))));
            all
        });
        let (mut csv, mut places) =
            (csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new()), 0..);
        for line in range {
            let place: Option<usize> = lines.is_scored[line].then(|| places.next()).flatten();
            let of_finding = |(k, finding): (usize, &&Finding)| {
                place.map(|i| (scores[(i, k)], u8::from(finding.is_member(scores[(i, k)])))).unzip()
            };
            csv.serialize((
                lines.before + line + 1,
                lines
                    .carried
                    .iter()
                    .map(|cells| escaped(cells.get(line), self.escape))
                    .collect::<Vec<_>>(),
                self.findings.iter().enumerate().map(of_finding).collect::<Vec<_>>(),
                clusters.iter().map(|of_row| place.map(|i| of_row[i])).collect::<Vec<_>>(),
                outlying.as_ref().map(|all| place.map(|i| all[i])).as_slice(),
            ))?;
        }
        csv.into_inner().map_err(|error| error.into_error())
    }
}

/// An input column whose name is one of ours gets `_input`.
pub fn carried_names<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    own: &'a [String],
) -> Vec<String> {
    let own: HashSet<&str> = own.iter().map(String::as_str).chain(["row"]).collect();
    let inputs: HashSet<&str> = names.clone().collect();
    let free = |name: &str| {
        let mut free = name.to_owned();
        while own.contains(free.as_str()) || (free != name && inputs.contains(free.as_str())) {
            free.push_str("_input");
        }
        free
    };
    names.map(free).collect()
}

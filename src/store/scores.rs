//! `scores.csv`, for the rows searched and for new ones alike.

use std::collections::HashSet;
use std::io::{self, Write};

use super::tables::escaped;
use crate::error::{Error, Result};
use crate::job::{Outcome, RowScorer, ScoredBlock, ScoringPass, Tally};
use crate::model::{Direction, MethodResult, OutlierScorer, stem};
use crate::text::printable;

/// How users' text is written.
#[derive(Clone, Copy)]
pub struct TextStyle {
    /// Whether text that a spreadsheet would run as a formula is escaped.
    pub escape_formulas: bool,
    /// Whether control characters are replaced, as they must be on a terminal.
    pub printable: bool,
}

impl TextStyle {
    pub fn cell(self, text: &str) -> std::borrow::Cow<'_, str> {
        let text = escaped(text, self.escape_formulas);
        if self.printable { printable(&text).into() } else { text }
    }
}

/// Writes the scores of every row of a run's own data.
pub fn of_the_run(outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let style = TextStyle { escape_formulas: outcome.escape, printable: false };
    let pass = ScoringPass::of_the_run(outcome).map_err(io::Error::other)?;
    write(&pass, style, out).map(drop)
}

/// Writes the whole table. An error of the input comes back wrapped in the `io::Error`, so that the
/// caller leaves no file half written.
pub fn write(pass: &ScoringPass<'_>, style: TextStyle, out: &mut dyn Write) -> io::Result<Tally> {
    let scorer = &pass.scorer;
    // The header waits for the first rows, so that a file that fails at once prints nothing.
    let mut pending = header(scorer, &pass.carried_names(), style)?;
    let mut write_error = None;
    let names: Vec<_> = scorer.clustering_methods().map(names_of_clusters).collect();
    let tally = pass.run(&|block| lines(&block, scorer, &names, style), &mut |bytes| {
        let header = std::mem::take(&mut pending);
        write_error = out.write_all(&header).and_then(|()| out.write_all(&bytes)).err();
        if write_error.is_some() { Err(Error::cancelled()) } else { Ok(()) }
    });
    if let Some(error) = write_error {
        return Err(error);
    }
    let tally = tally.map_err(io::Error::other)?;
    out.write_all(&pending)?;
    Ok(tally)
}

/// The name of each of a method's clusters, if the user has named any node of its tree.
type ClusterNames<'a> = Option<Vec<Option<&'a str>>>;

fn names_of_clusters(method: &MethodResult) -> ClusterNames<'_> {
    Some(method.tree()?.names_of_clusters()).filter(|names| names.iter().any(Option::is_some))
}

/// The names of the columns that follow the carried ones.
pub fn own_names(scorer: &RowScorer<'_>) -> Vec<String> {
    let mut own = Vec::new();
    for stem in scorer.result.numbered_findings().map(|numbered| numbered.stem()) {
        own.extend([format!("{stem}_score"), format!("{stem}_member")]);
    }
    for method in scorer.clustering_methods() {
        own.push(format!("{}_cluster", stem(&method.name)));
        if names_of_clusters(method).is_some() {
            own.push(format!("{}_name", stem(&method.name)));
        }
    }
    if scorer.result.flags_suspects() {
        own.push("suspect".into());
    }
    if scorer.result.outlier_scorer.is_some() {
        own.push("outlier_score".into());
    }
    own
}

fn header(scorer: &RowScorer<'_>, carried: &[&str], style: TextStyle) -> io::Result<Vec<u8>> {
    let own = own_names(scorer);
    let names = [vec!["row".into()], carried_names(carried.iter().copied(), &own), own].concat();
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(names.iter().map(|name| style.cell(name).into_owned()))?;
    csv.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// The text of a block's lines. A row with no numbers gets empty cells.
fn lines(
    block: &ScoredBlock<'_>,
    scorer: &RowScorer<'_>,
    names: &[ClusterNames<'_>],
    style: TextStyle,
) -> Result<Vec<u8>> {
    let (scored, result) = (block.scored, scorer.result);
    let flagger = result.outlier_scorer.as_ref().filter(|_| result.flags_suspects());
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    for (&(file_row, cell_index), index) in block.lines.iter().zip(block.scored_indices()) {
        let score_and_member = |(k, direction): (usize, &&Direction)| {
            let score = index.map(|index| scored.scores[(index, k)]);
            (score, score.map(|score| u8::from(direction.bounds.is_member(score))))
        };
        let clusters = names.iter().zip(&scored.clusters).map(|(names, of_row)| {
            let cluster = index.map(|index| of_row[index]);
            let name = names.as_ref().map(|names| Some(style.cell(names[cluster? as usize]?)));
            (cluster, Vec::from_iter(name))
        });
        let outlier_score = scored.outlier_scores.as_ref().map(|all| index.map(|index| all[index]));
        let flag = |scorer: &OutlierScorer| Some(u8::from(scorer.is_suspect(outlier_score??)));
        let line = (
            file_row.number(),
            Vec::from_iter(block.text.iter().map(|column| style.cell(column.get(cell_index)))),
            Vec::from_iter(scorer.directions.iter().enumerate().map(score_and_member)),
            Vec::from_iter(clusters),
            Vec::from_iter(flagger.map(flag)),
            Vec::from_iter(outlier_score),
        );
        csv.serialize(line).map_err(|error| Error::failure(error.to_string()))?;
    }
    csv.into_inner().map_err(|error| Error::failure(error.to_string()))
}

/// The names under which carried columns are written. One that clashes with `own` gets `_input`.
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

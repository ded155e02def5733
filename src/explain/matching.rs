//! The label or carried column that best tells who the members are.

use super::Tally;
use crate::data::Dataset;
use crate::model::explanation::Match;
use crate::pipeline::ColumnRole;

const LEAST_FIT: f64 = 0.4;
/// A column with more values, such as a date or a counter, may also match by a stretch of them.
const MOST_CLASSES: usize = 12;

pub fn best(data: &Dataset, is_member: &[bool]) -> Option<Match> {
    let of_column = |column: &str,
                     levels: usize,
                     name: &dyn Fn(usize) -> String,
                     level_of: &dyn Fn(usize) -> u32,
                     is_ordered: bool| {
        let mut tallies = vec![Tally::default(); levels];
        is_member
            .iter()
            .enumerate()
            .for_each(|(row, &is)| tallies[level_of(row) as usize].add(is, 1.0));
        let all = tallies.iter().copied().fold(Tally::default(), Tally::plus);
        let single = tallies.iter().enumerate().map(|(level, &tally)| (level, level, tally));
        let stretch = (is_ordered && levels > MOST_CLASSES).then(|| best_stretch(&tallies));
        // Any one row has some value to itself, and some two rows are neighbours.
        let enough = |(first, last, tally): &(usize, usize, Tally)| {
            tally.members >= if first == last { 3.0 } else { 5.0 }
        };
        let candidates = stretch.into_iter().chain(single).filter(enough);
        let (first, last, tally) =
            candidates.max_by(|a, b| a.2.fit(all).total_cmp(&b.2.fit(all)))?;
        let (precision, recall) = (tally.members / tally.rows, tally.members / all.members);
        let found = Match {
            column: column.into(),
            first: name(first),
            last: name(last),
            precision,
            recall,
        };
        // The fit of unrelated columns is about 1/√rows.
        (tally.fit(all) >= LEAST_FIT.max(3.5 / all.rows.sqrt())).then_some((tally.fit(all), found))
    };
    let unlabelled = data.carried.columns.iter().filter(|column| column.role != ColumnRole::Label);
    let carried = unlabelled.filter_map(|column| {
        let names = &column.levels().names;
        let codes = data.carried.codes(column, &data.table.file_rows);
        let name = |level| names.get(level).to_owned();
        of_column(&column.name, names.len(), &name, &|row| codes[row], true)
    });
    let label = data.labels.as_ref().and_then(|labels| {
        let column = data.carried.with_role(ColumnRole::Label);
        let name = |class: usize| labels.names[class].clone();
        of_column(
            column.map_or("label", |column| &column.name),
            labels.names.len(),
            &name,
            &|row| labels.of_row[row],
            false,
        )
    });
    // Of equal fits, one value says more than a stretch.
    let worth =
        |(fit, found): &(f64, Match)| fit + if found.first == found.last { 0.02 } else { 0.0 };
    carried.chain(label).max_by(|a, b| worth(a).total_cmp(&worth(b))).map(|(_, found)| found)
}

/// The run of values in which members most outnumber the others, by Kadane's scan.
fn best_stretch(tallies: &[Tally]) -> (usize, usize, Tally) {
    let lead = |tally: Tally| 2.0 * tally.members - tally.rows;
    let (mut best, mut first, mut run) = ((0, 0, Tally::default()), 0, Tally::default());
    for (level, &tally) in tallies.iter().enumerate() {
        (first, run) = if lead(run) > 0.0 { (first, run.plus(tally)) } else { (level, tally) };
        if lead(run) > lead(best.2) {
            best = (first, level, run);
        }
    }
    best
}

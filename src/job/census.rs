//! Counts members and clusters among all rows of a file that was searched by a sample.

use crate::data::{DataSettings, Stream};
use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::report::{Report, Scorer};
use crate::rows::{Table, block_len};
use crate::warning::Warning;

/// The rows of the file that the report was made from.
pub fn rows_of<'a>(report: &'a Report, data: &DataSettings, exec: &Exec) -> Result<Stream<'a>> {
    let saved = (&report.columns[..], &report.reading, &report.transforms[..]);
    Stream::open((&data.path, &data.reading), saved, exec)?.only(&data.conditions)
}

/// The same report, with the sizes of the whole file.
pub fn of_all_rows(sampled: &Report, data: &DataSettings, exec: &Exec) -> Result<Report> {
    let mut report = Report { rows: 0, rows_searched: Some(sampled.rows), ..sampled.clone() };
    for method in &mut report.methods {
        method.findings.iter_mut().for_each(|finding| finding.size = 0);
        let clusterings = method.clustering.iter_mut().filter(|clustering| clustering.extends());
        clusterings.for_each(|clustering| clustering.sizes.fill(0));
    }
    for name in sampled.methods_that_cannot_extend() {
        let message =
            format!("the clusters of {name} are of the sample alone, and are not in scores.csv");
        report.warnings.push(Warning::new("sampled-clusters", message));
    }
    let silent = exec.silent();
    rows_of(sampled, data, &exec.doing("scoring every row"))?
        .each(&mut |block| count(&block.table, &mut report, &silent))?;
    report.reading.left_out.clear();
    let unscored = report.rows_read.saturating_sub(report.rows);
    report.reading.leave_out(unscored, "by data.where, a transform or missing values");
    Ok(report)
}

fn count(table: &Table, report: &mut Report, exec: &Exec) -> Result<()> {
    report.rows += table.len();
    let findings = report.methods.iter().flat_map(|method| &method.findings);
    let scores = Scorer::new(findings, table).all(exec)?;
    let findings = report.methods.iter_mut().flat_map(|method| &mut method.findings);
    for (finding, scores) in findings.zip(scores) {
        finding.size += scores.into_iter().filter(|&y| finding.is_member(y)).count();
    }
    for clustering in report.methods.iter_mut().flat_map(|method| &mut method.clustering) {
        let ranges = blocks(0..table.len(), block_len(table.dims()));
        let of_rows = exec.map(ranges, |range| Ok(clustering.of_rows(table, range)))?;
        of_rows.into_iter().flatten().flatten().for_each(|k| clustering.sizes[k as usize] += 1);
    }
    Ok(())
}

//! What a result folder holds for people: each finding's members and weights, plots, and a page.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::scores::carried_names;
use super::tables::escaped;
use super::write_through;
use crate::explain::ClusterSummary;
use crate::job::{AssessedFinding, Outcome};
use crate::model::{NumberedFinding, stem};
use crate::plot::figures;
use crate::plot::page::Page;
use crate::view::inspect::{Ranking, ScatterPlot};

pub const ENTRIES: [&str; 3] = ["findings", "plots", "report.html"];
/// Of each method. `scores.csv` and `result.json` have all.
const MOST_FINDINGS: usize = 30;
const MOST_DRAWN: usize = 10;
const MEMBERS_ON_THE_PAGE: usize = 50;

pub fn write(outcome: &Outcome, folder: &Path) -> io::Result<()> {
    let [tables, plots, page_path] = ENTRIES.map(|name| folder.join(name));
    fs::create_dir(&tables).and_then(|()| fs::create_dir(&plots))?;
    let Outcome { result, data, label_groups, exec, .. } = outcome;
    let plot = |name: String, svg: String| fs::write(plots.join(name + ".svg"), &svg).map(|()| svg);
    let mut page = Page::new(&outcome.preset.settings.data.short_name(), result);
    for (method, record) in outcome.methods() {
        let (found, trace) = (&record.assessed.found, &record.trace);
        let stem = stem(&method.name);
        page.begin_method(method);
        if let Some(cluster_summary) = &record.assessed.cluster_summary {
            let file = File::create(tables.join(format!("{stem}_means.csv")))?;
            write_through(&file, |out| means(cluster_summary, outcome, out))?;
            let pictures = data.summary.image.map(|shape| {
                plot(format!("{stem}_means"), figures::means(&method.name, cluster_summary, shape))
            });
            page.clusters(method, cluster_summary, pictures.transpose()?.as_deref());
        }
        for (numbered, found) in method.numbered_findings().zip(found.iter()).take(MOST_FINDINGS) {
            let (stem, size) = (numbered.stem(), found.finding.size);
            let ranking =
                Ranking::new(&found.finding, data, size, exec).map_err(io::Error::other)?;
            let table = |name: &str| File::create(tables.join(format!("{stem}_{name}.csv")));
            write_through(
                &table(if data.streamed.is_some() { "sampled_members" } else { "members" })?,
                |out| members(&ranking, outcome, out),
            )?;
            write_through(&table("weights")?, |out| weights(found, outcome, out))?;
            if numbered.number > MOST_DRAWN {
                continue;
            }
            let histogram = plot(
                format!("{stem}_histogram"),
                figures::histogram(numbered, &ranking.scores, label_groups),
            )?;
            let pictures = figures::pictures(numbered, found, data.summary.image);
            let pictures = pictures.map(|svg| plot(format!("{stem}_pictures"), svg)).transpose()?;
            page.finding(
                numbered,
                &histogram,
                pictures.as_deref(),
                &ranking.members(0..MEMBERS_ON_THE_PAGE, data),
            );
        }
        let mut overview = Vec::new();
        if let [first, second] =
            method.numbered_findings().take(2).collect::<Vec<NumberedFinding<'_>>>()[..]
        {
            let findings = [(&*first.title(), first.finding), (&*second.title(), second.finding)];
            let plane =
                ScatterPlot::new(findings, data, label_groups, exec).map_err(io::Error::other)?;
            overview
                .push(plot(format!("{stem}_scatter"), figures::scatter([first, second], &plane))?);
        }
        let convergence = figures::convergence(&method.name, trace);
        overview
            .extend(convergence.map(|svg| plot(format!("{stem}_convergence"), svg)).transpose()?);
        page.end_method(&overview);
    }
    fs::write(page_path, page.finish())
}

fn members(ranking: &Ranking, outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let (data, mut csv) =
        (&outcome.data, csv::WriterBuilder::new().has_headers(false).from_writer(out));
    let names =
        carried_names(data.carried.columns.iter().map(|column| &*column.name), &["score".into()]);
    csv.serialize((
        "row",
        names.iter().map(|name| escaped(name, outcome.escape)).collect::<Vec<_>>(),
        "score",
    ))?;
    for &row in &ranking.order {
        let file_row = data.table.file_row(row);
        let cells = data
            .carried
            .columns
            .iter()
            .map(|column| escaped(data.carried.cell(column, file_row), outcome.escape));
        csv.serialize((file_row.number(), cells.collect::<Vec<_>>(), ranking.scores[row.0]))?;
    }
    csv.flush()
}

fn weights(found: &AssessedFinding, outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    csv.write_record(["column", "weight", "share", "members", "lower_members", "rest", "rest_sd"])?;
    for (j, (name, weight)) in
        outcome.data.columns().iter().zip(&found.finding.direction.score.weights).enumerate()
    {
        let cells = found.contrasts.get(j).map(|c| {
            [Some(c.share), Some(c.members), c.lower_members, Some(c.rest), Some(c.rest_sd)]
        });
        csv.serialize((escaped(name, outcome.escape), weight, cells.unwrap_or_default()))?;
    }
    csv.flush()
}

fn means(
    cluster_summary: &ClusterSummary,
    outcome: &Outcome,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let mut clusters: Vec<_> = cluster_summary.clusters.iter().collect();
    clusters.sort_by_key(|cluster| cluster.number);
    let names: Vec<_> = (0..clusters.len()).map(|number| format!("cluster_{number}")).collect();
    csv.serialize(("column", names))?;
    for (j, name) in outcome.data.columns().iter().enumerate() {
        let means: Vec<_> = clusters.iter().map(|cluster| cluster.mean[j]).collect();
        csv.serialize((escaped(name, outcome.escape), means))?;
    }
    csv.flush()
}

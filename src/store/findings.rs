//! What a result folder holds for people: each finding's members and weights, plots, and a page.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::scores::carried_names;
use super::tables::escaped;
use super::{tree, write_through};
use crate::explain::ClusterSummary;
use crate::job::{AssessedFinding, Outcome, TracePoint};
use crate::model::explanation::Marker;
use crate::model::{MethodResult, NumberedFinding, Tree, stem};
use crate::plot::figures;
use crate::plot::page::{FindingSection, HtmlReport, MOST_SECTIONS, TreeFigures};
use crate::view::inspect::{Ranking, ScatterPlot};

/// What this file adds to a result folder: the folder of tables, the folder of plots, and the page.
pub const ENTRIES: [&str; 3] = ["findings", "plots", "report.html"];
/// This many findings of each method get tables. `scores.csv` and `result.json` have them all.
const MOST_WITH_TABLES: usize = 30;

/// Writes the [`ENTRIES`] in `folder`.
pub fn write(outcome: &Outcome, folder: &Path) -> io::Result<()> {
    let [tables, plots, page_path] = ENTRIES.map(|name| folder.join(name));
    fs::create_dir(&tables)?;
    fs::create_dir(&plots)?;
    fs::write(
        page_path,
        write_parts(&Files { outcome, tables: Some(&tables), plots: Some(&plots) })?,
    )
}

/// The text of `report.html`. Nothing is written.
pub fn page(outcome: &Outcome) -> io::Result<String> {
    write_parts(&Files { outcome, tables: None, plots: None })
}

/// Writes the tables and the plots, and returns the page that shows them.
fn write_parts(files: &Files<'_>) -> io::Result<String> {
    let outcome = files.outcome;
    let title = outcome.preset.settings.data.short_name();
    let mut page = HtmlReport::new(&title, &outcome.result);
    for (method, record) in outcome.methods() {
        page.begin_method(method);
        if let Some(summary) = &record.assessment.cluster_summary {
            let picture = files.write_clusters(method, summary)?;
            if let Some(tree) = method.tree() {
                let figures = files.write_tree(method, tree, &record.assessment.of_row)?;
                page.tree(method, &figures, picture.as_deref());
            } else {
                page.clusters(method, summary, picture.as_deref());
            }
        }
        let findings = method.numbered_findings().zip(record.assessment.findings.iter());
        for (numbered, found) in findings.take(MOST_WITH_TABLES) {
            let ranking = files.write_finding_tables(numbered, found)?;
            if numbered.number <= MOST_SECTIONS {
                let (histogram, pictures) = files.write_finding_plots(numbered, found, &ranking)?;
                let section = FindingSection { numbered, ranking: &ranking, histogram, pictures };
                page.finding(&section, &outcome.data);
            }
        }
        page.end_method(&files.write_method_plots(method, &record.trace)?);
    }
    if let Some(suspects) = outcome.suspects().map_err(io::Error::other)? {
        page.suspects(suspects);
    }
    Ok(page.finish())
}

/// Writes an outcome's tables and plots. Each plot's SVG is also returned, for the page.
struct Files<'a> {
    outcome: &'a Outcome,
    /// With no folders, only the page is made.
    tables: Option<&'a Path>,
    plots: Option<&'a Path>,
}

impl Files<'_> {
    fn write_table(
        &self,
        name: &str,
        write: &dyn Fn(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(folder) = self.tables else { return Ok(()) };
        write_through(&File::create(folder.join(format!("{name}.csv")))?, write)
    }

    fn write_plot(&self, name: &str, svg: String) -> io::Result<String> {
        if let Some(folder) = self.plots {
            fs::write(folder.join(format!("{name}.svg")), &svg)?;
        }
        Ok(svg)
    }

    /// Writes the clusters' means as a table and, if the rows are images, as a picture.
    fn write_clusters(
        &self,
        method: &MethodResult,
        summary: &ClusterSummary,
    ) -> io::Result<Option<String>> {
        let name = format!("{}_means", stem(&method.name));
        self.write_table(&name, &|out| means(summary, self.outcome, out))?;
        let Some(shape) = self.outcome.data.summary.image else { return Ok(None) };
        self.write_plot(&name, figures::means(&method.name, summary, shape)).map(Some)
    }

    /// Writes the table of a tree's nodes, its diagram and its heat map.
    fn write_tree(
        &self,
        method: &MethodResult,
        tree: &Tree,
        of_row: &[u32],
    ) -> io::Result<TreeFigures> {
        let stem = stem(&method.name);
        self.write_table(&format!("{stem}_nodes"), &|out| {
            tree::nodes(method, self.outcome.escape, out)
        })?;
        let figures = tree::draw(method, tree, of_row, self.outcome).map_err(io::Error::other)?;
        self.write_plot(&format!("{stem}_diagram"), figures.diagram.clone())?;
        if let Some(heat_map) = &figures.heat_map {
            self.write_plot(&format!("{stem}_heat_map"), heat_map.clone())?;
        }
        Ok(figures)
    }

    /// Writes a finding's members, weights and any markers, and returns the ranking of its members.
    fn write_finding_tables(
        &self,
        numbered: NumberedFinding<'_>,
        found: &AssessedFinding,
    ) -> io::Result<Ranking> {
        let Outcome { data, exec, .. } = self.outcome;
        let stem = numbered.stem();
        let ranking = Ranking::new(&found.finding, data, found.finding.size, exec)
            .map_err(io::Error::other)?;
        // Of a streamed file, only the members in the sample are known here.
        let suffix = if data.streamed.is_some() { "sampled_members" } else { "members" };
        self.write_table(&format!("{stem}_{suffix}"), &|out| members(&ranking, self.outcome, out))?;
        self.write_table(&format!("{stem}_weights"), &|out| weights(found, self.outcome, out))?;
        if let Some(explanation) =
            found.finding.explanation.as_ref().filter(|own| !own.markers.is_empty())
        {
            let write = |out: &mut dyn Write| markers(&explanation.markers, self.outcome, out);
            self.write_table(&format!("{stem}_markers"), &write)?;
        }
        Ok(ranking)
    }

    /// Writes a finding's histogram and, if the rows are images, its pictures.
    fn write_finding_plots(
        &self,
        numbered: NumberedFinding<'_>,
        found: &AssessedFinding,
        ranking: &Ranking,
    ) -> io::Result<(String, Option<String>)> {
        let stem = numbered.stem();
        let histogram = figures::histogram(numbered, &ranking.scores, &self.outcome.label_groups);
        let histogram = self.write_plot(&format!("{stem}_histogram"), histogram)?;
        let pictures = match figures::pictures(numbered, found, self.outcome.data.summary.image) {
            Some(svg) => Some(self.write_plot(&format!("{stem}_pictures"), svg)?),
            None => None,
        };
        Ok((histogram, pictures))
    }

    /// Writes the scatter plot of a method's first two findings, and the chart of its convergence.
    /// Returns those that belong on the page.
    fn write_method_plots(
        &self,
        method: &MethodResult,
        trace: &[TracePoint],
    ) -> io::Result<Vec<String>> {
        let Outcome { data, label_groups, exec, .. } = self.outcome;
        let stem = stem(&method.name);
        let mut plots = Vec::new();
        let mut findings = method.numbered_findings();
        if let (Some(first), Some(second)) = (findings.next(), findings.next()) {
            let axes = [(&*first.title(), first.finding), (&*second.title(), second.finding)];
            let plot =
                ScatterPlot::new(axes, data, label_groups, exec).map_err(io::Error::other)?;
            let svg = figures::scatter([first, second], &plot);
            plots.push(self.write_plot(&format!("{stem}_scatter"), svg)?);
        }
        if let Some(svg) = figures::convergence(&method.name, trace) {
            let svg = self.write_plot(&format!("{stem}_convergence"), svg)?;
            if self.outcome.result.shows_measures() {
                plots.push(svg);
            }
        }
        Ok(plots)
    }
}

/// A line for each member, most extreme first: its row number, carried cells and score.
fn members(ranking: &Ranking, outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let data = &outcome.data;
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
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

/// A line for each column: its weight and, if the finding is explained, how the members differ in it.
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

/// A line for each marker, best first.
fn markers(markers: &[Marker], outcome: &Outcome, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    for marker in markers {
        csv.serialize(Marker { gene: escaped(&marker.gene, outcome.escape).into(), ..*marker })?;
    }
    csv.flush()
}

/// A line for each column, with its mean in each cluster.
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

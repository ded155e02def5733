//! Writes `report.html`, a single file that has no script and loads nothing. It opens with a
//! summary, and a part for each method follows.

mod finding;
mod html;
mod summary;
mod suspects;
mod tree;

pub use finding::{FindingSection, MOST_SECTIONS};
pub use tree::TreeFigures;

use self::html::{element, table};
use super::svg::escaped;
use crate::data::Dataset;
use crate::explain::{ClusterSummary, Suspects};
use crate::model::MethodResult;
use crate::result::RunResult;
use crate::text::{counted, thousands};

const STYLE: &str = include_str!("style.css");
/// For how many columns the table of clusters gives the means.
const CLUSTER_MEANS: usize = 8;

/// The report, as it is written. Each method's part is opened with `begin_method`, filled with
/// `clusters` and `finding`, and closed with `end_method`.
pub struct HtmlReport<'a> {
    title: &'a str,
    result: &'a RunResult,
    /// The short blocks beside the answer, each as its heading and its HTML.
    blocks: Vec<(&'static str, String)>,
    /// The diagram of the leading method's tree, which is a part of the answer.
    leading_tree: String,
    /// All that is below the summary.
    body: String,
}

impl<'a> HtmlReport<'a> {
    pub fn new(title: &'a str, result: &'a RunResult) -> Self {
        let blocks = summary::blocks(result);
        Self { title, result, blocks, leading_tree: String::new(), body: String::new() }
    }

    fn is_leading(&self, method: &MethodResult) -> bool {
        self.result.leading_method().is_some_and(|own| own.name == method.name)
    }

    /// Opens a method's part of the report. Only that of the summary's method starts unfolded.
    pub fn begin_method(&mut self, method: &MethodResult) {
        let is_leading = self.is_leading(method);
        self.body += &format!(
            "<details{open}><summary>{name} <span class='faint'>{outcome}</span></summary>\n",
            open = if is_leading { " open" } else { "" },
            name = element("h2", &format!("Method {}", method.name)),
            outcome = escaped(&method.outcome_in_words())
        );
        if !is_leading && let Some(sentence) = method.more_in_words() {
            self.body += &element("p", &sentence);
        }
    }

    /// Adds the table of a method's clusters. `pictures` is the SVG of their mean images.
    pub fn clusters(
        &mut self,
        method: &MethodResult,
        summary: &ClusterSummary,
        pictures: Option<&str>,
    ) {
        self.body += &format!(
            "<section><h3>The clusters</h3>{}\n{}{}</section>\n",
            element("p", &method.clusters_in_words()),
            pictures.unwrap_or_default(),
            table(summary.table(CLUSTER_MEANS).iter().map(Vec::as_slice))
        );
    }

    /// Adds a method's tree. `pictures` is the SVG of its leaves' mean images.
    pub fn tree(&mut self, method: &MethodResult, figures: &TreeFigures, pictures: Option<&str>) {
        if self.is_leading(method) {
            self.leading_tree = tree::diagram(figures);
        } else {
            self.body += &tree::diagram(figures);
        }
        self.body += pictures.unwrap_or_default();
        self.body += &tree::section(&method.tree_lines(), figures);
    }

    /// Adds a finding's section, if it deserves one.
    pub fn finding(&mut self, section: &FindingSection<'_>, data: &Dataset) {
        if finding::has_section(section.numbered) {
            self.body += &section.to_html(self.result.rows, data);
        }
    }

    /// Closes a method's part, with these SVG figures at its end.
    pub fn end_method(&mut self, figures: &[String]) {
        self.body += &format!("<div class='beside'>{}</div></details>\n", figures.concat());
    }

    /// Adds the suspects, at the top of the blocks and after the methods' parts so far.
    pub fn suspects(&mut self, suspects: &Suspects) {
        self.blocks.insert(0, ("Suspect rows", suspects::block(suspects, self.result)));
        self.body += &suspects::section(suspects, self.result);
    }

    /// Returns the text of the file.
    pub fn finish(self) -> String {
        let Self { title, result, blocks, leading_tree, body } = self;
        let mut rows = counted(result.rows, "row");
        if result.rows != result.input.rows {
            rows += &format!(" (of {})", thousands(result.input.rows));
        }
        let mut aside = String::new();
        for (heading, html) in blocks {
            aside += &format!("<div>{}{html}</div>\n", element("h2", heading));
        }
        format!(
            "<!doctype html>\n<html lang='en'><meta charset='utf-8'>\n\
             <meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <meta name='viewport' content='width=device-width'>\n{title}\n<style>{STYLE}</style>\n{heading}\n\
             <p class='faint'>{rows} and {columns}, searched by pursuit {version} with seed {seed}.</p>\n\
             <div class='opening'><div class='answer'>{answer}</div>\n<aside>{aside}</aside></div>\n\
             {body}</html>\n",
            title = element("title", &format!("pursuit: {title}")),
            heading = element("h1", &format!("Groups in {title}")),
            columns = counted(result.columns().len(), "column"),
            version = escaped(&result.version),
            seed = result.seed,
            answer = summary::answer(result) + &leading_tree,
        )
    }
}

//! Writes `report.html`, a single file that has no script and loads nothing.

use super::svg::escaped;
use crate::explain::ClusterSummary;
use crate::model::{MethodResult, NumberedFinding};
use crate::result::RunResult;
use crate::text::counted;
use crate::view::inspect::Members;

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:1080px;margin:2em auto;padding:0 1em;overflow-wrap:anywhere}
h1{font-size:1.6em;margin-bottom:.2em}h3{margin:0}summary{cursor:pointer;margin:.6em 0}summary h2{display:inline;font-size:1.25em}
section{border:1px solid #ddd;border-radius:8px;padding:1em 1.2em;margin:1em 0}p{margin:.4em 0}ul{padding-left:1.2em}
.beside{display:flex;flex-wrap:wrap;gap:0 1.5em;align-items:flex-start}.beside>*{flex:1 1 340px;min-width:0}.beside>svg{flex-grow:1.6}
svg{max-width:min(100%,640px);height:auto}.faint{color:#666}.heading{display:inline-block;width:4.6em}.table{overflow-x:auto}
table{border-collapse:collapse;font-variant-numeric:tabular-nums;margin:.5em 0;overflow-wrap:normal}
th,td{padding:.1em .7em;text-align:right;border-bottom:1px solid #eee}th:first-child,td:first-child{text-align:left;padding-left:0}
code,pre{background:#f4f4f4;border-radius:3px;padding:0 .25em;white-space:pre-wrap}";

/// For how many columns the table of clusters gives the means.
const CLUSTER_MEANS: usize = 8;

/// The report, as it is written. Each method's part is opened with `begin_method`, filled with
/// `clusters` and `finding`, and closed with `end_method`.
pub struct HtmlReport {
    html: String,
    /// The number of rows in the result.
    rows: usize,
    /// Whether only a sample of the file was held, so that only its members can be listed.
    is_sampled: bool,
    methods_begun: usize,
}

impl HtmlReport {
    /// Begins the report with the facts about the data and the warnings.
    pub fn new(title: &str, result: &RunResult) -> Self {
        let rows = counted(result.rows, "row");
        let columns = counted(result.columns().len(), "column");
        let mut facts = String::new();
        for fact in result.account().iter().map(String::as_str).chain(result.further_warnings()) {
            facts += &format!("<li>{}</li>\n", prose(fact));
        }
        let mut html = format!(
            "<!doctype html>\n<html lang='en'><meta charset='utf-8'>\n\
             <meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <meta name='viewport' content='width=device-width'>\n{title}\n<style>{STYLE}</style>\n{heading}\n\
             <p class='faint'>{rows} and {columns} searched by pursuit {version}, with seed {seed}. A finding gives every row a score, a weighted \
             sum of its columns; the members are the rows beyond a bound. SD is the rest's standard deviation, and p allows for the search.</p>\n\
             <ul class='faint'>{facts}</ul>\n",
            title = element("title", &format!("pursuit: {title}")),
            heading = element("h1", &format!("Groups in {title}")),
            version = escaped(&result.version),
            seed = result.seed,
        );
        if let Some(message) = result.nothing_found() {
            html += &format!("<p>{}</p>", element("b", message));
        }
        let is_sampled = result.rows_searched.is_some();
        Self { html, rows: result.rows, is_sampled, methods_begun: 0 }
    }

    /// Opens a method's part of the report. All parts but the first start folded.
    pub fn begin_method(&mut self, method: &MethodResult) {
        let open = if self.methods_begun == 0 { " open" } else { "" };
        let outcome = match method.state.failure() {
            Some(error) => error.to_string(),
            None => {
                let count = method.findings.iter().filter(|finding| finding.size > 0).count();
                format!("{} with members", counted(count, "finding"))
            }
        };
        self.html += &format!(
            "<details{open}><summary>{} <span class='faint'>{}</span></summary>\n",
            element("h2", &method.name),
            escaped(&outcome)
        );
        if let Some(sentence) = method.more_in_words() {
            self.html += &element("p", &sentence);
        }
        self.methods_begun += 1;
    }

    /// Adds the table of a method's clusters. `pictures` is the SVG of their mean images.
    pub fn clusters(
        &mut self,
        method: &MethodResult,
        summary: &ClusterSummary,
        pictures: Option<&str>,
    ) {
        self.html += &format!(
            "<section><h3>The clusters</h3>{}\n{}{}</section>\n",
            element("p", &method.clusters_in_words()),
            pictures.unwrap_or_default(),
            table(summary.table(CLUSTER_MEANS).iter().map(Vec::as_slice))
        );
    }

    /// Adds a finding's section. `histogram` and `pictures` are SVG.
    pub fn finding(
        &mut self,
        numbered: NumberedFinding<'_>,
        histogram: &str,
        pictures: Option<&str>,
        members: &Members,
    ) {
        let finding = numbered.finding;
        let mut title = numbered.title();
        if let Some(verdict) = finding.verdict() {
            title += &format!(": {verdict}");
        }
        let sentence = finding.sentence(self.rows);
        self.html += &format!("<section>{}{}\n", element("h3", &title), element("p", &sentence));
        for (kind, reason) in finding.reasons() {
            let heading = kind.heading();
            let reason = prose(&reason);
            self.html += &format!("<p><span class='faint heading'>{heading}</span> {reason}</p>\n");
        }

        // Of the findings without members, only a method's best is worth a plot.
        if finding.size > 0 || numbered.number == 1 {
            let beside = match (pictures, &finding.explanation) {
                (Some(pictures), _) => pictures.to_owned(),
                (None, Some(explanation)) => table(explanation.table().iter().map(|row| &row[..])),
                (None, None) => String::new(),
            };
            self.html += &format!("<div class='beside'>{histogram}{beside}</div>\n");
        }
        if !members.rows.is_empty() {
            let summary = element("summary", &self.members_heading(numbered, members.rows.len()));
            let mut rows = vec![&members.header[..]];
            rows.extend(members.rows.iter().map(|member| &member.cells[..]));
            self.html += &format!("<details>{summary}{}</details>", table(rows.into_iter()));
        }
        self.html += "</section>\n";
    }

    /// Closes a method's part, with these SVG figures at its end.
    pub fn end_method(&mut self, figures: &[String]) {
        self.html += &format!("<div class='beside'>{}</div></details>\n", figures.concat());
    }

    /// Returns the text of the file.
    pub fn finish(self) -> String {
        self.html + "</html>\n"
    }

    /// Says which members the table lists, and which file has the others.
    fn members_heading(&self, numbered: NumberedFinding<'_>, listed: usize) -> String {
        let stem = numbered.stem();
        if listed >= numbered.finding.size {
            "The members, most extreme first".into()
        } else if self.is_sampled {
            format!(
                "The {listed} most extreme members in the sample; findings/{stem}_sampled_members.csv \
                 has all in the sample, and scores.csv marks all in the file"
            )
        } else {
            format!("The {listed} most extreme members; findings/{stem}_members.csv has all")
        }
    }
}

/// An HTML element whose content is escaped text.
fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escaped(text))
}

/// Escapes the text, and sets names between backquotes as code if the backquotes pair up.
fn prose(text: &str) -> String {
    if !text.matches('`').count().is_multiple_of(2) {
        return escaped(text);
    }
    let mut html = String::new();
    for (index, part) in text.split('`').enumerate() {
        let is_quoted = index % 2 == 1;
        html += &if is_quoted { element("code", part) } else { escaped(part) };
    }
    html
}

/// An HTML table whose first row is the header.
fn table<'a>(rows: impl Iterator<Item = &'a [String]>) -> String {
    let mut html = String::from("<div class='table'><table>");
    for (index, cells) in rows.enumerate() {
        let cell_element = if index == 0 { "th" } else { "td" };
        html += "<tr>";
        for cell in cells {
            html += &element(cell_element, cell);
        }
        html += "</tr>\n";
    }
    html + "</table></div>"
}

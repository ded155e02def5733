//! `report.html`: one file with no script, which loads nothing.

use super::escaped;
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

pub struct Page {
    html: String,
    rows: usize,
    methods: usize,
}

fn tag(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escaped(text))
}

/// Names between backticks are set as code.
fn prose(text: &str) -> String {
    match text.matches('`').count() % 2 {
        0 => text
            .split('`')
            .enumerate()
            .map(|(n, part)| if n % 2 == 1 { tag("code", part) } else { escaped(part) })
            .collect(),
        _ => escaped(text),
    }
}

fn table<'a>(lines: impl Iterator<Item = &'a [String]>) -> String {
    let line = |(n, cells): (usize, &[String])| {
        let cells: String =
            cells.iter().map(|cell| tag(if n == 0 { "th" } else { "td" }, cell)).collect();
        format!("<tr>{cells}</tr>\n")
    };
    format!(
        "<div class='table'><table>{}</table></div>",
        lines.enumerate().map(line).collect::<String>()
    )
}

impl Page {
    pub fn new(title: &str, result: &RunResult) -> Self {
        let shape = format!(
            "{} and {} searched",
            counted(result.rows, "row"),
            counted(result.columns().len(), "column")
        );
        let warnings = result.further_warnings().map(str::to_owned);
        let facts: String = result
            .account()
            .into_iter()
            .chain(warnings)
            .map(|line| format!("<li>{}</li>\n", prose(&line)))
            .collect();
        let html = format!(
            "<!doctype html>\n<html lang='en'><meta charset='utf-8'>\n\
             <meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <meta name='viewport' content='width=device-width'>\n{}\n<style>{STYLE}</style>\n{}\n\
             <p class='faint'>{shape} by pursuit {}, with seed {}. A finding gives every row a score, a weighted \
             sum of its columns; the members are the rows beyond a bound. SD is the rest's standard deviation, and p allows for the search.</p>\n\
             <ul class='faint'>{facts}</ul>\n{}",
            tag("title", &format!("pursuit: {title}")),
            tag("h1", &format!("Groups in {title}")),
            escaped(&result.version),
            result.seed,
            result
                .nothing_found()
                .map(|words| format!("<p>{}</p>", tag("b", words)))
                .unwrap_or_default(),
        );
        Self { html, rows: result.rows, methods: 0 }
    }

    /// The first method is unfolded.
    pub fn begin_method(&mut self, method: &MethodResult) {
        let open = if self.methods == 0 { " open" } else { "" };
        let found = method.findings.iter().filter(|finding| finding.size > 0).count();
        let about = method
            .state
            .failure()
            .map(ToString::to_string)
            .unwrap_or_else(|| format!("{} with members", counted(found, "finding")));
        self.html += &format!(
            "<details{open}><summary>{} <span class='faint'>{}</span></summary>\n",
            tag("h2", &method.name),
            escaped(&about)
        );
        self.methods += 1;
    }

    pub fn clusters(
        &mut self,
        method: &MethodResult,
        cluster_summary: &ClusterSummary,
        pictures: Option<&str>,
    ) {
        const MEANS: usize = 8;
        self.html += &format!(
            "<section><h3>The clusters</h3>{}\n{}{}</section>\n",
            tag("p", &method.clusters_in_words()),
            pictures.unwrap_or_default(),
            table(cluster_summary.table(MEANS).iter().map(Vec::as_slice))
        );
    }

    pub fn end_method(&mut self, figures: &[String]) {
        self.html += &format!("<div class='beside'>{}</div></details>\n", figures.concat());
    }

    pub fn finding(
        &mut self,
        numbered: NumberedFinding<'_>,
        histogram: &str,
        pictures: Option<&str>,
        members: &Members,
    ) {
        let finding = numbered.finding;
        let title = [Some(numbered.title()), finding.verdict().map(|verdict| verdict.to_string())]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(": ");
        self.html +=
            &format!("<section>{}{}\n", tag("h3", &title), tag("p", &finding.sentence(self.rows)));
        for (heading, reason) in finding.reasons() {
            self.html += &format!(
                "<p><span class='faint heading'>{heading}</span> {}</p>\n",
                prose(&reason)
            );
        }
        let columns = finding
            .explanation
            .as_ref()
            .map(|explanation| table(explanation.table().iter().map(|cells| &cells[..])));
        let why = pictures.or(columns.as_deref()).unwrap_or_default();
        if finding.size > 0 || numbered.number == 1 {
            self.html += &format!("<div class='beside'>{histogram}{why}</div>\n");
        }
        if !members.rows.is_empty() {
            let lines = [&members.header[..]]
                .into_iter()
                .chain(members.rows.iter().map(|member| &member.cells[..]));
            let which = match members.rows.len() {
                shown if shown < finding.size => format!(
                    "The {shown} most extreme members; findings/{}_members.csv has all",
                    numbered.stem()
                ),
                _ => "The members, most extreme first".into(),
            };
            self.html += &format!("<details>{}{}</details>", tag("summary", &which), table(lines));
        }
        self.html += "</section>\n";
    }

    pub fn finish(self) -> String {
        self.html + "</html>\n"
    }
}

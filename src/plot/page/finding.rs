//! A finding's section of the report: its reasons, its leading columns, its scores and its members.

use super::html::{element, prose, table};
use crate::data::Dataset;
use crate::model::NumberedFinding;
use crate::plot::columns::members_against_the_rest;
use crate::plot::svg::escaped;
use crate::text::thousands;
use crate::view::ReasonKind;
use crate::view::inspect::Ranking;

/// This many findings of each method can have a section.
pub const MOST_SECTIONS: usize = 10;
/// This many columns are drawn, which is one row of a wide page.
const COLUMNS_DRAWN: usize = 4;
/// This many members show at once, and take about the height of the histogram beside them.
const MEMBERS_SHOWN: usize = 8;
/// This many show after a click.
const MEMBERS_LISTED: usize = 50;

/// All that a section shows of a finding. `histogram` and `pictures` are SVG.
pub struct FindingSection<'a> {
    pub numbered: NumberedFinding<'a>,
    pub ranking: &'a Ranking,
    pub histogram: String,
    pub pictures: Option<String>,
}

/// Of the findings without members, only a method's best is worth a look.
pub fn has_section(numbered: NumberedFinding<'_>) -> bool {
    numbered.number <= MOST_SECTIONS && (numbered.finding.size > 0 || numbered.number == 1)
}

impl FindingSection<'_> {
    /// The result has `rows` rows, of which `data` holds all or a sample.
    pub fn to_html(&self, rows: usize, data: &Dataset) -> String {
        let numbered = self.numbered;
        let mut title = numbered.title();
        if let Some(verdict) = numbered.finding.verdict() {
            title += &format!(": {verdict}");
        }
        format!(
            "<section id='{id}'>{title}{sentence}\n{reasons}{why}{markers}\
             <div class='beside'><div><h4>The score that finds them</h4>{histogram}</div>{members}</div>\
             </section>\n",
            id = escaped(&numbered.stem()),
            title = element("h3", &title),
            sentence = element("p", &numbered.finding.sentence(rows)),
            reasons = self.reasons(),
            why = self.pictures.clone().unwrap_or_else(|| self.columns(data)),
            markers = self.markers(),
            histogram = self.histogram,
            members = self.members(data),
        )
    }

    fn reasons(&self) -> String {
        let mut html = String::new();
        for (kind, reason) in self.numbered.finding.reasons() {
            let class = if kind == ReasonKind::Doubt { " class='doubt'" } else { "" };
            html += &format!("<dt>{}</dt><dd{class}>{}</dd>\n", kind.heading(), prose(&reason));
        }
        format!("<dl>{html}</dl>")
    }

    /// A figure for each leading column, under a sentence on how the members differ in it.
    fn columns(&self, data: &Dataset) -> String {
        let finding = self.numbered.finding;
        let Some(explanation) = &finding.explanation else { return String::new() };
        let columns = explanation.leading(COLUMNS_DRAWN);
        if columns.is_empty() {
            return String::new();
        }
        let plots = members_against_the_rest(finding, &columns, &self.ranking.scores, data);
        let mut figures = String::new();
        for (column, svg) in columns.iter().zip(plots) {
            let caption = prose(&explanation.difference_in_words(column));
            figures += &format!("<figure><figcaption>{caption}</figcaption>{svg}</figure>\n");
        }
        let mut key = String::from("Each half of a plot is scaled to its own tallest bar");
        if explanation.rule.is_some() {
            key += "; dashed lines are the rule's thresholds";
        }
        if let Some(remark) = explanation.combination_in_words() {
            key += &format!("; {remark}");
        }
        format!(
            "<h4>How they differ from the rest</h4><div class='columns'>{figures}</div>\
             <p class='faint'>{}.</p>\n",
            escaped(&key)
        )
    }

    /// The table of marker genes, if the data are counts.
    fn markers(&self) -> String {
        let explanation = self.numbered.finding.explanation.as_ref();
        let Some(explanation) = explanation.filter(|own| !own.markers.is_empty()) else {
            return String::new();
        };
        let lines = explanation.table();
        let note = format!(
            "The shares are of the cells that express the gene. `findings/{}_markers.csv` has the best {}.",
            self.numbered.stem(),
            explanation.markers.len()
        );
        let table = table(lines.iter().map(|cells| &cells[..]));
        format!("<h4>Markers</h4>{table}<p class='faint'>{}</p>\n", prose(&note))
    }

    /// The first members, then more of them behind a click, and the file that has them all.
    fn members(&self, data: &Dataset) -> String {
        let members = self.ranking.members(0..MEMBERS_LISTED, data);
        if members.rows.is_empty() {
            return String::new();
        }
        let mut lines = members.rows.iter().map(|member| &member.cells[..]);
        let header = || [&members.header[..]].into_iter();
        let mut html = element("h4", "The most extreme members");
        html += &table(header().chain(lines.by_ref().take(MEMBERS_SHOWN)));
        if lines.len() > 0 {
            let summary = element("summary", &format!("The next {}", lines.len()));
            html += &format!("<details>{summary}{}</details>", table(header().chain(lines)));
        }
        let stem = self.numbered.stem();
        let file = if data.streamed.is_some() {
            format!(
                "`findings/{stem}_sampled_members.csv` has all in the sample, and `scores.csv` \
                 marks all in the file."
            )
        } else {
            let size = thousands(self.numbered.finding.size);
            format!("`findings/{stem}_members.csv` has all {size}.")
        };
        format!("<div>{html}<p class='faint'>{}</p></div>", prose(&file))
    }
}

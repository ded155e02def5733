//! The suspect rows in the report: the worst few in its summary, and a longer list at its end.

use super::html::{element, list, prose};
use crate::explain::Suspects;
use crate::result::RunResult;
use crate::text::short;

const IN_THE_SUMMARY: usize = 3;
const IN_THE_SECTION: usize = 50;

/// The block of the summary.
pub fn block(suspects: &Suspects, result: &RunResult) -> String {
    let worst = suspects.rows.iter().take(IN_THE_SUMMARY);
    let mut html = element("p", &format!("{}.", suspects.headline(result)));
    html += &list(worst.map(|suspect| format!("{}: {}", suspect.name(), suspect.reason(result))));
    if suspects.rows.len() > IN_THE_SUMMARY {
        html += "<a href='#suspects'>More suspects</a>";
    }
    html
}

/// The section. It is empty if the summary has named them all.
pub fn section(suspects: &Suspects, result: &RunResult) -> String {
    if suspects.rows.len() <= IN_THE_SUMMARY {
        return String::new();
    }
    let mut rows = String::from("<tr><th>row</th><th>outlier_score</th><th>why</th></tr>\n");
    for suspect in suspects.rows.iter().take(IN_THE_SECTION) {
        let cells = [suspect.name(), short(suspect.score)].map(|cell| element("td", &cell));
        rows +=
            &format!("<tr>{}<td>{}</td></tr>\n", cells.concat(), prose(&suspect.reason(result)));
    }
    format!(
        "<section id='suspects'><h2>Suspect rows</h2><div class='table'><table>{rows}</table></div>\
         <p class='faint'><code>suspects.csv</code> has them all.</p></section>\n"
    )
}

//! The selected finding: its histogram, its bound, and who its members are.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::histogram::Histogram;
use super::page::Page;
use crate::job::ScoreHistogram;
use crate::text::{counted, percent, printable, thousands};
use crate::tui::theme::{FAINT, MARK};

pub fn draw(page: &mut Page<'_>, area: Rect) {
    let state = page.state;
    let selected = state
        .finding()
        .and_then(|(place, found)| Some((place, &found.finding, found.picture.as_ref()?)));
    let (Some((place, finding, picture)), Some(snapshot)) = (selected, &state.snapshot) else {
        let inner = page.border(area, &format!("Projection: {}", state.focus.method), "", false);
        return page.explain_absence(inner);
    };
    let gain = finding.metrics.gain.map(|gain| format!(", gain {gain:.2}")).unwrap_or_default();
    let mut title = format!("Projection: {} #{}", state.focus.method, place + 1);
    title.extend((title.len() + gain.len() + 4 <= area.width.into()).then_some(gain));
    let share = percent(finding.size, snapshot.result.rows);
    let verdict = finding.verdict().map(|verdict| format!("{verdict}: "));
    let members = match finding.is_noise() {
        true => "chance could give this".into(),
        false => format!("{} ({share})", counted(finding.size, "row")),
    };
    let mut caption = verdict.unwrap_or_default() + &members;
    let p = finding.p_in_short().map(|p| format!(", p {p}"));
    let stability = finding.stability.map(|stability| format!(", stable {stability:.2}"));
    for part in [finding.bounds_in_words().map(|bounds| format!(" {bounds}")), p, stability] {
        caption.extend(part.filter(|part| caption.len() + part.len() + 4 <= area.width.into()));
    }
    let inner = page.border(area, &title, &caption, false);

    // The classes that make up the group come first, in case not all fit.
    let mut order: Vec<_> = (0..snapshot.label_groups.len().min(picture.members.len())).collect();
    if order.len() > 2 {
        order.sort_by_key(|&stack| std::cmp::Reverse(picture.members[stack]));
    }
    let legend = page.legend(
        order.into_iter().map(|stack| (stack, snapshot.label_groups[stack].clone())),
        inner,
    );

    let doubts = finding.notes.iter().map(|note| {
        let text = crate::text::cut(&printable(&note.message), inner.width.saturating_sub(2));
        Line::from(Span::styled(format!(" {text}"), MARK))
    });
    let legend: Vec<_> = doubts.chain(legend).collect();

    let [top, chart, axis] =
        Layout::vertical([Length(legend.len() as u16), Fill(1), Length(1)]).areas(inner);
    (0..).zip(legend).for_each(|(row, line)| page.line(top, row, line));
    let histogram = Histogram { finding, picture, area: chart.inner(Margin::new(1, 0)) };
    let zoom = histogram.draw(page);
    histogram.label(page, axis.inner(Margin::new(1, 0)));

    let scale = if state.log_scale {
        Some("log scale".into())
    } else {
        zoom.map(|zoom| format!("bars ×{}", thousands(zoom as usize)))
    };
    let is_sketch = snapshot
        .result
        .methods
        .iter()
        .any(|method| method.name == state.focus.method && method.has_curved_clusters());
    let sketch = is_sketch.then(|| "only a sketch".into());
    for (row, note) in
        (0..).zip(majority(picture, &snapshot.label_groups).into_iter().chain(scale).chain(sketch))
    {
        page.line(
            histogram.area,
            row,
            Line::from(Span::styled(
                crate::text::cut(&note, (histogram.area.width / 2).max(14)),
                Style::reset().patch(FAINT),
            ))
            .right_aligned(),
        );
    }
}

/// The commonest label among the members, with its share of them.
pub fn majority(picture: &ScoreHistogram, label_groups: &[String]) -> Option<String> {
    let (count, name) = picture
        .members
        .iter()
        .zip(label_groups)
        .max_by_key(|(count, _)| **count)
        .filter(|(count, _)| **count > 0)?;
    let all: f64 = picture.members.iter().map(|&count| count as f64).sum();
    // "85% 0" would read as two figures.
    let name = if name.parse::<f64>().is_ok() { &format!("label {name}") } else { name };
    Some(format!("{:.0}% {}", 100.0 * *count as f64 / all, name))
}

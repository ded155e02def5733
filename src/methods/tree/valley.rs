//! Valleys in the density of some scores: between two given groups, or anywhere.

use crate::judge::binomial_log_ratio;
use crate::measures::median;
use crate::tuning::{MIN_COMMUNITY_ROWS, SLICE_NATS};

/// The widths of valley that are tried between two peaks, as shares of their distance.
const VALLEY_WIDTHS: [f64; 4] = [0.2, 0.35, 0.5, 0.7];
/// A valley slides from one peak to the other in this many steps.
const VALLEY_STEPS: usize = 16;
/// A peak is at least as wide as this share of that distance, so that no point mass proves much.
const MIN_PEAK_WIDTH: f64 = 0.125;

/// The widths of valley that are tried anywhere, as shares of the scores' range, and the number of
/// steps in which each slides by its own width.
const WINDOW_WIDTHS: [f64; 3] = [1.0 / 6.0, 1.0 / 16.0, 1.0 / 40.0];
const STEPS_PER_WINDOW: usize = 4;

/// Where a group's scores are densest.
#[derive(Clone, Copy)]
pub struct Peak {
    centre: f64,
    width: f64,
}

impl Peak {
    pub fn of(scores: &[f64], sd: f64) -> Self {
        Self { centre: median(&mut scores.to_vec()).unwrap_or(0.0), width: 2.0 * sd }
    }
}

/// The number of scores in an interval of some width.
#[derive(Clone, Copy)]
struct Window {
    count: f64,
    width: f64,
}

impl Window {
    fn new(sorted: &[f64], start: f64, width: f64) -> Self {
        let below = |limit: f64| sorted.partition_point(|&y| y < limit);
        Self { count: (below(start + width) - below(start)) as f64, width }
    }

    /// The log-likelihood ratio of its being less dense than both peaks, against a level density.
    fn nats_below(self, peaks: [Self; 2]) -> f64 {
        let against = |peak: Self| {
            if self.count / self.width < peak.count / peak.width {
                binomial_log_ratio(peak.count, self.count, peak.width / (peak.width + self.width))
            } else {
                0.0
            }
        };
        against(peaks[0]).min(against(peaks[1]))
    }
}

/// The nats of the deepest valley between a lower and an upper peak that is at least `min_width` wide.
pub fn valley_between(peaks: [Peak; 2], mut scores: Vec<f64>, min_width: f64) -> f64 {
    scores.sort_unstable_by(f64::total_cmp);
    let distance = peaks[1].centre - peaks[0].centre;
    if distance <= 0.0 {
        return 0.0;
    }
    let at_peaks = peaks.map(|Peak { centre, width }| {
        let width = width.max(MIN_PEAK_WIDTH * distance);
        Window::new(&scores, centre - width / 2.0, width)
    });
    let mut most: f64 = 0.0;
    let widths = VALLEY_WIDTHS.into_iter().map(|share| share * distance);
    for width in widths.filter(|&width| width >= min_width) {
        for step in 1..VALLEY_STEPS {
            let start = peaks[0].centre + (distance - width) * step as f64 / VALLEY_STEPS as f64;
            most = most.max(Window::new(&scores, start, width).nats_below(at_peaks));
        }
    }
    most
}

/// Cuts the scores at their deepest valley, and then each part likewise. Returns the positions of
/// each slice's scores, the lowest slice first.
pub fn slices(scores: &[f32]) -> Vec<Vec<usize>> {
    let mut order: Vec<_> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    let sorted: Vec<_> = order.iter().map(|&position| f64::from(scores[position])).collect();
    let mut slices = Vec::new();
    let all = 0..sorted.len();
    let mut pending = vec![all];
    while let Some(range) = pending.pop() {
        match deepest_valley(&sorted[range.clone()]).map(|below| range.start + below) {
            Some(cut) => pending.extend([cut..range.end, range.start..cut]),
            None => slices.push(order[range].to_vec()),
        }
    }
    slices
}

/// How many of the sorted scores lie below their deepest valley, if one is deep enough to try.
fn deepest_valley(sorted: &[f64]) -> Option<usize> {
    if sorted.len() < 2 * MIN_COMMUNITY_ROWS {
        return None;
    }
    // A few far rows could not be a group, and must not make every window wider than the groups.
    let low = sorted[MIN_COMMUNITY_ROWS / 2];
    let range = sorted[sorted.len() - 1 - MIN_COMMUNITY_ROWS / 2] - low;
    let mut deepest = None;
    let mut nats_to_beat = SLICE_NATS;
    for share in WINDOW_WIDTHS {
        let width = share * range;
        let step = width / STEPS_PER_WINDOW as f64;
        let centre = |place: usize| low + place as f64 * step;
        let places = (STEPS_PER_WINDOW as f64 / share) as usize;
        let windows: Vec<_> = (0..=places)
            .map(|place| Window::new(sorted, centre(place) - width / 2.0, width))
            .collect();
        let densest = |windows: &[Window]| Window {
            count: windows.iter().map(|own| own.count).fold(0.0, f64::max),
            width,
        };
        for place in 1..places {
            let nats =
                windows[place].nats_below([&windows[..place], &windows[place + 1..]].map(densest));
            let below = sorted.partition_point(|&y| y < centre(place));
            if nats > nats_to_beat && below.min(sorted.len() - below) >= MIN_COMMUNITY_ROWS {
                nats_to_beat = nats;
                deepest = Some(below);
            }
        }
    }
    deepest
}

//! What the tour shows at one moment.

use std::sync::Arc;

use super::plane::{Plane, direction_of};
use super::stop::TourStop;
use crate::measures::extent;
use crate::view::sample::RowSample;

/// The picture always reaches this many standard deviations from the mean, so that a cloud with no
/// far rows keeps its size as it turns.
const LEAST_REACH: f64 = 3.0;

/// The tour, with what the user has chosen for it.
#[derive(Clone, Default)]
pub struct Tour {
    /// This holds once the search is over. Until then the tour is paused when the search is.
    pub is_paused: bool,
    pub colours_labels: bool,
    /// How many times it has been through the findings.
    pub lap: usize,
    /// How many ticks it has rested at its stop.
    pub ticks_at_rest: usize,
    /// A column that the user has added to the axes.
    pub named_column: Option<String>,
    /// The position of the selected axis in [`Picture::axes`].
    pub selected_axis: usize,
    /// `None` until there is a sample and a finding.
    pub picture: Option<Picture>,
}

#[derive(Clone)]
pub struct Picture {
    pub sample: Arc<RowSample>,
    /// Where it is going, or has arrived.
    pub stop: Arc<TourStop>,
    pub is_turning: bool,
    /// Whether it has reached the stop's plane, and has not been turned away from it.
    pub is_at_stop: bool,
    plane: Plane,
}

impl Picture {
    /// A picture at its stop or, if it `makes_an_entrance`, on its way there from the plane of the
    /// first two columns.
    pub fn new(sample: Arc<RowSample>, stop: TourStop, makes_an_entrance: bool) -> Self {
        let first_columns = || {
            let mut columns = column_directions(&sample);
            Plane::spanned(&columns.next()?, &columns.next()?)
        };
        let start = makes_an_entrance.then(first_columns).flatten();
        Self {
            is_turning: start.is_some(),
            is_at_stop: start.is_none(),
            plane: start.unwrap_or_else(|| stop.plane.clone()),
            stop: Arc::new(stop),
            sample,
        }
    }

    /// Turns one tick's worth. While it `follows_search` it keeps its vertical axis, because the
    /// second finding of one step has little to do with that of the next.
    pub fn turn(&mut self, follows_search: bool) {
        self.is_turning = self.plane.turn_towards(&self.stop.plane, !follows_search);
        self.is_at_stop = !self.is_turning && !follows_search;
    }

    /// Turns a column into the picture by `angle`, or out of it if that is negative.
    pub fn turn_column(&mut self, column: usize, angle: f64) {
        self.is_turning = false;
        if let Some(direction) = direction_of(&self.sample.column(column)) {
            self.plane.turn_column(&direction, angle, column_directions(&self.sample));
            self.is_at_stop = false;
        }
    }

    /// The columns that are drawn as axes: the stop's own, and then `named`.
    pub fn axes(&self, named: Option<usize>) -> Vec<usize> {
        let mut columns = self.stop.columns.clone();
        if let Some(column) = named.filter(|column| !columns.contains(column)) {
            columns.push(column);
        }
        columns
    }

    /// A column's correlations with what lies across and up.
    pub fn correlations(&self, column: usize) -> [f64; 2] {
        let direction = direction_of(&self.sample.column(column));
        direction.map_or([0.0; 2], |direction| self.plane.correlations(&direction))
    }

    /// Each row's place in the unit square.
    pub fn points(&self) -> impl Iterator<Item = [f32; 2]> {
        let fractions = |axis: &[f32]| -> Vec<f32> {
            // An axis has length 1, so its standard deviation is 1 / √n.
            let reach = LEAST_REACH / (axis.len() as f64).sqrt();
            let (low, high) = extent(axis.iter().map(|&y| f64::from(y)).chain([-reach, reach]));
            axis.iter().map(|&y| ((f64::from(y) - low) / (high - low)) as f32).collect()
        };
        fractions(&self.plane.across).into_iter().zip(fractions(&self.plane.up)).map(Into::into)
    }
}

/// The direction of each column that varies.
fn column_directions(sample: &RowSample) -> impl Iterator<Item = Vec<f32>> {
    (0..sample.dims()).filter_map(|column| direction_of(&sample.column(column)))
}

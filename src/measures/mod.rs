//! Small statistical measures: summaries of scores, and how well scores and clusters match labels.

mod gain;
mod histogram;
mod matching;
mod normal;
mod order;
mod scatter;
mod ticks;

pub use gain::{Labelled, information_gain, two_fold_gain};
pub use histogram::Histogram;
pub use matching::{clustering_error, normalised_mutual_information};
pub use normal::{normal_below, normal_quantile};
pub use order::{extent, median, of_sort_key, quantile, ranking, rising, sort_key};
pub use scatter::Scatter;
pub use ticks::ticks;

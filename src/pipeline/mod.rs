//! The one way from a file's cells to the numbers that are scored.
//!
//! [`fit`] reads a file, chooses the columns' roles, and learns a [`Pipeline`]: what to fill in for
//! missing values, and which transforms to make. A block that has been read gets the pipeline's
//! [`Coding`], and [`Pipeline::apply`] takes it through the rest.
//! The search, the passes over a streamed file, `pursuit apply` and the library all get
//! their rows from that function, which is why they agree digit for digit.

mod advice;
mod advice_sample;
mod batches;
mod carried;
mod channels;
mod coding;
mod cofactor;
mod collect;
mod column_stats;
mod counts;
mod dates;
mod embedding;
mod examples;
mod expression;
mod filled_cells;
mod fit;
mod fit_categories;
mod fit_counts;
mod fit_gaussian;
mod fit_regression;
mod fit_transforms;
mod gaussian_model;
mod imputer;
mod missing;
mod new_rows;
mod normaliser;
mod open;
mod ranks;
mod raw_rows;
mod role;
mod roles;
mod row_noise;
mod sample;
mod scan;
mod sentinels;
mod settings;
mod steps;
mod summary;
mod totals;
mod transform;
mod transposed;
mod value_summary;
mod variable_genes;

pub use carried::{CarriedColumn, CarriedColumns, Levels};
pub use coding::{Categories, Coding};
pub use cofactor::FLOW_COFACTOR;
pub use counts::Normalisation;
pub use expression::Expression;
pub use filled_cells::FilledCells;
pub use fit::{Fitted, fit, fit_matrix, fit_synthetic};
pub use gaussian_model::GaussianModel;
pub use imputer::Imputer;
pub use new_rows::NewRows;
pub use role::ColumnRole;
pub use sentinels::Sentinels;
pub use settings::{Channels, DataSettings, Dig, DigAction, Sample, TransformKind};
pub use steps::Pipeline;
pub use summary::{Embedding, InputSummary, UnsearchedColumn};
pub use transform::{Operation, Transform};

//! A short run of CURE on any rows, for the methods that need a direction with two heaps along it.

use super::context::Context;
use super::cure::Cure;
use super::cure::settings::CureSettings;
use super::method::Method;
use super::settings::MethodSettings;
use crate::choice::OrAuto;
use crate::error::Result;
use crate::linalg::Matrix;
use crate::linalg::products::column;
use crate::prepare::{PrepareInput, PrepareSettings, Prepared, Rank, Scale};
use crate::table::{ColumnKind, Table};

/// Its starts and steps. By eye.
const STARTS: usize = 16;
const STEPS: usize = 60;

/// The direction that CURE reaches with its default settings but fewer starts and steps, unless all of
/// its fits collapse.
pub fn cure_direction(rows: Matrix, context: &Context<'_>) -> Result<Option<Vec<f32>>> {
    let table = Table::from_matrix(rows);
    let input = PrepareInput {
        table: &table,
        columns: &vec![String::new(); table.dims()],
        kind: ColumnKind::Measurements,
        unclipped_sds: &[],
        degrees_of_freedom: table.len() - 1,
    };
    let preparation =
        PrepareSettings { scale: Scale::Common, rank: Rank::Full, ..Default::default() };
    let prepared = Prepared::fit(input, preparation, &context.exec.unwatched())?;
    let cure =
        CureSettings { starts: OrAuto::Given(STARTS), steps: STEPS, ..CureSettings::default() };
    let settings = MethodSettings { cure, ..context.settings.clone() };
    let context = Context {
        prepared: &prepared,
        table: &table,
        column_kind: input.kind,
        settings: &settings,
        ..*context
    };
    let mut cure = Cure::start(&context)?;
    while cure.stop(&context).is_none() {
        cure.step(&context)?;
    }
    Ok(cure.status().leader.map(|leader| {
        let weights = prepared.weights(column(leader));
        weights.col_as_slice(0).iter().map(|&weight| weight as f32).collect()
    }))
}

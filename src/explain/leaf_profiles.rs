//! How the leaves of a tree differ in their leading columns, for a heat map.

use crate::data::Dataset;
use crate::measures::ranking;

/// No column is chosen for a leaf whose mean in it is nearer than this to the table's, in SD.
const MIN_DIFFERENCE: f64 = 0.1;

/// One column of the heat map.
pub struct ColumnProfile {
    pub name: String,
    /// Its standard deviation over all rows.
    pub sd: f64,
    /// Its mean in each cluster, in the file's units.
    pub means: Vec<f64>,
    /// How far each of those is from the mean of all rows, in SD.
    pub z_scores: Vec<f64>,
}

/// Up to `count` columns. Each cluster in turn chooses the one in which it differs most, then its
/// second, and so on, so that a small leaf is described as well as a large one. `order` lists the
/// clusters from the top of the map, and the columns follow the order of their farthest clusters.
pub fn leading_profiles(
    of_row: &[u32],
    order: &[usize],
    count: usize,
    data: &Dataset,
) -> Vec<ColumnProfile> {
    let profiles = all_profiles(of_row, order.len(), data);
    let distance = |column: usize, cluster: usize| profiles[column].z_scores[cluster].abs();
    let by_distance = |cluster: usize| {
        let distances: Vec<_> = (0..profiles.len()).map(|own| distance(own, cluster)).collect();
        let mut columns = ranking(&distances);
        columns.retain(|&column| distances[column] >= MIN_DIFFERENCE);
        columns
    };
    let wishes: Vec<_> = (0..order.len()).map(by_distance).collect();
    let mut chosen = Vec::new();
    for turn in 0..count {
        for &column in wishes.iter().filter_map(|columns| columns.get(turn)) {
            if chosen.len() < count && !chosen.contains(&column) {
                chosen.push(column);
            }
        }
    }
    chosen.sort_by_key(|&column| {
        let at = |place: &usize| distance(column, order[*place]);
        (0..order.len()).max_by(|a, b| at(a).total_cmp(&at(b)))
    });
    let mut profiles: Vec<_> = profiles.into_iter().map(Some).collect();
    chosen.into_iter().filter_map(|column| profiles[column].take()).collect()
}

/// The profile of every column. That of a constant one has no finite z-scores.
fn all_profiles(of_row: &[u32], clusters: usize, data: &Dataset) -> Vec<ColumnProfile> {
    let table = data.before_transforms();
    let mut sizes = vec![0.0; clusters];
    let mut sums = vec![vec![0.0; table.dims()]; clusters];
    let mut squares = vec![0.0; table.dims()];
    table.store.for_each_row(0..of_row.len(), |row, values| {
        let cluster = of_row[row] as usize;
        sizes[cluster] += 1.0;
        for (column, &value) in values.iter().enumerate() {
            sums[cluster][column] += f64::from(value);
            squares[column] += f64::from(value).powi(2);
        }
    });
    let profile = |(column, name): (usize, &String)| {
        let len = of_row.len() as f64;
        let mean = sums.iter().map(|own| own[column]).sum::<f64>() / len;
        let sd = (squares[column] / len - mean * mean).sqrt();
        let means = sums.iter().zip(&sizes).map(|(own, size)| own[column] / size);
        let (shift, unit) = (table.frame.shift[column], table.frame.unit[column]);
        ColumnProfile {
            name: name.clone(),
            sd: sd * unit,
            means: means.clone().map(|own| shift + unit * own).collect(),
            z_scores: means.map(|own| (own - mean) / sd).collect(),
        }
    };
    data.columns().iter().enumerate().map(profile).collect()
}

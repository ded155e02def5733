//! Describes each cluster of a clustering by its size, its labels and its mean.

use super::image::{Image, mean_images};
use crate::data::Dataset;
use crate::text::{printable, thousands, to_precision};

/// For how many columns a table of the clusters can give the means.
const MAX_RANKED_COLUMNS: usize = 40;
/// A column counts as constant if its variance is below this fraction of its mean square.
const MIN_RELATIVE_VARIANCE: f64 = 1e-9;

/// What is shown of a clustering.
#[derive(Debug)]
pub struct ClusterSummary {
    /// They are sorted by their commonest label, which puts the largest counts of the confusion
    /// table on its diagonal.
    pub clusters: Vec<ClusterProfile>,
    /// The names of the labels. This is empty if the rows have none.
    pub labels: Vec<String>,
    /// The columns in which the clusters differ most, best first. This is empty for images.
    ranked_columns: Vec<RankedColumn>,
}

/// The description of one cluster.
#[derive(Clone, Debug)]
pub struct ClusterProfile {
    /// The cluster's number in the clustering.
    pub number: usize,
    pub size: usize,
    /// The mean of each column, in the file's units.
    pub mean: Vec<f64>,
    /// How many of its rows have each label.
    pub label_counts: Vec<usize>,
}

/// A column, with how well it separates the clusters.
#[derive(Debug)]
struct RankedColumn {
    index: usize,
    name: String,
    /// The standard deviation over all rows. It decides how many digits of a mean are shown.
    sd: f64,
    /// The fraction of the column's variance that lies between the clusters.
    explained_variance: f64,
}

/// The totals over one cluster's rows.
#[derive(Clone)]
struct ClusterTotals {
    size: usize,
    /// The sum of each column's stored values.
    sums: Vec<f64>,
    label_counts: Vec<usize>,
}

impl ClusterSummary {
    /// `cluster_of_row` has an entry for each row of the table. `label_of_row` takes the same index,
    /// and gives an index into `labels`.
    pub fn new(
        cluster_of_row: &[u32],
        labels: &[String],
        label_of_row: impl Fn(usize) -> usize,
        data: &Dataset,
    ) -> Self {
        let table = data.before_transforms();
        let cluster_count = cluster_of_row.iter().max().map_or(0, |&last| last as usize + 1);
        let empty = ClusterTotals {
            size: 0,
            sums: vec![0.0; table.dims()],
            label_counts: vec![0; labels.len()],
        };
        let mut totals = vec![empty; cluster_count];
        let mut squares = vec![0.0; table.dims()];
        table.store.for_each_row(0..cluster_of_row.len(), |row, values| {
            let cluster = &mut totals[cluster_of_row[row] as usize];
            cluster.size += 1;
            if let Some(count) = cluster.label_counts.get_mut(label_of_row(row)) {
                *count += 1;
            }
            for ((sum, square), &x) in cluster.sums.iter_mut().zip(&mut squares).zip(values) {
                *sum += f64::from(x);
                *square += f64::from(x).powi(2);
            }
        });

        let is_image = data.summary.image.is_some();
        let ranked_columns =
            if is_image { Vec::new() } else { rank_columns(&totals, &squares, data) };

        let frame = &table.frame;
        let mut clusters = Vec::new();
        for (number, ClusterTotals { size, sums, label_counts }) in totals.into_iter().enumerate() {
            let column_mean = |j: usize| frame.shift[j] + frame.unit[j] * (sums[j] / size as f64);
            let mean = (0..sums.len()).map(column_mean).collect();
            clusters.push(ClusterProfile { number, size, mean, label_counts });
        }
        clusters.sort_by_key(ClusterProfile::commonest_label);
        Self { clusters, labels: labels.to_vec(), ranked_columns }
    }

    /// A table with a column of headings, and then a column for each cluster. Its lines give the
    /// cluster's number, its size, the count of each label, and up to `max_means` column means.
    pub fn table(&self, max_means: usize) -> Vec<Vec<String>> {
        let mut lines = Vec::new();
        let mut add_line = |heading: &str, cell: &dyn Fn(&ClusterProfile) -> String| {
            let mut line = vec![heading.to_owned()];
            line.extend(self.clusters.iter().map(cell));
            lines.push(line);
        };
        add_line("cluster", &|cluster| cluster.number.to_string());
        add_line("rows", &|cluster| thousands(cluster.size));
        for (label, name) in self.labels.iter().enumerate() {
            add_line(&format!("  {name}"), &|cluster| thousands(cluster.label_counts[label]));
        }
        for column in self.ranked_columns.iter().take(max_means) {
            let heading = format!("mean {}", column.name);
            add_line(&heading, &|cluster| to_precision(cluster.mean[column.index], column.sd));
        }
        lines
    }

    /// Each cluster's mean as a picture of this `size`, for rows that are images of this `shape`.
    pub fn pictures(&self, shape: [usize; 2], size: [usize; 2]) -> Vec<Image> {
        let mut means = Vec::new();
        for cluster in &self.clusters {
            means.push((format!("cluster {}", cluster.number), cluster.mean.clone()));
        }
        mean_images(means, shape, size)
    }
}

impl ClusterProfile {
    /// The index of the label that most of its rows have.
    pub fn commonest_label(&self) -> Option<usize> {
        (0..self.label_counts.len()).max_by_key(|&label| self.label_counts[label])
    }
}

/// Ranks the columns by a one-way analysis of variance. `squares` holds each column's sum of
/// squares over all rows.
fn rank_columns(clusters: &[ClusterTotals], squares: &[f64], data: &Dataset) -> Vec<RankedColumn> {
    let rows = clusters.iter().map(|cluster| cluster.size).sum::<usize>() as f64;
    let units = &data.before_transforms().frame.unit;
    let mut columns = Vec::new();
    for (index, &sum_of_squares) in squares.iter().enumerate() {
        let sum: f64 = clusters.iter().map(|cluster| cluster.sums[index]).sum();
        let correction = sum.powi(2) / rows;
        let cluster_terms =
            clusters.iter().map(|cluster| cluster.sums[index].powi(2) / cluster.size as f64);
        let between = cluster_terms.sum::<f64>() - correction;
        let total = sum_of_squares - correction;
        if total > MIN_RELATIVE_VARIANCE * sum_of_squares {
            columns.push(RankedColumn {
                index,
                name: printable(&data.columns()[index]),
                sd: (total / rows).sqrt() * units[index],
                explained_variance: between / total,
            });
        }
    }
    columns.sort_by(|a, b| b.explained_variance.total_cmp(&a.explained_variance));
    columns.truncate(MAX_RANKED_COLUMNS);
    columns
}

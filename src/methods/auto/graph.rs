//! The neighbour graph of `auto`'s sample. It proposes groups, and it measures and cuts the groups
//! of every other source.

use super::subgroups::subgroups;
use crate::error::Result;
use crate::judge::Occurrence;
use crate::linalg::Matrix;
use crate::methods::boundary::BoundaryFitter;
use crate::methods::clipped::ClippedColumns;
use crate::methods::context::Context;
use crate::methods::loadings::Loadings;
use crate::neighbours::{CohesionScorer, Communities, Isolation, graph_in_learned_metric};
use crate::table::TableRow;
use crate::tuning::{
    COMMUNITIES, EXTRA_RARE_ROWS, GAP_COHESION, GRAPH_RANK, LARGE_GROUP_SHARES, LARGE_GROUPS,
    MAX_RARE_SHARE, MIN_COMMUNITY_ROWS,
};

/// Scores that are closer than this differ by rounding alone, so no cut is put between them.
const ROUNDING: f32 = 1e-4;

/// A group that the graph proposes.
pub struct Community {
    pub nodes: Vec<usize>,
    /// A unit direction among the leading components, along which the nodes score highest.
    pub direction: Vec<f32>,
    /// The nodes' cohesion on the graph. A subgroup's gap raises it to at least `GAP_COHESION`.
    pub cohesion: f64,
    /// Whether the nodes lie beyond a gap within a large group.
    pub is_subgroup: bool,
}

pub struct SampleGraph {
    /// The row of the table that each node stands for.
    table_rows: Vec<TableRow>,
    /// The nodes' leading principal components, not whitened.
    components: Matrix,
    scorer: CohesionScorer,
    communities: Communities,
    fitter: BoundaryFitter,
    /// The node of the largest block of identical rows, if there is a block.
    block_node: Option<usize>,
}

impl SampleGraph {
    /// Identical rows would be each other's only neighbours, so they make a single node.
    pub fn new(sample: &[TableRow], loadings: &Loadings, context: &Context<'_>) -> Result<Self> {
        let repeats = context.facts.repeats(context.table);
        let block_row = repeats.largest_block.map(|block| block.first_row);
        let mut table_rows = sample.to_vec();
        table_rows.retain(|&row| {
            repeats.occurrences[row.0] == Occurrence::First && Some(row) != block_row
        });
        let block_node = block_row.map(|_| table_rows.len());
        table_rows.extend(block_row);
        if table_rows.is_empty() {
            table_rows.push(TableRow(0));
        }
        let axes = loadings.leading_axes(context.prepared.rank().min(GRAPH_RANK));
        let components = ClippedColumns::new(context).components(&table_rows, axes, context)?;
        let scorer = CohesionScorer::new(graph_in_learned_metric(&components, context.exec)?);

        let rank = components.dims();
        let white = table_rows.iter().flat_map(|row| &context.prepared.rows.row(row.0)[..rank]);
        let white = Matrix::new(white.copied().collect(), rank);
        let fitter = BoundaryFitter::new(&white, &context.prepared.variances());
        Ok(Self {
            table_rows,
            components,
            communities: Communities::new(&scorer),
            scorer,
            fitter,
            block_node,
        })
    }

    /// The most nodes that a rare group has.
    fn max_rare_size(&self) -> usize {
        let len = self.table_rows.len();
        ((MAX_RARE_SHARE * len as f64) as usize + EXTRA_RARE_ROWS).min(len / 2)
    }

    /// The small communities that stand apart best, and the largest block of identical rows.
    pub fn rare_groups(&self, context: &Context<'_>) -> Result<Vec<Community>> {
        let sizes = MIN_COMMUNITY_ROWS..=self.max_rare_size();
        let mut groups = self.communities.best(sizes, COMMUNITIES, Isolation::merit);
        groups.extend(self.block_node.map(|node| vec![node]));
        self.with_directions(groups, false, context)
    }

    /// The most cohesive large communities, followed by the rare clusters within them.
    pub fn large_groups_and_parts(&self, context: &Context<'_>) -> Result<Vec<Community>> {
        // One choice among all sizes would take a few unions of classes, and none of the classes.
        let [medium, large] =
            LARGE_GROUP_SHARES.map(|share| (share * self.table_rows.len() as f64) as usize);
        let best_of = |sizes| self.communities.best(sizes, LARGE_GROUPS, |own| own.cohesion);
        let groups =
            [best_of(self.max_rare_size() + 1..=medium), best_of(medium + 1..=large)].concat();
        let parts = context.exec.map(&groups, |group| {
            let mut parts = subgroups(&self.components.select(group), context)?;
            parts.retain(|part| part.len() <= self.max_rare_size());
            for node in parts.iter_mut().flatten() {
                *node = group[*node];
            }
            Ok(parts)
        })?;
        let mut communities = self.with_directions(groups, false, context)?;
        communities.extend(self.with_directions(parts.concat(), true, context)?);
        Ok(communities)
    }

    /// The nodes whose rows pass this test, if there are enough of them for a community.
    pub fn community_of(
        &self,
        is_member: impl Fn(TableRow) -> bool,
        context: &Context<'_>,
    ) -> Result<Option<Community>> {
        let nodes = self.nodes_where(is_member);
        if nodes.len() < MIN_COMMUNITY_ROWS {
            return Ok(None);
        }
        Ok(self.with_directions(vec![nodes], false, context)?.pop())
    }

    fn nodes_where(&self, is_member: impl Fn(TableRow) -> bool) -> Vec<usize> {
        (0..self.table_rows.len()).filter(|&node| is_member(self.table_rows[node])).collect()
    }

    fn with_directions(
        &self,
        groups: Vec<Vec<usize>>,
        is_subgroup: bool,
        context: &Context<'_>,
    ) -> Result<Vec<Community>> {
        context.exec.map(groups, |nodes| {
            let direction = self.fitter.normal(&nodes);
            let cohesion = self.scorer.isolation(&nodes).cohesion;
            let cohesion = if is_subgroup { cohesion.max(GAP_COHESION) } else { cohesion };
            Ok(Community { nodes, direction, cohesion, is_subgroup })
        })
    }

    /// The isolation of the nodes whose rows pass this test.
    pub fn isolation(&self, is_member: impl Fn(TableRow) -> bool) -> Isolation {
        self.scorer.isolation(&self.nodes_where(is_member))
    }

    /// The cut above which lies the rare group that stands apart best, among those of at least this
    /// share of the nodes. `scores` has an item for every row of the table.
    pub fn most_isolating_cut(&self, scores: &[f32], min_share: f64) -> Option<f64> {
        let min_size = min_share * self.table_rows.len() as f64;
        let top = self.top_nodes(scores, self.max_rare_size());
        let isolations = self.scorer.isolation_of_prefixes(&top).into_iter().zip(1..);
        let merits = isolations
            .map(|(own, size)| if f64::from(size) < min_size { 0.0 } else { own.merit() });
        self.best_cut(&top, merits, scores)
    }

    /// The cut above which the nodes are most nearly the community, by F1.
    pub fn cut_for(&self, community: &Community, scores: &[f32]) -> Option<f64> {
        let size = community.nodes.len();
        let mut is_in_community = vec![false; self.table_rows.len()];
        for &node in &community.nodes {
            is_in_community[node] = true;
        }
        let top = self.top_nodes(scores, 3 * size);
        let mut hits = 0;
        let f1 = top.iter().zip(1..).map(|(&node, taken)| {
            hits += usize::from(is_in_community[node]);
            (2 * hits) as f64 / (size + taken) as f64
        });
        self.best_cut(&top, f1, scores)
    }

    /// The `count` nodes of highest score and the one after them, highest first.
    fn top_nodes(&self, scores: &[f32], count: usize) -> Vec<usize> {
        let mut scored: Vec<_> = self.table_rows.iter().map(|row| scores[row.0]).zip(0..).collect();
        let falling = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0);
        if count + 1 < scored.len() {
            scored.select_nth_unstable_by(count + 1, falling);
            scored.truncate(count + 1);
        }
        scored.sort_unstable_by(falling);
        scored.into_iter().map(|(_, node)| node).collect()
    }

    /// The cut below the first 1, 2, 3, … of the `top` nodes, whichever has the highest of `values`.
    fn best_cut(
        &self,
        top: &[usize],
        values: impl Iterator<Item = f64>,
        scores: &[f32],
    ) -> Option<f64> {
        let score = |node: usize| scores[self.table_rows[node].0];
        let cuts = top.windows(2).map(|pair| (score(pair[0]), score(pair[1]))).zip(values);
        let ((above, below), _) = cuts
            .filter(|((above, below), _)| above - below > ROUNDING)
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(above.midpoint(below).into())
    }
}

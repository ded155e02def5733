//! The neighbour graph of `auto`'s sample, and the groups that it proposes.

use super::nodes::GraphNodes;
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
    COMMUNITIES, GAP_COHESION, GRAPH_RANK, LARGE_GROUP_SHARES, LARGE_GROUPS, MIN_COMMUNITY_ROWS,
};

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
    pub nodes: GraphNodes,
    /// The nodes' leading principal components, not whitened.
    components: Matrix,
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
            components,
            communities: Communities::new(&scorer),
            nodes: GraphNodes { table_rows: table_rows.into(), scorer: scorer.into() },
            fitter,
            block_node,
        })
    }

    /// The small communities that stand apart best, and the largest block of identical rows.
    pub fn rare_groups(&self, context: &Context<'_>) -> Result<Vec<Community>> {
        let sizes = MIN_COMMUNITY_ROWS..=self.nodes.max_rare_size();
        let mut groups = self.communities.best(sizes, COMMUNITIES, Isolation::merit);
        groups.extend(self.block_node.map(|node| vec![node]));
        self.with_directions(groups, false, context)
    }

    /// The most cohesive large communities, followed by the rare clusters within them.
    pub fn large_groups_and_parts(&self, context: &Context<'_>) -> Result<Vec<Community>> {
        // One choice among all sizes would take a few unions of classes, and none of the classes.
        let [medium, large] =
            LARGE_GROUP_SHARES.map(|share| (share * self.nodes.table_rows.len() as f64) as usize);
        let best_of = |sizes| self.communities.best(sizes, LARGE_GROUPS, |own| own.cohesion);
        let groups =
            [best_of(self.nodes.max_rare_size() + 1..=medium), best_of(medium + 1..=large)]
                .concat();
        let parts = context.exec.map(&groups, |group| {
            let mut parts = subgroups(&self.components.select(group), context)?;
            parts.retain(|part| part.len() <= self.nodes.max_rare_size());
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
        let nodes = self.nodes.nodes_where(is_member);
        if nodes.len() < MIN_COMMUNITY_ROWS {
            return Ok(None);
        }
        Ok(self.with_directions(vec![nodes], false, context)?.pop())
    }

    fn with_directions(
        &self,
        groups: Vec<Vec<usize>>,
        is_subgroup: bool,
        context: &Context<'_>,
    ) -> Result<Vec<Community>> {
        context.exec.map(groups, |nodes| {
            let direction = self.fitter.normal(&nodes);
            let cohesion = self.nodes.scorer.isolation(&nodes).cohesion;
            let cohesion = if is_subgroup { cohesion.max(GAP_COHESION) } else { cohesion };
            Ok(Community { nodes, direction, cohesion, is_subgroup })
        })
    }
}

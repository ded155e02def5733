//! Hierarchical clustering of a graph, by the Paris algorithm of Bonald, Charpentier, Galland and
//! Hollocou.
//!
//! It merges the two clusters a and b with the highest link(a, b) / (volume(a) · volume(b)), where
//! a cluster's volume is the weight of all its edges. So one tree holds the communities of every
//! resolution of modularity, and no step of it is random.

use std::ops::Range;

use super::graph::NeighbourGraph;

/// A forest of clusters. The first clusters are the graph's nodes, and every cluster comes before
/// its parent.
pub struct Dendrogram {
    /// The nodes, in an order that keeps those of each cluster together.
    order: Vec<usize>,
    /// Where each cluster's nodes are in `order`.
    spans: Vec<Range<usize>>,
    parents: Vec<Option<usize>>,
    /// For each cluster, the highest resolution of modularity at which its two parts are merged.
    resolutions: Vec<f64>,
}

/// Two clusters that were made one.
struct Merge {
    parts: [usize; 2],
    resolution: f64,
}

impl Dendrogram {
    pub fn new(graph: &NeighbourGraph) -> Self {
        let merges = Agglomeration::new(graph).merge_all();
        let len = graph.len();
        let mut sizes = vec![1; len];
        let mut parents = vec![None; len + merges.len()];
        let mut resolutions = vec![f64::INFINITY; len];
        for (cluster, &Merge { parts: [a, b], resolution }) in (len..).zip(&merges) {
            resolutions.push(resolution);
            sizes.push(sizes[a] + sizes[b]);
            parents[a] = Some(cluster);
            parents[b] = Some(cluster);
        }

        // Going down from the roots, each cluster takes the next free part of its parent's span.
        let mut spans = vec![0..0; sizes.len()];
        let mut next_free = vec![0; sizes.len()];
        let mut next_free_for_roots = 0;
        for cluster in (0..sizes.len()).rev() {
            let free = parents[cluster].map_or(&mut next_free_for_roots, |p| &mut next_free[p]);
            spans[cluster] = *free..*free + sizes[cluster];
            *free += sizes[cluster];
            next_free[cluster] = spans[cluster].start;
        }
        let mut order = vec![0; len];
        for node in 0..len {
            order[spans[node].start] = node;
        }
        Self { order, spans, parents, resolutions }
    }

    /// The number of clusters, single nodes included.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn nodes(&self, cluster: usize) -> &[usize] {
        &self.order[self.spans[cluster].clone()]
    }

    pub fn parent(&self, cluster: usize) -> Option<usize> {
        self.parents[cluster]
    }

    /// The clusters that are the communities at this resolution of modularity. They hold every node
    /// once.
    pub fn at_resolution(&self, resolution: f64) -> Vec<usize> {
        let mut is_whole = vec![false; self.len()];
        let mut communities = Vec::new();
        for cluster in (0..self.len()).rev() {
            let is_part = self.parents[cluster].is_some_and(|parent| is_whole[parent]);
            is_whole[cluster] = is_part || self.resolutions[cluster] >= resolution;
            if is_whole[cluster] && !is_part {
                communities.push(cluster);
            }
        }
        communities
    }

    /// The smallest cluster that holds both nodes. There is one if an edge joins them.
    pub fn smallest_common_cluster(&self, a: usize, b: usize) -> Option<usize> {
        let position = self.spans[b].start;
        let mut ancestors = std::iter::successors(Some(a), |&cluster| self.parents[cluster]);
        ancestors.find(|&cluster| self.spans[cluster].contains(&position))
    }
}

/// The clusters while they are being merged.
struct Agglomeration {
    /// Each cluster's edges, as a cluster and a weight. That cluster may have been merged since.
    edges: Vec<Vec<(usize, f64)>>,
    volumes: Vec<f64>,
    /// A cluster that each one has become part of, or the cluster itself if it has not been merged.
    merged_into: Vec<usize>,
    /// Scratch space for adding up edges. It is all zeros between uses.
    links: Vec<f64>,
}

impl Agglomeration {
    /// An edge is weighted by the Jaccard similarity of its two nodes' neighbourhoods, each of which
    /// includes the node itself.
    fn new(graph: &NeighbourGraph) -> Self {
        let len = graph.len();
        let mut edges = vec![Vec::new(); len];
        let mut marked_by = vec![usize::MAX; len];
        for node in 0..len {
            let neighbours = graph.neighbours(node);
            marked_by[node] = node;
            for neighbour in neighbours {
                marked_by[neighbour.node] = node;
            }
            for neighbour in neighbours {
                let theirs = graph.neighbours(neighbour.node).iter();
                let shared = 1 + theirs.filter(|other| marked_by[other.node] == node).count();
                let weight = shared as f64 / (2 * (neighbours.len() + 1) - shared) as f64;
                edges[node].push((neighbour.node, weight));
                edges[neighbour.node].push((node, weight));
            }
        }
        let volumes = edges.iter().map(|own| own.iter().map(|(_, weight)| weight).sum()).collect();
        Self { edges, volumes, merged_into: (0..len).collect(), links: vec![0.0; 2 * len] }
    }

    /// Follows a chain of nearest clusters until two are each other's nearest, and merges those.
    /// Returns the pairs in the order of their merging.
    fn merge_all(mut self) -> Vec<Merge> {
        let total_volume: f64 = self.volumes.iter().sum();
        let mut merges = Vec::new();
        let mut chain = Vec::new();
        let mut first = 0;
        while first < self.edges.len() {
            if self.merged_into[first] == first {
                chain.push(first);
            }
            while let Some(last) = chain.pop() {
                let Some((nearest, closeness)) = self.nearest(last) else { continue };
                // In exact arithmetic only the cluster before the last can be in the chain already.
                if let Some(position) = chain.iter().rposition(|&cluster| cluster == nearest) {
                    chain.truncate(position);
                    self.merge(last, nearest);
                    let resolution = closeness * total_volume / self.volumes[last];
                    merges.push(Merge { parts: [last, nearest], resolution });
                } else {
                    chain.extend([last, nearest]);
                }
            }
            first += 1;
        }
        merges
    }

    /// The cluster that this one would best merge with, if it has any edge to another, and their
    /// link over that cluster's volume. Its edges are brought up to date on the way, so that it has
    /// one for each cluster that it touches.
    fn nearest(&mut self, cluster: usize) -> Option<(usize, f64)> {
        let mut touched = Vec::new();
        for (other, weight) in std::mem::take(&mut self.edges[cluster]) {
            let other = self.current(other);
            if other != cluster {
                if self.links[other] == 0.0 {
                    touched.push(other);
                }
                self.links[other] += weight;
            }
        }
        let with_link = |other: usize| (other, std::mem::take(&mut self.links[other]));
        self.edges[cluster] = touched.into_iter().map(with_link).collect();
        let closeness = self.edges[cluster].iter().map(|&(b, link)| (b, link / self.volumes[b]));
        closeness.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)))
    }

    /// The unmerged cluster that this one is part of. The path to it is halved for the next call.
    fn current(&mut self, mut cluster: usize) -> usize {
        while self.merged_into[cluster] != cluster {
            self.merged_into[cluster] = self.merged_into[self.merged_into[cluster]];
            cluster = self.merged_into[cluster];
        }
        cluster
    }

    fn merge(&mut self, a: usize, b: usize) {
        let merged = self.edges.len();
        let mut edges = std::mem::take(&mut self.edges[a]);
        edges.extend(std::mem::take(&mut self.edges[b]));
        self.edges.push(edges);
        self.volumes.push(self.volumes[a] + self.volumes[b]);
        self.merged_into[a] = merged;
        self.merged_into[b] = merged;
        self.merged_into.push(merged);
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::exec::{Exec, stream};
    use crate::linalg::Matrix;

    #[test]
    fn each_blob_is_a_cluster_and_every_cluster_lies_within_its_parent() {
        for seed in 0..5 {
            let blob_of = |row: usize| [0, 0, 0, 1, 1, 2][row % 6];
            let mut random = stream(seed, "test", 0);
            let cells =
                (0..2 * 120).map(|cell| 3.0 * blob_of(cell / 2) as f32 + random.random::<f32>());
            let rows = Matrix::new(cells.collect(), 2);
            let graph = NeighbourGraph::new(&rows, 10, &Exec::new(Some(1)).unwrap()).unwrap();
            let tree = Dendrogram::new(&graph);

            let mut roots = Vec::new();
            for cluster in 0..tree.len() {
                let mut nodes = tree.nodes(cluster).to_vec();
                nodes.sort_unstable();
                match tree.parent(cluster) {
                    Some(parent) => assert!(nodes.iter().all(|n| tree.nodes(parent).contains(n))),
                    None => roots.push(nodes),
                }
            }
            roots.sort();
            let blobs = [0, 1, 2]
                .map(|blob| (0..120).filter(|&row| blob_of(row) == blob).collect::<Vec<_>>());
            assert_eq!(roots, blobs);
        }
    }
}

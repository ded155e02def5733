//! Cuts a graph into many small communities, and says which of them touch.

use std::collections::BTreeMap;

use super::dendrogram::Dendrogram;
use super::graph::NeighbourGraph;

/// A partition of a graph's nodes.
pub struct Pieces {
    /// The nodes of each piece.
    pub nodes: Vec<Vec<usize>>,
    /// For each piece, the others that share an edge with it, those with the most edges first.
    pub touching: Vec<Vec<usize>>,
}

impl Pieces {
    /// The communities at this resolution of modularity. One with fewer than `min_size` nodes joins
    /// the piece that most of its edges lead to.
    pub fn new(graph: &NeighbourGraph, resolution: f64, min_size: usize) -> Self {
        let dendrogram = Dendrogram::new(graph);
        let communities = dendrogram.at_resolution(resolution).into_iter();
        let mut nodes: Vec<_> = communities.map(|own| dendrogram.nodes(own).to_vec()).collect();
        nodes.sort_by_key(Vec::len);

        let mut piece_of = piece_of_each_node(&nodes, graph.len());
        for piece in 0..nodes.len() {
            if nodes[piece].len() >= min_size {
                continue;
            }
            let mut counts = BTreeMap::new();
            for neighbour in nodes[piece].iter().flat_map(|&node| graph.neighbours(node)) {
                *counts.entry(piece_of[neighbour.node]).or_insert(0) += 1;
            }
            if let Some(&host) = by_falling_count(counts, piece).first() {
                for node in std::mem::take(&mut nodes[piece]) {
                    piece_of[node] = host;
                    nodes[host].push(node);
                }
            }
        }
        nodes.retain(|own| !own.is_empty());

        let piece_of = piece_of_each_node(&nodes, graph.len());
        let mut counts = vec![BTreeMap::new(); nodes.len()];
        for (node, &piece) in piece_of.iter().enumerate() {
            for neighbour in graph.neighbours(node) {
                let other = piece_of[neighbour.node];
                *counts[piece].entry(other).or_insert(0) += 1;
                *counts[other].entry(piece).or_insert(0) += 1;
            }
        }
        let touching = counts.into_iter().zip(0..).map(|(own, piece)| by_falling_count(own, piece));
        Self { nodes, touching: touching.collect() }
    }
}

fn piece_of_each_node(pieces: &[Vec<usize>], len: usize) -> Vec<usize> {
    let mut piece_of = vec![0; len];
    for (piece, nodes) in pieces.iter().enumerate() {
        for &node in nodes {
            piece_of[node] = piece;
        }
    }
    piece_of
}

/// The pieces other than `own`, the one with the most edges first.
fn by_falling_count(counts: BTreeMap<usize, usize>, own: usize) -> Vec<usize> {
    let mut pieces: Vec<_> = counts.keys().copied().filter(|&piece| piece != own).collect();
    pieces.sort_by_key(|piece| std::cmp::Reverse(counts[piece]));
    pieces
}

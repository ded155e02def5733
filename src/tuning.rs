//! The constants of `auto`, `truncated` and `tree` that were tuned, each with what it does and where it
//! comes from. Limits on memory, and tolerances for rounding, stand beside the code that they serve.
//!
//! The origins are:
//!
//! - *real tables*: the best of a few values on the design tables of `benches/run groups` and
//!   `benches/run tables`, and on other public tables. Nearby values change the figures by about
//!   0.02, as does leaving out a tenth of the rows.
//! - *planted models*: `benches/run planted`.
//! - *wide tables*: the models of `benches/run wide`, at seeds that the benchmark does not use.
//! - *by eye*: chosen once, and then only checked, on those benchmarks and `benches/run ugly`.
//!
//! docs/auto.md shows what each stage and term is worth.

// The sample.

/// Its rows at an effort of 1. More would hold more of a rare group, but the graph's time grows as
/// their square. Planted models.
pub const SAMPLE_ROWS: f64 = 8000.0;
/// Its fewest rows at any effort, in all and for each component. An ascent on fewer would mostly
/// fit noise. Planted models.
pub const MIN_SAMPLE_ROWS: usize = 2000;
pub const MIN_SAMPLE_ROWS_PER_COMPONENT: usize = 16;
/// A table with this many rows for each of the sample's has its directions ranked on the sample. With
/// fewer, measuring all of them on all rows takes little longer. By eye.
pub const MIN_ROWS_PER_SCREENED_ROW: usize = 4;
/// Besides one for each finding, this many more of the sample's findings are then measured on all rows,
/// and so is this much of its best noise. By eye.
pub const SPARE_WINNERS: usize = 2;
pub const NOISY_WINNERS: usize = 3;

// The neighbour graph.

/// It is built on this many leading components, of standardised values that are clipped to ± this.
/// Both are usual for single cells, and no other value did better on real tables.
pub const GRAPH_RANK: usize = 50;
pub const GRAPH_CLIP: f64 = 10.0;
/// The neighbours of each row. Real tables, among 7 to 24.
pub const NEIGHBOURS: usize = 15;
/// The distance is learned from this many neighbours of each row, with a ridge of this many times
/// their mean variance. Real tables, among ridges from 0.1 to 3.
pub const METRIC_NEIGHBOURS: usize = 5;
pub const METRIC_RIDGE: f64 = 1.0;

// Its communities.

/// A rare community has from this many rows to this share of them. By eye.
pub const MIN_COMMUNITY_ROWS: usize = 6;
pub const MAX_RARE_SHARE: f64 = 0.08;
/// It may have this many rows more, so that a small table has rare communities too. By eye.
pub const EXTRA_RARE_ROWS: usize = 10;
/// Large communities are chosen in two ranges of size: up to the first of these shares of the rows,
/// and from there to the second. A yet larger one is found as the rest of a smaller one. By eye.
pub const LARGE_GROUP_SHARES: [f64; 2] = [0.3, 0.6];
/// A community is skipped if more than this share of it is in better ones. By eye.
pub const MAX_COMMUNITY_OVERLAP: f64 = 0.3;
/// How many rare communities are proposed, and how many large ones of each range of sizes. They are
/// enough for ten findings, and each costs passes over all rows. By eye.
pub const COMMUNITIES: usize = 16;
pub const LARGE_GROUPS: usize = 5;
/// The search within a large group has this many starts, a component for so many rows, and this
/// ridge, in variances of a column. By eye.
pub const SUBGROUP_STARTS: usize = 32;
pub const ROWS_PER_SUBGROUP_COMPONENT: usize = 8;
pub const SUBGROUP_RIDGE: f64 = 1e-4;
/// The cost of a row within the margin of a community's boundary. Real tables, among 0.01 to 1.
pub const BOUNDARY_COST: f64 = 0.3;

// The ascents, and the other sources of directions.

/// The ranks that are searched besides the full one. A group among the leading components can be
/// found, and proved, on far fewer rows at a low rank. The lowest ones find the main divisions of
/// 600 Fashion-MNIST images; 32 and 128 added nothing on real tables.
pub const LOWER_RANKS: [usize; 5] = [2, 4, 8, 16, 64];
/// The starts of the short ascents for rare groups, balanced groups and sparse signals. More are
/// likelier to include a member, and the time grows in proportion. Planted models.
pub const SHORT_STARTS: [f64; 3] = [75.0, 27.0, 11.0];
/// The most starts of the long ascents, in the same order, and the multiplications that each may
/// spend. More find a group on fewer rows, and take longer when there is none. Planted models.
pub const LONG_STARTS: [f64; 3] = [379.0, 91.0, 379.0];
pub const LONG_WORK: [f64; 3] = [6.4e10, 1.6e10, 10.8e10];
/// The fewest and the most large steps of a long ascent, whatever they cost. Planted models.
pub const LONG_STEPS: [f64; 2] = [30.0, 400.0];
/// A space of few dimensions is soon explored, so a long ascent has at most this many starts and
/// steps for each component, and is left out up to this rank. Planted models.
pub const STARTS_PER_COMPONENT: f64 = 4.0;
pub const STEPS_PER_COMPONENT: f64 = 2.0;
pub const MAX_RANK_WITHOUT_LONG_ASCENTS: usize = 8;
/// The long ascents are skipped once there are this many findings. That saves most of the time on a
/// table with plenty of structure, and may miss a further, faint group. By eye.
pub const ENOUGH_FINDINGS: usize = 5;
/// The long ascent for rare groups comes after a guided one, which has this share of its steps. Planted
/// models: with the guided one alone, fewer groups were found in very few rows.
pub const GUIDED_SHARE: f64 = 0.5;
/// The guided ascent is pulled towards the direction of the rows' skew, and along the
/// directions that their third moments share, by up to these multiples of √(rank / rows). The weakest
/// start has this share of that pull. Planted models with noise 0.6, at seeds that the benchmark does not
/// use: a third less does nearly as well, and at twice as much no start gets away from the pull.
pub const SKEW_PULL: f64 = 0.45;
pub const THIRD_MOMENT_PULL: f64 = 0.55;
pub const WEAKEST_PULL: f32 = 0.25;
/// A large step's size is this times √(rows / rank), within the limits of its `Objective`. The local
/// maxima that noise makes flatten as √(rank / rows), and the step must be too large to settle on
/// them. Planted models, as are those limits.
pub const ETA_FACTOR: f64 = 1.5;
/// Two starts are merged if the cosine between them is above this, and an unpolished direction is
/// dropped if a polished group's is. A lower value saves time, and risks a group. Planted models.
pub const MERGE_COSINE: f32 = 0.9;
/// FastICA runs on at most this many components, since its time grows as their square. By eye.
pub const MAX_ICA_RANK: usize = 64;
/// How many principal components are tried as directions. By eye.
pub const PRINCIPAL_AXES: usize = 8;
/// How many of the rows with the largest norms are tried as directions. By eye.
pub const FARTHEST_ROWS: usize = 6;

// Interest.

/// A set's rarity is the product of its smallness and the sparseness of its place, to these powers.
/// Real tables.
pub const SMALLNESS_POWER: f64 = 0.04;
pub const SPARSENESS_POWER: f64 = 0.12;
/// The graph sees no group in a set of less cohesion than this: most edges into it are from outside.
pub const MIN_COHESION: f64 = 0.5;
/// A score of this negentropy, in nats, counts as half of that cohesion. It is about that of a tenth
/// of the rows at 3.5 SD. By eye.
pub const TYPICAL_NEGENTROPY: f64 = 0.1;
/// The cohesion that a proved gap counts as. It must outrank the tails of ugly columns, and on real
/// tables a higher value gave the rare classes' places to large ones.
pub const GAP_COHESION: f64 = 0.9;
/// A set of more than this share is large, and a large one's gap counts for less by this power of
/// its size. Real tables.
pub const LARGE_SHARE: f64 = 0.06;
pub const LARGE_GROUP_POWER: f64 = 0.1;
/// Members are far out beyond this many SD, which Gaussian rows hardly reach. They gain by this
/// power of their distance, up to twice as far. Real tables.
pub const MAX_ORDINARY_DISTANCE: f64 = 3.0;
pub const DISTANCE_POWER: f64 = 0.1;
/// What the heaviest possible tail adds. Real tables, among 0 to 0.5.
pub const HEAVY_TAIL_WEIGHT: f64 = 0.1;
/// A direction whose best cut takes under half this share of the rows is also cut to take at least
/// this share. By eye.
pub const BROAD_TAIL_SHARE: f64 = 0.04;

// The list.

/// Two findings are the same if they share more than this part of their members, and a group is a
/// piece of earlier ones if they hold more than this part of it. Real tables.
pub const MAX_SHARED_MEMBERS: f64 = 0.5;
/// The first limit for two proved groups, which may be a class and its half. By eye.
pub const MAX_SHARED_BY_PROVED: f64 = 2.0 / 3.0;
/// The second limit for a tail. Real tables.
pub const MAX_TAKEN_BY_TAIL: f64 = 0.8;
/// A union of two groups is dropped if it is within this share of the rows, and the cosine between
/// the groups is under this. By eye.
pub const MAX_UNION_SHARE: f64 = 0.25;
pub const MAX_UNRELATED_COSINE: f64 = 0.3;
/// With `auto.split_nested`, a finding is split if another makes up such a share of it, and a flat
/// boundary gives the rest with this F1. By eye.
pub const NESTED_SHARES: std::ops::Range<f64> = 0.25..0.75;
pub const MIN_REST_F1: f64 = 2.0 / 3.0;
/// A tail of less interest than this is not listed. It is the highest value that cost nothing on
/// real tables.
pub const MIN_INTEREST: f64 = 0.5;
/// A tail takes the place of outliers within it if it has this many times their evidence. A broader cut
/// of their own direction has about the same. By eye.
pub const WIDER_TAIL_EVIDENCE: f64 = 1.5;
/// A tail of this interest is strong, and is counted if the list has no room for it. By eye.
pub const STRONG_INTEREST: f64 = 0.8;
/// A community of this cohesion, at this rank or above, shows that the table has more to it than
/// its clear groups. By eye.
pub const STRIKING_COHESION: f64 = 0.85;
pub const MIN_STRIKING_RANK: usize = 6;

// What is plain, and what is more than the columns' shapes.

/// Codes and spikes make a group if they give more than this share of its lead. By eye.
pub const MAX_PLAIN_SHARE: f64 = 1.0 / 3.0;
/// Its gap must then be this many of their steps wide. A level of a one-hot set makes a gap of two
/// steps, since one column falls as another rises, so it is a little above 2.
pub const GAP_STEPS: f64 = 2.25;
/// A score exceeds the twin if their counts differ by this ratio, with a log-likelihood ratio of
/// this much, and this much more for each component that was searched. By eye.
pub const TWIN_SHARE_RATIO: f64 = 1.5;
pub const TWIN_NATS: f64 = 8.0;
pub const TWIN_NATS_PER_COMPONENT: f64 = 0.5;
/// It also does if its typical member is this many times as far out as any row of the twin. By eye.
pub const TWIN_DISTANCE_RATIO: f64 = 1.5;

// The truncated ascent.

/// A principal component is a common factor if its variance is this many times the largest that
/// independent columns give, and it is spread over this many columns or a quarter of all. Up to
/// this many are removed. Wide tables, and by eye.
pub const FACTOR_VARIANCE_RATIO: f64 = 2.0;
pub const MIN_FACTOR_COLUMNS: f64 = 16.0;
pub const MOST_FACTORS: usize = 32;
/// Standardised values are clipped to ± this, or one far cell would lead each start. Wide tables.
pub const COLUMN_CLIP: f32 = 3.0;
/// The numbers of columns that are climbed with at once, and the most steps. Wide tables.
pub const COLUMN_COUNTS: [usize; 3] = [4, 8, 16];
pub const TRUNCATED_STEPS: usize = 10;
/// The first step starts from as many ends of columns as this many operations allow, which takes a
/// few seconds. By eye.
pub const FIRST_STEP_WORK: f64 = 2.5e11;
/// The first step keeps this share of its column's usual weight, so that the columns which join it
/// count too. Wide tables.
pub const FIRST_STEP_INERTIA: f64 = 0.4;
/// How many starts of each size are kept after each step. The last number holds from then on.
/// Wide tables.
pub const SURVIVORS: [usize; 4] = [512, 128, 64, 32];
/// A group differs in at most this many columns. One in more shows in the principal components.
/// By eye.
pub const MOST_GROUP_COLUMNS: usize = 24;
/// Up to this many columns stand in for the factors, until what is left of those has this share of
/// the variance of the group's own columns. Wide tables.
pub const MOST_STAND_INS: usize = 16;
pub const MAX_FACTOR_SHARE: f64 = 0.03;
/// Ranks show more than correlations give if the evidence of their normal scores is this share of
/// what the choice of columns costs. On wide tables planted groups have about 1.1, or from 0.6 in
/// skewed columns, and the significant tails of correlated columns have about 0.
pub const MIN_COPULA_SHARE: f64 = 0.55;
/// `auto` runs the truncated ascent from this many columns on, and measures this many of its groups.
/// By eye.
pub const MIN_COLUMNS_TO_TRUNCATE: usize = 32;
pub const COLUMN_GROUPS: usize = 12;
/// Its ranks add to a group's interest only if the graph's components hold less than this share of
/// its score's variance. Real tables, and wide ones.
pub const MAX_SHARE_ON_GRAPH: f64 = 0.5;

// Simpler directions.

/// A finding is given a direction on up to this many columns, and on no more than half of all, if
/// that keeps this Jaccard similarity of its members and this share of their separation. By eye, and
/// planted models: at 0.95 of the separation, a dense direction lost half of its columns.
pub const MOST_SIMPLER_COLUMNS: usize = 16;
pub const SIMPLER_JACCARD: f64 = 0.95;
pub const SIMPLER_SEPARATION: f64 = 0.99;

// The tree. "Design tables" are the real tables of `benches/run tree FOLDER design`, and "design
// models" its noise and stretched clusters at seeds that the benchmark does not use.

/// The root is searched on up to this many rows, and any other node on up to this many. By eye, for
/// time.
pub const ROOT_ROWS: usize = 8000;
pub const NODE_ROWS: usize = 4000;
/// The graph is cut into pieces at this resolution of modularity. Design tables, among 8 to 64.
pub const PIECE_RESOLUTION: f64 = 16.0;
/// Each piece is at first compared with this many of those that it touches. Design tables.
pub const PIECE_NEIGHBOURS: usize = 5;
/// Directions are sought among at most this many components, with this many rows for each. The
/// default planted model needs as much.
pub const MAX_NODE_RANK: usize = 400;
pub const ROWS_PER_NODE_COMPONENT: usize = 4;
/// The ascent has a start for each component, and a large step for every few, within these limits.
/// By eye.
pub const NODE_STARTS: [usize; 2] = [48, 192];
pub const NODE_STEPS: [usize; 2] = [30, 100];
pub const COMPONENTS_PER_NODE_STEP: usize = 3;
/// A direction's scores are cut into pieces at valleys of this many nats. By eye.
pub const SLICE_NATS: f64 = 4.0;

/// The covariance within groups gets a ridge of this share of its mean variance, and this much more
/// times components / rows. Design tables, on which a third or three times as much does as well.
pub const WITHIN_RIDGE: f64 = 0.1;
pub const RIDGE_PER_COMPONENT: f64 = 0.3;
/// Two groups stay apart from this separation on. Design tables, among 1.4 to 2. It is just above
/// that of the halves of a uniform distribution.
pub const MIN_SEPARATION: f64 = 1.8;
/// They need this much more unless two Gaussians gain this many nats over one. Design models: with
/// a handicap of 0.5, a Gaussian cluster's tail was now and then a leaf.
pub const GAUSSIAN_HANDICAP: f64 = 0.75;
pub const MIN_GAIN: f64 = 8.0;

/// The nats of a valley that prove groups of the graph, and groups along a direction that was searched
/// for. Noise seldom had over 3 on the graph, and design tables with classes apart had over 10.
pub const VALLEY_ON_GRAPH: f64 = 6.0;
pub const VALLEY_ON_DIRECTION: f64 = 14.0;
/// The clearance that proves groups, which is that of a Gaussian's halves. It needs a gain of
/// `MIN_GAIN` and this much for each component. Design tables and models, and `penguins.csv`.
pub const MIN_CLEARANCE: f64 = 1.3;
pub const GAIN_PER_COMPONENT: f64 = 4.0;
/// Two groups exchange rows for up to this many rounds, and keep the result if their gain grows by
/// this factor. By eye, and `penguins.csv`.
pub const EXCHANGE_ROUNDS: usize = 8;
pub const EXCHANGE_GAIN_RATIO: f64 = 2.0;

/// Up to this many sets of groups are tried for a split, until one misplaces no more than this share of
/// a group in all. Its boundary has this multiple of `BOUNDARY_COST`. Design tables; none matters much.
pub const DIVISION_TRIES: usize = 8;
pub const SMALL_LOSS: f64 = 0.02;
pub const DIVISION_COST: f64 = 0.3;
/// To widen a boundary, rows are set aside that number this share of its smaller side. It is fitted
/// again this often, and moves if its margin grows by this factor. Design models.
pub const SET_ASIDE_SHARE: f64 = 0.25;
pub const WIDENING_ROUNDS: usize = 3;
pub const WIDER_MARGIN: f64 = 1.2;

//! What `auto` tries, and in what order. The plan depends only on the shape of the sample and on
//! `auto.effort`.

use crate::methods::ascent::run::{Objective, STEPS_PER_ROUND};

/// The short ascents at each rank, with their starts at an effort of 1. More starts are likelier to
/// include a member of a rare group, and the time grows in proportion.
const SHORT_ASCENTS: [(Objective, f64); 3] = [
    (Objective::RARE_GROUPS, 75.0),
    (Objective::BALANCED_GROUPS, 27.0),
    (Objective::SPARSE_SIGNALS, 11.0),
];

/// What one long ascent may spend at an effort of 1.
struct LongBudget {
    objective: Objective,
    max_starts: f64,
    /// Its multiplications, as a multiple of [`LONG_WORK`]. They decide its number of steps.
    work: f64,
}

/// The long ascents. A larger budget finds a group on fewer rows, and takes longer when there is none.
const LONG_ASCENTS: [LongBudget; 3] = [
    LongBudget { objective: Objective::RARE_GROUPS, max_starts: 379.0, work: 0.8 },
    LongBudget { objective: Objective::SPARSE_SIGNALS, max_starts: 379.0, work: 1.35 },
    LongBudget { objective: Objective::BALANCED_GROUPS, max_starts: 91.0, work: 0.2 },
];
/// The unit of a long ascent's work, in multiplications.
const LONG_WORK: f64 = 8e10;
/// The limits on a long ascent's large steps, whatever they cost.
const MIN_LONG_STEPS: f64 = 30.0;
const MAX_LONG_STEPS: f64 = 400.0;
/// A space of few dimensions is soon explored, so starts and steps are also limited by the rank.
const STARTS_PER_COMPONENT: f64 = 4.0;
const STEPS_PER_COMPONENT: f64 = 2.0;
/// Up to this rank, only the short ascents are run.
const MAX_RANK_WITHOUT_LONG_ASCENTS: usize = 8;

/// The ranks that are searched besides the full one. A group among the leading components can be
/// found, and shown to be significant, on far fewer rows at a low rank.
const LOWER_RANKS: [usize; 7] = [2, 4, 8, 16, 32, 64, 128];

/// One item of the plan.
#[derive(Clone, Copy)]
pub struct Task {
    /// How many leading components it searches.
    pub rank: usize,
    pub kind: TaskKind,
}

#[derive(Clone, Copy)]
pub enum TaskKind {
    /// Tries directions that cost one eigendecomposition each.
    Axes,
    /// Tries the directions of the few rows that are farthest out.
    FarRows,
    /// An ascent of a single round.
    ShortAscent(AscentPlan),
    /// An ascent of many rounds at the full rank. It is skipped if enough has been found already.
    LongAscent(AscentPlan),
}

/// What an ascent looks for, and what it may spend.
#[derive(Clone, Copy)]
pub struct AscentPlan {
    pub objective: Objective,
    /// How many rows it starts from.
    pub starts: usize,
    pub large_steps: usize,
}

impl Task {
    /// What the dashboard calls it.
    pub fn name(self) -> &'static str {
        match self.kind {
            TaskKind::Axes => "axes",
            TaskKind::FarRows => "far rows",
            TaskKind::ShortAscent(plan) | TaskKind::LongAscent(plan) => plan.objective.name,
        }
    }

    /// The phase that the trace shows while it runs.
    pub fn phase(self) -> usize {
        match self.kind {
            TaskKind::Axes | TaskKind::FarRows => 1,
            TaskKind::ShortAscent(_) => 2,
            TaskKind::LongAscent(_) => 3,
        }
    }

    /// The most steps of `auto` that it takes.
    pub fn max_steps(self) -> usize {
        match self.kind {
            TaskKind::Axes | TaskKind::FarRows => 1,
            TaskKind::ShortAscent(plan) | TaskKind::LongAscent(plan) => {
                plan.large_steps.div_ceil(STEPS_PER_ROUND)
            }
        }
    }
}

/// The ranks to search, in rising order and ending with the full rank. One above two thirds of the
/// full rank is left out, since it would nearly repeat that search.
pub fn ranks(full_rank: usize) -> Vec<usize> {
    let mut ranks: Vec<_> =
        LOWER_RANKS.into_iter().filter(|rank| 3 * rank <= 2 * full_rank).collect();
    ranks.push(full_rank);
    ranks
}

/// The plan for a sample of `len` rows with `full_rank` components.
pub fn tasks(len: usize, full_rank: usize, effort: f64) -> Vec<Task> {
    // Starts and steps each grow as √effort, so that their product grows as the effort.
    let scaled = |count: f64| (count * effort.sqrt()).ceil() as usize;
    let mut tasks = vec![
        Task { rank: full_rank, kind: TaskKind::Axes },
        Task { rank: full_rank, kind: TaskKind::FarRows },
    ];
    for rank in ranks(full_rank) {
        for (objective, starts) in SHORT_ASCENTS {
            let plan =
                AscentPlan { objective, starts: scaled(starts), large_steps: STEPS_PER_ROUND };
            tasks.push(Task { rank, kind: TaskKind::ShortAscent(plan) });
        }
    }
    if full_rank > MAX_RANK_WITHOUT_LONG_ASCENTS {
        for LongBudget { objective, max_starts, work } in LONG_ASCENTS {
            let starts = max_starts.min(STARTS_PER_COMPONENT * full_rank as f64);
            // With fewer rows a start must wander for longer, and a step costs less. So a fixed
            // amount of work gives more steps where more are needed.
            let work_per_step = 2.0 * (len * full_rank) as f64 * starts;
            let steps = (work * LONG_WORK / work_per_step)
                .clamp(MIN_LONG_STEPS, MAX_LONG_STEPS)
                .min(STEPS_PER_COMPONENT * full_rank as f64);
            let plan = AscentPlan { objective, starts: scaled(starts), large_steps: scaled(steps) };
            tasks.push(Task { rank: full_rank, kind: TaskKind::LongAscent(plan) });
        }
    }
    tasks
}

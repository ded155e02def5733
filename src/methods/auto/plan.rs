//! What `auto` tries, and in what order. The plan depends only on the shape of the sample and on
//! `auto.effort`.

use crate::methods::ascent::run::{Objective, STEPS_PER_ROUND};
use crate::tuning::{
    GRAPH_RANK, GUIDED_SHARE, LONG_STARTS, LONG_STEPS, LONG_WORK, LOWER_RANKS, MAX_ICA_RANK,
    MAX_RANK_WITHOUT_LONG_ASCENTS, MIN_COLUMNS_TO_TRUNCATE, SHORT_STARTS, STARTS_PER_COMPONENT,
    STEPS_PER_COMPONENT, TRUNCATED_STEPS,
};

/// The kinds of group that are climbed for, in the order of their budgets in `tuning`.
const OBJECTIVES: [Objective; 3] =
    [Objective::RARE_GROUPS, Objective::BALANCED_GROUPS, Objective::SPARSE_SIGNALS];

/// One item of the plan.
#[derive(Clone, Copy)]
pub struct Task {
    /// How many leading components it searches.
    pub rank: usize,
    pub kind: TaskKind,
}

#[derive(Clone, Copy)]
pub enum TaskKind {
    /// Tries the small communities of the neighbour graph.
    Communities,
    /// Tries its large communities, and searches within them.
    LargeGroups,
    /// Tries the independent components.
    Components,
    /// Tries the directions of the few rows that are farthest out.
    FarRows,
    /// The truncated ascent, on the columns themselves. Its rank is their number.
    FewColumns,
    /// An ascent of a single round.
    ShortAscent(AscentPlan),
    /// An ascent of many rounds at the full rank. It is skipped if the search can end early.
    LongAscent(AscentPlan),
}

/// What an ascent looks for, and what it may spend.
#[derive(Clone, Copy)]
pub struct AscentPlan {
    pub objective: Objective,
    /// How many rows it starts from.
    pub starts: usize,
    pub large_steps: usize,
    /// Whether the rows' third moments pull the starts, which helps only with a skewed group.
    pub is_guided: bool,
}

impl Task {
    /// What the dashboard calls it.
    pub fn name(self) -> &'static str {
        match self.kind {
            TaskKind::Communities => "communities",
            TaskKind::LargeGroups => "within groups",
            TaskKind::Components => "components",
            TaskKind::FarRows => "far rows",
            TaskKind::FewColumns => "few columns",
            TaskKind::LongAscent(plan) if plan.is_guided => "noisy groups",
            TaskKind::ShortAscent(plan) | TaskKind::LongAscent(plan) => plan.objective.name,
        }
    }

    /// The phase that the trace shows while it runs.
    pub fn phase(self) -> usize {
        match self.kind {
            TaskKind::Communities
            | TaskKind::LargeGroups
            | TaskKind::Components
            | TaskKind::FarRows
            | TaskKind::FewColumns => 1,
            TaskKind::ShortAscent(_) => 2,
            TaskKind::LongAscent(_) => 3,
        }
    }

    /// The most steps of `auto` that it takes.
    pub fn max_steps(self) -> usize {
        match self.kind {
            TaskKind::Communities
            | TaskKind::LargeGroups
            | TaskKind::Components
            | TaskKind::FarRows => 1,
            TaskKind::FewColumns => TRUNCATED_STEPS,
            TaskKind::ShortAscent(plan) | TaskKind::LongAscent(plan) => {
                plan.large_steps.div_ceil(STEPS_PER_ROUND)
            }
        }
    }
}

/// The ranks to search, in rising order and ending with the full rank. One above two thirds of the
/// full rank is left out, since it would nearly repeat that search.
fn ranks(full_rank: usize) -> Vec<usize> {
    let mut ranks: Vec<_> =
        LOWER_RANKS.into_iter().filter(|rank| 3 * rank <= 2 * full_rank).collect();
    ranks.push(full_rank);
    ranks
}

/// The plan for a sample of `len` rows with `full_rank` components. `columns` is how many columns a
/// direction may choose among, if it need not lie within those components.
pub fn tasks(len: usize, full_rank: usize, columns: Option<usize>, effort: f64) -> Vec<Task> {
    // Starts and steps each grow as √effort, so that their product grows as the effort.
    let scaled = |count: f64| (count * effort.sqrt()).ceil() as usize;
    let mut tasks = vec![
        Task { rank: full_rank.min(GRAPH_RANK), kind: TaskKind::Communities },
        Task { rank: full_rank.min(GRAPH_RANK), kind: TaskKind::LargeGroups },
        Task { rank: full_rank, kind: TaskKind::FarRows },
        Task { rank: full_rank.min(MAX_ICA_RANK), kind: TaskKind::Components },
    ];
    let many_columns = columns.filter(|&columns| columns >= MIN_COLUMNS_TO_TRUNCATE);
    tasks.extend(many_columns.map(|rank| Task { rank, kind: TaskKind::FewColumns }));
    for rank in ranks(full_rank) {
        for (objective, starts) in OBJECTIVES.into_iter().zip(SHORT_STARTS) {
            let plan = AscentPlan {
                objective,
                starts: scaled(starts),
                large_steps: STEPS_PER_ROUND,
                is_guided: false,
            };
            tasks.push(Task { rank, kind: TaskKind::ShortAscent(plan) });
        }
    }
    if full_rank > MAX_RANK_WITHOUT_LONG_ASCENTS {
        for (kind, objective) in OBJECTIVES.into_iter().enumerate() {
            let starts = LONG_STARTS[kind].min(STARTS_PER_COMPONENT * full_rank as f64);
            // With fewer rows a start must wander for longer, and a step costs less. So a fixed
            // amount of work gives more steps where more are needed.
            let work_per_step = 2.0 * (len * full_rank) as f64 * starts;
            let steps = (LONG_WORK[kind] / work_per_step)
                .clamp(LONG_STEPS[0], LONG_STEPS[1])
                .min(STEPS_PER_COMPONENT * full_rank as f64);
            let mut add = |steps: f64, is_guided: bool| {
                let large_steps = scaled(steps);
                let plan = AscentPlan { objective, starts: scaled(starts), large_steps, is_guided };
                tasks.push(Task { rank: full_rank, kind: TaskKind::LongAscent(plan) });
            };
            // A guide finds a noisy group soon, but holds the starts back from wandering far.
            if objective == Objective::RARE_GROUPS {
                add(GUIDED_SHARE * steps, true);
            }
            add(steps, false);
        }
    }
    tasks
}

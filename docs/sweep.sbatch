#!/bin/bash
# A sweep as a Slurm job array. The arguments are those of `pursuit sweep`, and --out must be a folder
# that every node sees:
#
#   sbatch --array=1-20 docs/sweep.sbatch --preset fig2b --out fig2b
#
# Task I does shard I of SHARDS, which is 20 unless it is set in the environment. That number does not
# depend on the array, so --array=4,8,15 does just those three shards again. Task 0 does the last shard.
#
# Submitting it again does only what is missing. Afterwards, `pursuit sweep --out fig2b` gathers the shards.
#SBATCH --job-name=pursuit
#SBATCH --cpus-per-task=1
#SBATCH --output=pursuit-%A-%a.log
set -euo pipefail
shards=${SHARDS:-20}
task=${SLURM_ARRAY_TASK_ID:?submit it with --array=1-$shards}
if ((task > shards)); then
    echo "task $task has no shard among $shards; submit it as SHARDS=N sbatch --array=1-N" >&2
    exit 2
fi
shard=$((task == 0 ? shards : task))
exec pursuit sweep "$@" --shard "$shard/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}"

#!/bin/bash
# A sweep as a Slurm job array. The arguments are those of `pursuit sweep`, and --out must be a folder
# that every node sees:
#
#   sbatch --array=1-20 docs/sweep.sbatch --preset fig2b --out fig2b
#
# Submitting it again does only what is missing. Afterwards, `pursuit sweep --out fig2b` gathers the shards.
#SBATCH --job-name=pursuit
#SBATCH --cpus-per-task=1
#SBATCH --output=pursuit-%A-%a.log
set -euo pipefail
: "${SLURM_ARRAY_TASK_ID:?submit it with --array=1-N}"
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
exec pursuit sweep "$@" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --threads "$SLURM_CPUS_PER_TASK"

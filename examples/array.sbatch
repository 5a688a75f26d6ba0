#!/bin/sh
# Runs one shard of a `check` or a `fuzz` in each task of a Slurm job array, which must count from 1:
#   sbatch --array=1-8 array.sbatch check tests --llc build/bin/llc --results results
#SBATCH --job-name=wavecheck
#SBATCH --output=wavecheck-%A-%a.log
command=$1
shift
# To run task 3 of 8 again: SHARDS=8 sbatch --array=3 array.sbatch ...
wavecheck "$command" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_MAX}" "$@"

"""The queue of long work, its workers, and Slurm."""

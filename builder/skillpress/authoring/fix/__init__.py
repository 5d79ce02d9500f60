"""`check --fix`: small edits that mend a fault and change nothing else."""

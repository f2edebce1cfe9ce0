"""Measurements of speed, memory and robustness. Run each module with `python -m`, from the root of a checkout."""

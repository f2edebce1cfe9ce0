"""Other estimators, radii and sets than the paper's, for baselines and repairs."""

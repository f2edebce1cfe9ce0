"""Numerical methods on plain arrays. They know none of the paper's notation."""

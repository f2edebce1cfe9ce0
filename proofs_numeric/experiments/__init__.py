"""Measurements without a verdict: growth rates, and learners compared."""

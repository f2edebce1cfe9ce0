"""Judging a recorded run, one step at a time."""

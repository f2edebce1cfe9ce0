"""Judges of an answer, whoever gave it."""

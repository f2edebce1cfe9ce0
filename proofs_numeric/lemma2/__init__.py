"""Lemma 2, link by link: how far the occupancy measures of the confidence set lie from the true one."""

from proofs_numeric.lemma2 import along_runs, proofs

CLAIMS = [*proofs.CLAIMS, *along_runs.CLAIMS]

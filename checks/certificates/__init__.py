"""Rigorous statements about Comp-UOB and the mirror step, drawn from witnesses that nobody has to trust."""

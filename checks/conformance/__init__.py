"""Testing another implementation through the protocol: cases, their judge, and the run."""

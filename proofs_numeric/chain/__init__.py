"""What the proofs of Lemma 2 and Theorem 1 share: their explicit bounds, and runs measured against each link."""

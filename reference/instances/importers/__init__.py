"""From the forms in which people have their MDPs to a layered linear mixture MDP."""

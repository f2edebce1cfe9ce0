"""Plausible ways to get LSUOB-REPS wrong. They show that the cases bite, and give a wrong answer its name."""

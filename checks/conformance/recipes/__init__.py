"""Seeded builders of cases, each with the reason that it exists."""

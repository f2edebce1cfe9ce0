"""Witnesses to any precision. Nothing here is trusted: the checker one level up decides."""

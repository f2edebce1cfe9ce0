"""A verification as JSON and as one self-contained page."""

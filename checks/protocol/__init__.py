"""File formats, and the table of ops that other implementations are tested through."""

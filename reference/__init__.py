"""The paper, definition by definition. Nothing here reads a file or prints."""

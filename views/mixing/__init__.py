"""The Mixing page."""

"""Putting a mistake right: removing, renaming, retiring and undoing. The caller holds the import lock."""

"""Ops that read and write at the places that an index names."""

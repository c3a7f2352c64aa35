"""Ops that rearrange elements, as views or as copies."""

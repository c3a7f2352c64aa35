"""Ops that work along dimensions: most reduce each to one number."""

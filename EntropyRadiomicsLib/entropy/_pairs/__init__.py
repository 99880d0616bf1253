"""Comparing every pair of templates, which is where entropy spends its time."""

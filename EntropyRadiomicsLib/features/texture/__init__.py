"""The texture families. In their formulas, i and j are grey levels, numbered from 1."""

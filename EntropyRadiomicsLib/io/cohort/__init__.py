"""A cohort's cases, from a table or a folder."""

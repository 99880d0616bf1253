"""The four renderings of a list of sections. None of them knows any one section."""

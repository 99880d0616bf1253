"""The sections of a report. Those that belong to one outcome are in a folder of its name."""

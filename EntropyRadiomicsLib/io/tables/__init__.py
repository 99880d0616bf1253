"""Tables in and out: CSV, TSV and xlsx."""

"""Each function draws one figure from the table that is saved beside it. They run in workers, so imports stay light."""

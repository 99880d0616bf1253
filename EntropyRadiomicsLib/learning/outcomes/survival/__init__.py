"""The outcome whose labels are a time, and whether it ended in an event."""

"""From MRML nodes to files for the worker, and from its replies to MRML nodes."""

"""The way in from 3D Slicer: a long-lived process that answers requests in JSON lines."""

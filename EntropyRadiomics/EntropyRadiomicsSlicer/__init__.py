"""The Slicer side of the extension. It never imports the library, which runs in a worker process."""

"""A small stand-in for the Slicer application: real MRML and real Qt, with PythonQt's rules enforced."""

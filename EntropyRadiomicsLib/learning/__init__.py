"""Selection, classifiers, validation, explanation and the model file."""

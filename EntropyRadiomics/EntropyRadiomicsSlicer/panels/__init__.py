"""The module's panels. They hold no state: that is in the scene."""

"""The estimators of each convention."""

"""What happens to an image and its region before filtering."""

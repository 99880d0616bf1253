"""Grey images, from files and from memory."""

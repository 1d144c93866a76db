"""What the extension and the collector say to each other."""

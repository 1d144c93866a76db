"""Charts: what they hold (`shapes`), how they look (`drawing`), and their files."""

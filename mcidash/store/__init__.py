"""Studies and runs on disk, and the background jobs that fill them."""

"""Plumbing that knows nothing of transcripts: files, the cache, noticing change, and worker processes."""

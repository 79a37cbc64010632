"""A static site generator for shared AI transcripts."""

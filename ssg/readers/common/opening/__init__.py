"""From a path to JSON values: folders, zips, damaged lines, and the warnings that they cause."""

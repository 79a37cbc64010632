"""The pages that list transcripts. This imports nothing, since a build with nothing to do needs only `entry`."""

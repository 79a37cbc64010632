"""Tool calls: what a tool is, which result belongs to a call, and what that result says."""

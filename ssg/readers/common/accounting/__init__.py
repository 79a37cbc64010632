"""Accounts for the text in a log: it is shown, left out by name, or warned of."""

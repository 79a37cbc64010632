"""Which sessions made a range of commits, and which call wrote each line.

`git` reads the repository, `sessions` finds the logs, `matching` ties lines to calls, and `evidence` takes all that
through the gate. `gathering` has the two ways in.
"""

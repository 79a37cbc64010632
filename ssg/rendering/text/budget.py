"""A count of work, so that giving up on a text never depends on the speed of the machine."""


class OverBudgetError(Exception):
    """The text takes more work than its size warrants. The caller shows it plainly."""


class Budget:
    __slots__ = ("left",)

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise OverBudgetError

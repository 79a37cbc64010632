from functools import cache
from ssg.cache import cache_folder


def warm_up() -> None:
    pass


@cache
def _scanner():
    import kingfisher_sdk as k

    return k.Scanner(k.Rules(cache_dir=cache_folder("rules")))

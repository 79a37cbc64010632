def detect(log: object) -> bool:
    return False

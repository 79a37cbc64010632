import re


def safe_url(url: str) -> str:
    url = url.strip()
    return url if re.fullmatch(r"(?i)(https?://|mailto:)[!-~]+", url) else ""

"""Reads built HTML back and holds it to the contract in docs/contract.md.

It shares nothing with the code that groups and renders, so that it can catch that code's faults.
"""

from ssg.check.findings import RULES, Finding
from ssg.check.site import Report, check, check_html

__all__ = ["RULES", "Finding", "Report", "check", "check_html"]

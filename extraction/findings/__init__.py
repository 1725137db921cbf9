"""Findings: a study's cards, grouped by the problem that lies under them."""

from extraction.findings.finding import Finding, Priority

__all__ = ["Finding", "Priority"]

"""Reports on one interview and on a whole study."""

from extraction.report.interview import interview_json, render_reports

__all__ = ["interview_json", "render_reports"]

"""From a record to evidence and reports."""

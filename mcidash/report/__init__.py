"""A run as files to take away: a report, a workbook and figures."""

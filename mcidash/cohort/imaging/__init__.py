"""FreeSurfer output, connectomes and ordinary tables, read as one table of subjects."""

from mcidash.cohort.imaging.auxiliary import Auxiliary, parse_auxiliary, read_auxiliary

__all__ = ["Auxiliary", "parse_auxiliary", "read_auxiliary"]

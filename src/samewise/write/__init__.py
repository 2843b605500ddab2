"""Turn a resolution into tables, and into a run folder."""

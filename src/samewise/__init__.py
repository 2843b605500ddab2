"""Find the records that mean the same thing."""

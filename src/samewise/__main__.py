"""`python -m samewise`."""

from samewise.cli import main

main()

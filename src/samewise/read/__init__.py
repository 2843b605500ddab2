"""Turn files, databases and in-memory tables into sources."""

from samewise.read.ids import ROW_NUMBER
from samewise.read.inputs import Input, Tables, name_inputs, read_sources
from samewise.read.origins import Origin, read_sheet
from samewise.read.text import as_text

__all__ = ["ROW_NUMBER", "Input", "Origin", "Tables", "as_text", "name_inputs", "read_sheet", "read_sources"]

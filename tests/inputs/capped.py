"""Run the command under a cap on memory and on processor time."""

import subprocess
import sys

MEMORY = 1536 << 20
SECONDS = 30


def capped(*words):
    """Two threads, because each has a stack and buffers that count as memory."""
    script = f"""
import resource, samewise.cli
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY}, {MEMORY}))
resource.setrlimit(resource.RLIMIT_CPU, ({SECONDS}, {SECONDS}))
samewise.cli.main()"""
    line = [sys.executable, "-c", script, *map(str, words), "--threads", "2"]
    return subprocess.run(line, capture_output=True, text=True)

import contextlib
import subprocess
from pathlib import Path


@contextlib.contextmanager
def neighbour(folder, wanted=True):
    """Runs neighbour.c, built in `folder`, for as long as the block does."""
    if not wanted:
        yield
        return
    program = Path(folder) / "neighbour"
    if not program.exists():
        subprocess.run(["cc", "-O2", Path(__file__).with_suffix(".c"), "-o", program], check=True)
    with subprocess.Popen([program], stdin=subprocess.PIPE) as process:
        yield
        assert process.poll() is None, "the neighbour stopped"

import sys
import tempfile

from pytest_rlconform.registry import LIBRARIES

from ...harness import ROOT, environment, suite
from . import write_expected
from .matrix import with_matrix

for backend in sys.argv[1:] or LIBRARIES:
    with tempfile.TemporaryDirectory() as folder:
        env = environment(CUDA_VISIBLE_DEVICES="")
        write_expected(
            backend, suite(folder, "--rl-backend", backend, "-n", "auto", env=env).verdicts()
        )
(ROOT / "README.md").write_text(with_matrix((ROOT / "README.md").read_text()))

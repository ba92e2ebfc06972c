import sys
import tempfile

from ...harness import environment, suite
from . import write_expected

with tempfile.TemporaryDirectory() as folder:
    run = suite(folder, "--rl-backend", sys.argv[1], env=environment(CUDA_VISIBLE_DEVICES=""))
    write_expected(sys.argv[1], run.verdicts())

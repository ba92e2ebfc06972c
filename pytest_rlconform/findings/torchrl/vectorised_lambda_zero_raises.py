"""The vectorised GAE and TD(lambda) raise when lambda is 0."""

import sys

import torch
from torchrl.objectives.value import functional

ones, done = torch.ones(1, 4, 1), torch.zeros(1, 4, 1, dtype=torch.bool)
raised = False
for name in ("generalized_advantage_estimate", "td_lambda_advantage_estimate"):
    getattr(functional, name)(0.9, 0.0, ones, ones, ones, done)
    try:
        getattr(functional, f"vec_{name}")(0.9, 0.0, ones, ones, ones, done)
    except IndexError as error:
        print(f"{name} works, and vec_{name} raised {error!r}")
        raised = True

if raised:
    print("DEFECT: lambda = 0 is refused by accident")
    sys.exit(1)

# --- finding ---
# kind = "defect"
# shows = "loud"
# versions = "0.15.0"
# basis = """
# The code has a branch for a factor of 0, which returns the wrong shape; the loops accept it.
# """
# workaround = "`vectorized=False`, or `TD0Estimator`."
# [checks]
# "raises:IndexError@_custom_conv1d" = ["RET-3 vec-*/edge-lambda-0"]

"""A plugin for `flakes`: run the checks in the order that ORDER_SEED decides."""

import os
import random

import pytest


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    random.Random(os.environ["ORDER_SEED"]).shuffle(items)

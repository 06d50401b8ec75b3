"""The oracle that defines the PRFs, where it lies beside the test vectors."""

import importlib.util
import os
import sys
from functools import cache
from pathlib import Path

import pytest

PATH = Path(os.environ.get("SYMPHONY_VECTORS", "../shared/vectors")).parent / "model/prf_oracle.py"

needs_model = pytest.mark.skipif(not PATH.exists(), reason=f"there is no oracle at {PATH}")


@cache
def model():
    spec = importlib.util.spec_from_file_location(PATH.stem, PATH)
    module = sys.modules[PATH.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

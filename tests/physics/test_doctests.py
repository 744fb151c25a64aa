import doctest
import importlib
import pkgutil

import pytest

from scourcast import physics


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(physics.__path__)])
def test_examples_in_docstrings(name):
    assert doctest.testmod(importlib.import_module(f"scourcast.physics.{name}")).failed == 0

import os

# Tests run side by side, and threads would only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_modifyitems(items):
    """Whole runs first, so that the quick tests fill the gaps at the end."""
    items.sort(
        key=lambda item: (item.path.stem != "test_wheel", item.path.parent.name != "workflow")
    )

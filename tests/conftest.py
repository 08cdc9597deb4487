import os

# Tests run side by side, and threads would only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

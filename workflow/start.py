"""Snakemake, as `svmbands run` starts it."""

import gc
import signal

if __name__ == "__main__":  # every forked job reads this file again
    usual = signal.signal(signal.SIGINT, signal.SIG_DFL)  # no traceback for an early Ctrl-C
    gc.disable()  # imports leave next to no garbage

    from svmbands.runner.start import around_snakemake

    with around_snakemake():
        from snakemake.cli import main

        gc.freeze()
        gc.enable()
        signal.signal(signal.SIGINT, usual)
        main()

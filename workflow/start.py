"""Snakemake, as `svmbands run` starts it."""

import gc

if __name__ == "__main__":  # every forked job reads this file again
    gc.disable()  # imports leave next to no garbage

    from svmbands.runner.start import around_snakemake

    with around_snakemake():
        from snakemake.cli import main

        gc.freeze()
        gc.enable()
        main()

"""Releases that are first simulated."""


FRAMES = STUDY.input.job_settings["frames"]


rule simulate:
    """Simulate a release, and write it as ENVI cubes."""
    input:
        RECORDS,
    output:
        headers=expand(
            out("simulated/{{source}}/{frame}.hdr"), frame=FRAMES
        ),
        values=expand(
            out("simulated/{{source}}/{frame}.img"), frame=FRAMES
        ),
    params:
        settings=settings("source", "simulate", "seed"),
    log:
        out("logs/simulate_{source}.log"),
    benchmark:
        out("logs/simulate_{source}.tsv")
    conda:
        starting_environment
    priority: 3  # all sources advance together, so that none is left to run alone
    resources:
        mem_mb=1000,
    script:
        "../../../scripts/inputs/simulate.py"


MADE_FILES.update({source: expand(rules.simulate.output, source=source) for source in SOURCES})


include: "releases.smk"

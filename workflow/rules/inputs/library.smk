"""From plume-free cubes to pixels with the gases put in."""


include: "gases.smk"


rule implant:
    """Split the plume-free pixels, and put each gas into them."""
    input:
        cubes=source_files,
        survey=rules.load.output.survey,
    output:
        pixels=out("work/sources/{source}/pixels.h5"),
    params:
        settings=settings("source", "bands", "physics", "split", "seed"),
    log:
        out("logs/implant_{source}.log"),
    benchmark:
        out("logs/implant_{source}.tsv")
    conda:
        starting_environment
    resources:
        mem_mb=1500,
    script:
        "../../../scripts/inputs/implant.py"

"""What scenes, specimens and tables share."""


rule load_labelled:
    """Gather the spectra of a labelled scene, a batch of specimens or a table."""
    input:
        files=source_files,
    output:
        pixels=out("work/sources/{source}/pixels.h5"),
    params:
        settings=settings("source", "classes", "bands", "exclude", "max_pixels"),
    log:
        out("logs/load_labelled_{source}.log"),
    benchmark:
        out("logs/load_labelled_{source}.tsv")
    conda:
        starting_environment
    resources:
        mem_mb=1500,
    script:
        "../../../scripts/inputs/load_labelled.py"

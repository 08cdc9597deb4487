"""From each source's files to its pixels."""

if STUDY.input.simulated_frames:

    rule simulate:
        """Simulate a release, and write it as ENVI cubes."""
        input:
            RECORDS,
        output:
            headers=expand(
                out("simulated/{{source}}/{frame}.hdr"), frame=STUDY.input.simulated_frames
            ),
            values=expand(
                out("simulated/{{source}}/{frame}.img"), frame=STUDY.input.simulated_frames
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
            "../../scripts/sources/simulate.py"


if STUDY.input.target == "plume":

    rule load:
        """Check a source's cubes, and find its usable bands."""
        input:
            cubes=source_files,
        output:
            survey=out("work/sources/{source}/survey.h5"),
        params:
            settings=settings("source", "bands", "exclude"),
        log:
            out("logs/load_{source}.log"),
        benchmark:
            out("logs/load_{source}.tsv")
        conda:
            starting_environment
        priority: 2
        resources:
            mem_mb=1000,
        script:
            "../../scripts/sources/load.py"


if STUDY.input.computed:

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
            "../../scripts/sources/implant.py"

elif STUDY.input.target == "plume":

    rule remove_background:
        """Estimate what a release's frames would show without the plume."""
        input:
            cubes=source_files,
            survey=rules.load.output.survey,
        output:
            reference=out("work/sources/{source}/reference.npy"),
            pattern=out("work/sources/{source}/pattern.npy"),
            changes=out("work/sources/{source}/changes.h5"),
        params:
            settings=settings("source", "bands", "physics"),
        log:
            out("logs/remove_background_{source}.log"),
        benchmark:
            out("logs/remove_background_{source}.tsv")
        conda:
            starting_environment
        priority: 1
        resources:
            mem_mb=1500,
        script:
            "../../scripts/sources/remove_background.py"

    rule cluster:
        """Subtract the background from each frame, and keep the plume's clusters."""
        input:
            cubes=source_files,
            survey=rules.load.output.survey,
            reference=rules.remove_background.output.reference,
            pattern=rules.remove_background.output.pattern,
            changes=rules.remove_background.output.changes,
        output:
            pixels=out("work/sources/{source}/pixels.h5"),
        params:
            settings=settings("source", "bands", "physics", "max_pixels", "n_frames", "test_cubes"),
        log:
            out("logs/cluster_{source}.log"),
        benchmark:
            out("logs/cluster_{source}.tsv")
        conda:
            starting_environment
        resources:
            mem_mb=1500,
        script:
            "../../scripts/sources/cluster.py"

else:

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
            "../../scripts/sources/load_labelled.py"

for job in RUN.jobs("simulate"):

    rule:
        """Simulate a release, and write it as ENVI cubes."""
        name:
            rule_name(job)
        input:
            RUN.inputs(job),
            task=RUN.path(job.task_file),
        output:
            RUN.outputs(job),
        log:
            RUN.path(job.log),
        params:
            command=command(job),
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=1000,
        shell:
            "{params.command:q} {input.task:q} {log:q} {threads}"


for job in RUN.jobs("load"):

    rule:
        """Check a release's cubes, and find its usable bands."""
        name:
            rule_name(job)
        input:
            RUN.inputs(job),
            task=RUN.path(job.task_file),
        output:
            RUN.outputs(job),
        log:
            RUN.path(job.log),
        params:
            command=command(job),
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=1000,
        shell:
            "{params.command:q} {input.task:q} {log:q} {threads}"


for job in RUN.jobs("remove_background"):

    rule:
        """Estimate what a release's frames would show without the plume."""
        name:
            rule_name(job)
        input:
            RUN.inputs(job),
            task=RUN.path(job.task_file),
        output:
            RUN.outputs(job),
        log:
            RUN.path(job.log),
        params:
            command=command(job),
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=1500,
        shell:
            "{params.command:q} {input.task:q} {log:q} {threads}"


for job in RUN.jobs("cluster"):

    rule:
        """Subtract the background from each frame, and keep the plume's clusters."""
        name:
            rule_name(job)
        input:
            RUN.inputs(job),
            task=RUN.path(job.task_file),
        output:
            RUN.outputs(job),
        log:
            RUN.path(job.log),
        params:
            command=command(job),
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=1500,
        shell:
            "{params.command:q} {input.task:q} {log:q} {threads}"


for job in RUN.jobs("load_labelled"):

    rule:
        """Gather the spectra of a labelled scene or a table."""
        name:
            rule_name(job)
        input:
            RUN.inputs(job),
            task=RUN.path(job.task_file),
        output:
            RUN.outputs(job),
        log:
            RUN.path(job.log),
        params:
            command=command(job),
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=1500,
        shell:
            "{params.command:q} {input.task:q} {log:q} {threads}"


for job in RUN.jobs("split"):

    rule:
        """Split into training and test pixels, and standardize."""
        name:
            rule_name(job)
        input:
            RUN.inputs(job),
            task=RUN.path(job.task_file),
        output:
            RUN.outputs(job),
        log:
            RUN.path(job.log),
        params:
            command=command(job),
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=1500,
        shell:
            "{params.command:q} {input.task:q} {log:q} {threads}"

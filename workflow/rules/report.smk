for job in RUN.jobs("pair_figures"):

    rule:
        """Draw the weights and spectra of a batch of pairs."""
        name:
            rule_name(job)
        input:
            RUN.inputs(job),
            task=RUN.path(job.task_file),
        output:
            list(figures(job)),
        log:
            RUN.path(job.log),
        params:
            command=command(job),
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=600,
        shell:
            "{params.command:q} {input.task:q} {log:q} {threads}"


for job in RUN.jobs("report"):

    rule:
        """Write the summary, the tables, the remaining figures and the page."""
        name:
            rule_name(job)
        input:
            RUN.inputs(job),
            task=RUN.path(job.task_file),
        output:
            RUN.outputs(job) + list(figures(job)),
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

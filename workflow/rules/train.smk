for job in RUN.jobs("train_pairs"):

    rule:
        """Choose bands for a batch of pairs, and score their SVMs."""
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


for job in RUN.jobs("train_shared"):

    rule:
        """Choose one set of bands for all classes, and store its model."""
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
        threads: shared_threads
        priority: 1  # the longest job starts first
        resources:
            mem_mb=1500,
        shell:
            "{params.command:q} {input.task:q} {log:q} {threads}"


for job in RUN.jobs("map_scene"):

    rule:
        """Apply the stored model to the labelled scene."""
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

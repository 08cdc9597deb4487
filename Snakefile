"""Find the few spectral bands that tell chemicals or materials apart."""

from svmbands.stages.workflow import Run

HOME = str(workflow.current_basedir)

if workflow.modifier.is_main_snakefile():
    RUN = Run.standalone(
        workflow.overwrite_configfiles,
        workflow.config_settings.config,
        HOME,
        is_main=workflow.is_main_process,
    )

    # Inside the output folder, no character of its path can be taken for a wildcard.
    workdir: RUN.output

    report: "workflow/report/workflow.rst"

else:
    RUN = Run.as_module(config, is_main=workflow.is_main_process)


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        RUN.targets(),


onstart:
    RUN.start()


onsuccess:
    RUN.finish()

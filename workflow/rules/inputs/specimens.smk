"""Specimens also get a contact sheet, and a table of decisions."""


include: "labelled.smk"


DATA_FIGURES += figures("masks")
if not STUDY.input.task.is_quantity:
    TABLES += ["specimens"]

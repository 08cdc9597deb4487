"""A table needs nothing of its own."""


include: "labelled.smk"

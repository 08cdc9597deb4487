"""The steps of the workflow. Each reads its task and files, computes, and writes."""

"""One module for each section of the page, with its summary keys, tables and figures."""

"""Tables in CSV, TSV or a workbook, with one spectrum a row and wavelengths in the header."""

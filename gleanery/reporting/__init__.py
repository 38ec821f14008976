"""The weekly report: a workbook of sheets that are declared as SQL over the marts."""

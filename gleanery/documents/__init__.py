"""Workbooks, CSV, Word and PDF files, read as grids of cells."""

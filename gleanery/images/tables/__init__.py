"""Tables in pictures and scanned pages: finding their cells, and reading the text of each."""

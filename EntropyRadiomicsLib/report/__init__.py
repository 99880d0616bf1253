"""A study as a list of sections (`contents`), and the page, workbook, JSON and Slicer nodes that render it."""

"""A study's figures, HTML report and workbook."""

"""Reads a user's CSV, TSV or workbook into typed columns, and says how it read them."""

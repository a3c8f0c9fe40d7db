"""Figures, tables and HTML, drawn from evidence alone."""

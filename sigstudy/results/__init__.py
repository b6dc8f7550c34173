"""How results leave a page: charts, exports and the report."""

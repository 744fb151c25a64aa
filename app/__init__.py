"""The command line, the report and the web page."""

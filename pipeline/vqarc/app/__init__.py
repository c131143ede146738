"""What users meet: the command line, the page, the report and project set-up."""

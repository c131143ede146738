"""What the report, the contact sheet and the page share."""

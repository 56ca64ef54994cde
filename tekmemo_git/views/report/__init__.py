"""The data behind the HTML report. Its page, style and scripts are in `templates/report`."""

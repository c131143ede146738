"""The local web page. Its HTML and script are in views/."""

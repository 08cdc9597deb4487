"""The answer in words, for the page and the console alike. It reads only summary.json."""

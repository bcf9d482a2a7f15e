"""The researcher's pages: parse the request, call one function, render."""

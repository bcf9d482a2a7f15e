"""The `evenfield` command: parse the arguments, call one function, print."""

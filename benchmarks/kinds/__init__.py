"""What is particular to each kind of task. `kind.py` says what one provides, and `registry.py` lists them."""

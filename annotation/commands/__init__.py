"""What each command does with its arguments. `site/arguments.py` declares them."""

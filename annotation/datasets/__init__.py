"""What a researcher does with a dataset and its studies together. Every interface calls these."""

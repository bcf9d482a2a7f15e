"""What is measured: datasets, answers and the estimates made from them."""

"""What a study is: its protocol, its slots and its training items."""

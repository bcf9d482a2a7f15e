"""What can be asked, and how a reply is read."""

"""The user's rules as the search sees them, and what conflicts with them."""

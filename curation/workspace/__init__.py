"""The use cases. They own transactions, and both the terminal and the app call them."""

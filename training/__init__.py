"""Generated matching tasks, and the training of the prior on them."""

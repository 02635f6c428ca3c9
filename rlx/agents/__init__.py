"""LightningModules that learn from batches of transitions, and their losses as pure functions."""

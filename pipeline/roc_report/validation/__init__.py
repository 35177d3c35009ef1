"""A learner and its cases -> predictions for cases that it did not learn from."""
